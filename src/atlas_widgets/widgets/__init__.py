"""Notebook integration: the chat widget, its transport, cell outputs and the map."""
