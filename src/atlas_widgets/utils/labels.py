"""Display labels derived from identifiers."""


def humanize_name(name: str) -> str:
    words = name.replace("_", " ").replace("-", " ").strip()
    # Case is significant in a name such as pH or mW.
    return words[:1].upper() + words[1:] if words.partition(" ")[0].islower() else words
