"""The tools that Atlas provides."""
