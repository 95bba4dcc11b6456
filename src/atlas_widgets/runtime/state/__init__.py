"""Conversation data outside the log: shared state, surfaces and result objects."""
