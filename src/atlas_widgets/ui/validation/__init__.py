"""Validation of surfaces and A2UI messages."""
