"""Other people's text on a terminal."""


def printable(text: str) -> str:
    """With control characters spelled out, so that a file's name can neither move the cursor nor fake a line."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
