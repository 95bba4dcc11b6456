"""The protocol between a widget and the front end."""
