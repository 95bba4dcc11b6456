"""Converts a tool's return value to text for the model and to content for its card."""
