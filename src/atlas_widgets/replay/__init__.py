"""Recorded conversations: as files, as notebook outputs and as a player."""
