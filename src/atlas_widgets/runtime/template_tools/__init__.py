"""A conversation's template tools, and the agent's proposals of new ones."""
