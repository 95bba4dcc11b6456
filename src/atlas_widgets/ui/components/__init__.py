"""The builders of the component catalog."""
