"""Numbers and counts as they are typed."""

import re

NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"


def events_and_total(name: str, text: str) -> tuple[float, float]:
    if not (found := re.fullmatch(rf"\s*({NUMBER})\s*/\s*({NUMBER})\s*", text)):
        raise ValueError(
            f"{name} must be events/total in plain digits, such as 54/122; got {text.strip()!r}."
        )
    events, total = (int(part) if part.lstrip("-").isdecimal() else float(part) for part in found.groups())
    return events, total
