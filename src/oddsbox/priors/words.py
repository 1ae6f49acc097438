"""Several sets of priors in words, with what they share said once."""

import re
from collections.abc import Collection, Mapping
from itertools import groupby

from ..text import listed, uncapital
from .base import PriorSet


def stated(parts: Mapping[str, PriorSet]) -> list[str]:
    """What the priors are, in sentences."""
    if len(parts) == 1:
        return [each.describe() for each in parts.values()]
    own, shared = descriptions(parts)
    return [*(_under([name], parts, text) for name, text in own.items()), *shared]


def descriptions(parts: Mapping[str, PriorSet]) -> tuple[dict[str, str], list[str]]:
    """Each set's own sentences, and once those that several have, if they state no value but a year."""
    split = {name: re.split(r"(?<=\.) (?=[A-Z])", each.describe()) for name, each in parts.items()}
    whose: dict[str, list[str]] = {}
    for name, (_, *later) in split.items():
        for sentence in dict.fromkeys(later):
            whose.setdefault(sentence, []).append(name)
    shared = [
        text for text in whose if len(whose[text]) > 1 and not re.search(r"\d", re.sub(r"\d{4}", "", text))
    ]
    own = {name: " ".join(each for each in split[name] if each not in shared) for name in parts}
    together = groupby(shared, whose.__getitem__)
    return own, [_under(names, parts, " ".join(sentences)) for names, sentences in together]


def _under(names: Collection[str], among: Collection[str], text: str) -> str:
    rest = [name for name in among if name not in names]
    is_most = len(names) > max(5, len(rest)) or not rest
    which = listed([f"“{name}”" for name in (rest if is_most else names)])
    return f"Under {'each' * is_most}{' but ' * (is_most and bool(rest))}{which}, {uncapital(text)}"
