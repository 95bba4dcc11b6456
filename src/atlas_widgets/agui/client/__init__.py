"""The client: an agent on an AG-UI server, in a conversation."""
