"""What is said of a set's own priors: their tipping point, conflict with the data, and mixture weights."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..analysis.claims import opened
from ..analysis.conflict import SURPRISING, conflicts
from ..analysis.criterion import Criterion
from ..analysis.result import Analysis
from ..analysis.tipping import TippingPoint, own_doubt, tipping
from ..priors.doubt import Doubt
from ..rounding import between, number
from ..text import capital, listed


@dataclass(frozen=True)
class Tipping:
    point: TippingPoint
    doubt: Doubt
    sentence: str


def tipping_for(result: Analysis, criterion: Criterion) -> Tipping:
    point = tipping(result, criterion, doubt := own_doubt(result.priors))
    sentence = _along(point, doubt)
    if point.prior and doubt.overturning:
        sentence += f" A prior that overturns it {doubt.overturning(point.prior, result.groups)}."
    return Tipping(point, doubt, sentence)


def _along(point: TippingPoint, doubt: Doubt) -> str:
    verdict, start, end = f"the verdict “{point.verdict}”", doubt.steps[0], doubt.steps[-1]
    way = 1 if start < end else -1
    sizes = doubt.phrase.removeprefix("a ").replace("of {}", "from {:g} to {:g}").format(*point.within)
    if not point.holds:
        return f"There is no tipping point: no {sizes} gives the verdict “greater” or “less”."
    if point.prior is None:
        return f"No {sizes} overturns {verdict}."
    if not point.value:
        return (
            f"{capital(verdict)} holds at {doubt.noun} = 0 alone: it is lost at any {doubt.noun} above that."
        )

    def inwards(size: float, side: int) -> str:
        return f"{size:g}" if size in (start, end) else number(size, side * way, 3, [start, end])

    (first, last), *others = [(inwards(low, 1), inwards(high, -1)) for low, high in point.holds]
    onwards, is_lost = "up" if way > 0 else "down", point.holds[0][0] == start
    stretch = f"{first} {onwards} to it" if is_lost else f"it {onwards} to {last}"
    again = f" So does every one {listed([f'from {low} to {high}' for low, high in others])}." * bool(others)
    return (
        f"The tipping point is {doubt.phrase.format(last if is_lost else first)}: every {doubt.noun} from "
        f"{stretch} gives {verdict}.{again}"
    )


def conflict(result: Analysis) -> list[str]:
    """A warning, if every prior in the set or in a part of it is surprised by the data."""
    worst: dict[str, tuple[float, str]] = {}
    for check, p in sorted(conflicts(result), key=lambda each: -each[1]):
        worst[check.part] = p, check.words(result.groups)
    if not worst:
        return []
    families = result.priors.families()
    if len(families) == 1:
        ((p, of),), is_single = worst.values(), result.priors.is_single
        who = "The prior is" if is_single else "Every prior in the set is"
        return [
            f"{who} in conflict with the data: the prior predictive p-value for {of} is {_p(p, is_single)}."
        ]
    parts = listed(
        [f"“{part}” ({_p(worst[part][0], families[part].is_single)})" for part in families if part in worst]
    )
    who = "Every prior in the set is" if len(worst) == len(families) else "Some of the priors are"
    checked = listed(list(dict.fromkeys(of for _, of in worst.values())), "or")
    return [
        f"{who} in conflict with the data, with a prior predictive p-value below {SURPRISING:g} for "
        f"{checked}: {parts}."
    ]


def _p(p: float, is_single: bool) -> str:
    if p < 1e-6:
        return "below 0.000001"
    return number(p, 0, 2, [SURPRISING]) if is_single else f"at most {number(p, 1, 2, [SURPRISING])}"


def weights(result: Analysis) -> Iterator[str]:
    """A sentence for each mixture, in the set or in a named part of it."""
    for name, priors in opened({"": result.priors}).items():
        for group in priors.mixtures():
            own = replace(result, priors=priors).posterior_weight(group=None if group is None else group + 1)
            whose = f" for {result.groups[group]}" if group is not None else ""
            whose += f" in “{name}”" * bool(name)
            weight = between(own.lower, own.upper, marks=[1] * (own.lower < 0.999))
            yield f"After the data, the first part of the mixture{whose} has a posterior weight of {weight}."
