"""Integration with ipykernel, ipywidgets, marimo and Voilà."""
