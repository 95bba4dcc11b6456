"""Helpers that put a test string into every untrusted field and monitor the page for injection."""
