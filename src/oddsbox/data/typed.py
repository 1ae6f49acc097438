"""Counts as people type them: 12.0, 1,200, 1 200, 12,5, 31/40 and 31 (78%)."""

import re

NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
MARKS = (".", ",")

# Words that people type for a missing value. Counting them as "no event" would bias the risks.
MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "."})

_PERCENTAGE = re.compile(r"[(\[] ?[\d.,]{1,8}\s?% ?[)\]]\Z")
_LONGEST = 400  # characters: more than any float needs, and it bounds the patterns' work


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}\s'’]\d{{2,3}})*[{thousands}\s'’]\d{{3}}"  # also 1,23,456
    fraction = rf"(?:[{decimal}]\d*)?"
    return re.compile(rf"[+-]?(?=[{decimal}]?\d)(?:{grouped}{fraction}|\d*{fraction}(?:[eE][+-]?\d+)?)")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def readings(text: str) -> dict[str, float]:
    """Return the value of a count under each decimal mark that makes it a number."""
    if text.isdecimal():
        return dict.fromkeys(MARKS, float(text))
    text = _bare(text).replace("−", "-")
    return {
        mark: float(re.sub(rf"[^\deE{mark}+-]", "", text).replace(",", "."))
        for mark, pattern in _PATTERNS.items()
        if len(text) <= _LONGEST and pattern.fullmatch(text)
    }


def is_doubtful(text: str) -> bool:
    """Whether a count depends on the decimal mark, as 1.200 and 1,200 do."""
    return len(set(readings(text).values())) > 1


def halves(text: str) -> list[str]:
    """Return the two counts of "31/40", or nothing if the text is not of that form."""
    parts = [part.strip() for part in _bare(text).split("/")]
    return parts if len(parts) == 2 and all(map(readings, parts)) else []


def is_count(text: str) -> bool:
    """Whether a text is one count, or a pair of them."""
    return bool(readings(text) or halves(text))


def is_missing(text: str) -> bool:
    return text.strip().casefold() in MISSING_WORDS


def events_and_total(name: str, text: str) -> tuple[float, float]:
    """Return the counts of an argument such as 54/122. It has no separators, so nothing is in doubt."""
    parts = halves(text)
    if not parts or not all(re.fullmatch(NUMBER, part) for part in parts):
        raise ValueError(
            f"{name} must be events/total in plain digits, such as 54/122; got {text.strip()!r}."
        )
    # Whole counts stay integers, so that a message quotes them as they were typed.
    events, total = (int(part) if part.lstrip("-").isdecimal() else readings(part)["."] for part in parts)
    return events, total


def _bare(text: str) -> str:
    return _PERCENTAGE.sub("", text.strip()).rstrip()
