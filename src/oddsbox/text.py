"""Small helpers for text that people read."""

from collections.abc import Sequence


def printable(text: str) -> str:
    """Text with control characters spelt out, so that a label cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() or each == "\xa0" else ascii(each)[1:-1] for each in text)


def listed(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def uncapital(text: str) -> str:
    return text[:1].lower() + text[1:]
