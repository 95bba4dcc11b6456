"""Size limits of a replay. Saving and loading share them, so that every saved file can be loaded."""

MAX_REPLAY_BYTES = 256_000_000
MAX_EVENT_COUNT = 1_000_000
MAX_JSON_DEPTH = 200
"""Nesting depth of lists and objects in an event, or in the state."""
MAX_COPIED_BYTES = 16_000_000
"""Total for the `copy` operations on one document: a few dozen of them could exhaust memory."""
MAX_SAFE_INTEGER = 2**53 - 1
"""The largest integer that JavaScript represents exactly."""
