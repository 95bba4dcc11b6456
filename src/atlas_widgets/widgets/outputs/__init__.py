"""The records and turn views that a chat puts in cell outputs."""
