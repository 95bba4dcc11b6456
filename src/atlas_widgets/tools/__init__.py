"""Converts functions to tools, and their results to model input."""
