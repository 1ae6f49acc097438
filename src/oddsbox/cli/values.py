"""Numbers, ranges and counts as they are typed, and the library's complaints about them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from .. import arguments
from ..posterior.measures import as_measure
from ..priors.ranges import Value
from .options import Question, flag

_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"


def number(name: str, text: str) -> float:
    if not re.fullmatch(_NUMBER, text.strip()):
        raise ValueError(f"{name} must be one number, such as 0.7; got {text!r}.")
    return float(text)


def number_or_range(name: str, text: str) -> Value:
    if not (found := re.fullmatch(rf"\s*({_NUMBER})\s*(?::\s*({_NUMBER})\s*)?", text)):
        raise ValueError(f"{name} must be a number or a range, such as 2 or 0.5:2; got {text!r}.")
    low, high = found.groups()
    return float(low) if high is None else (float(low), float(high))


def ranges(name: str, text: str, count: int) -> list[Value]:
    if len(parts := text.split(",")) != count:
        raise ValueError(f"{name} must be {count} numbers or ranges with commas between them; got {text!r}.")
    return [number_or_range(name, part) for part in parts]


def events_and_total(name: str, text: str) -> tuple[float, float]:
    if not (found := re.fullmatch(rf"\s*({_NUMBER})\s*/\s*({_NUMBER})\s*", text)):
        raise ValueError(
            f"{name} must be events/total in plain digits, such as 54/122; got {text.strip()!r}."
        )
    events, total = (int(part) if part.lstrip("-").isdecimal() else float(part) for part in found.groups())
    return events, total


def threshold_of(question: Question) -> float:
    """The threshold of the verdict, once the whole question is known to be sound."""
    with in_option_terms(vars(question)):
        arguments.tail_probabilities(question.level)
        return arguments.threshold_for(as_measure(question.measure), question.threshold)


@contextmanager
def in_option_terms(names: Iterable[str]) -> Iterator[None]:
    """Reword the library's refusal of an argument: `alpha` becomes `--alpha`, and `(1.0, 2.0)` `1:2`."""
    try:
        yield
    except (ValueError, TypeError) as error:
        message = re.sub(rf"\(({_NUMBER}), ({_NUMBER})\)", r"\1:\2", str(error))
        message = re.sub(r"(?<=\d)\.0(?!\d|')", "", message)
        subject = re.split(r"\W", message, maxsplit=1)[0]
        if subject in names:
            message = flag(subject) + message.removeprefix(subject)
        raise ValueError(message) from error
