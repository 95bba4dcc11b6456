"""The kernel side of the Library, Tools and Settings panels."""
