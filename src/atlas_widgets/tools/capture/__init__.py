"""Captures what a running tool prints, displays and plots."""
