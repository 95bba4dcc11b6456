"""The rule-based model that runs the travel agents when no API key is set. Real models do not use it."""
