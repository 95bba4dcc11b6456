"""HTML rendering of a recording: the static transcript, the player and the enclosing document."""
