"""Validates and reorders AG-UI events from any source into Atlas's normal form."""
