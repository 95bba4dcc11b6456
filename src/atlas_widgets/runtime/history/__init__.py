"""A conversation's turns: recording, replacing and persisting them."""
