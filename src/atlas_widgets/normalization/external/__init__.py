"""Translates logs from other AG-UI software into Atlas's normal form."""
