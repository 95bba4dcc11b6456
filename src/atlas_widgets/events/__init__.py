"""The log of AG-UI events, its reducer, and Atlas's event payloads."""
