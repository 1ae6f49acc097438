"""The Methods paragraph, put together from what was really done."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .. import __version__
from ..analysis.criterion import Criterion
from ..analysis.quantities import QUANTITIES
from ..bounds.answer import Bounds
from ..posterior.measures import Measure
from ..priors.base import PriorSet
from ..rounding import percent
from ..text import listed
from .numbers import signs

_COMPUTATION = (
    f"Posteriors were computed with oddsbox {__version__}, in closed form or by numerical integration, with "
    "no simulation, normal approximation or continuity correction."
)


class Ground(NamedTuple):
    """What the bounds on one quantity rest on, as `Bounds` gives it, under the set of this name."""

    quantity: str
    standing: str
    reason: str
    is_limit: bool = False
    under: str = ""


def grounds(found: Mapping[str, Bounds], under: str = "") -> Iterator[Ground]:
    for name, each in found.items():
        is_limit = each.lower_prior.is_limit or each.upper_prior.is_limit
        yield Ground(QUANTITIES[name].words, each.standing, each.reason, is_limit, under)


def paragraph(
    design: str,
    priors: Mapping[str, PriorSet],
    criteria: Sequence[Criterion],
    grounds: Sequence[Ground],
    *closing: str,
) -> str:
    """`design` says what was compared, and how the data were modelled. A lone set's name is ""."""
    level, (small, large) = percent(criteria[0].level), criteria[0].ends
    if all(each.is_single for each in priors.values()):
        reporting = [f"The {level} credible intervals are equal-tailed."]
    else:
        reporting = [
            "For a set of priors we report the least and greatest value of each posterior quantity, rounded "
            f"outwards. The robust {level} interval is the envelope of every prior's equal-tailed {level} "
            "credible interval.",
            *_bounding([each for each in grounds if each.standing != "single"]),
        ]
    if any(each.is_limit for each in grounds):
        reporting.append("Some values are limits, which proper priors approach as closely as one likes.")
    thresholds: dict[str, list[str]] = {}
    for each in criteria:
        thresholds.setdefault(each.measure.label, []).append(signs(f"{each.threshold:.12g}"))
    against = "; ".join(f"{listed(cuts)} for the {label}" for label, cuts in thresholds.items())
    rule = (
        f"Against a threshold ({against}), the verdict was “greater” if every prior gave a posterior "
        f"probability of at least {large:.12g} that the effect exceeds it, “less” if every prior gave "
        f"at most {small:.12g}, “inconclusive” if no prior did either, and otherwise “depends on prior”."
    )
    return " ".join(filter(None, [design, *_priors(priors), _COMPUTATION, *reporting, rule, *closing]))


def named(measures: Iterable[Measure]) -> str:
    return listed([each.label for each in measures])


def likelihood(priors: Iterable[PriorSet]) -> str:
    return listed(list(dict.fromkeys(each.likelihood() for each in priors)), "or, where the prior needs it,")


def call(priors: PriorSet) -> str:
    """Python code for a set of priors."""
    return re.sub(
        r"""('(?:[^'\\]|\\.)*'|"[^"]*")|\b(?=[A-Z][\w.]*\()""", lambda m: m[1] or "ob.", repr(priors)
    )


def _priors(priors: Mapping[str, PriorSet]) -> list[str]:
    if len(priors) == 1:
        [only] = priors.values()
        return [f"We used {'one prior' if only.is_single else 'a set of priors'}.", only.describe()]
    return [f"“{name}”: {each.describe()}" for name, each in priors.items()]


def _bounding(grounds: Sequence[Ground]) -> Iterable[str]:
    for standing, reason in dict.fromkeys((each.standing, each.reason) for each in grounds):
        those = [each for each in grounds if each.reason == reason]
        sets = listed(list(dict.fromkeys(f"“{each.under}”" for each in those if each.under)))
        bounds = f"bounds on the {listed(list(dict.fromkeys(each.quantity for each in those)))}"
        bounds += f" under {sets}" if sets else ""
        yield (
            f"The {bounds} needed no search, because {reason}."
            if standing == "theorem"
            else (f"As for the {bounds}, {reason}.")
        )
