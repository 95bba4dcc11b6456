"""Runs tool calls: validation, the approval gate, execution and results."""
