"""The Methods paragraph, put together from what was really done, and said once for all the priors."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .. import __version__
from ..analysis.claims import opened
from ..analysis.criterion import Criterion
from ..analysis.quantities import QUANTITIES
from ..analysis.result import Analysis
from ..bounds.answer import Bounds
from ..posterior.links import LOGIT
from ..posterior.measures import MEASURES, Measure
from ..priors.base import PriorSet
from ..priors.words import descriptions, stated
from ..rounding import between, percent
from ..text import capital, listed

PROVED = ("single", "theorem", "proved")
_STANDINGS = {
    "single": "one prior",
    "theorem": "proved by theorem",
    "proved": "proved numerically",
    "bracketed": "proved only within {}",
    "searched": "searched, not proved",
}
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
    of: str = ""  # the measure's symbol


def standing(bounds: Bounds) -> str:
    """Whether the bounds are proved, in a reader's words."""
    return _STANDINGS[bounds.standing].format(bounds.outer and between(*bounds.outer, 6))


def grounds(found: Mapping[str, Bounds], under: str = "", of: str = "") -> Iterator[Ground]:
    for name, each in found.items():
        is_limit = each.lower_prior.is_limit or each.upper_prior.is_limit
        yield Ground(QUANTITIES[name].words, each.standing, each.reason, is_limit, under, of)


def paragraph(
    design: str,
    priors: Mapping[str, PriorSet],
    criteria: Sequence[Criterion],
    grounds: Sequence[Ground],
    *closing: str,
) -> str:
    """`design` says what was compared, and how the data were modelled. A lone set's name is ""."""
    parts, level, large = opened(priors), percent(criteria[0].level), criteria[0].ends[1]
    # One prior still gives ranges where something else is free, such as the missing outcomes.
    is_one = [each.is_single for each in parts.values()] == [True]
    is_single = is_one and all(each.standing == "single" for each in grounds)
    reporting = [f"Estimates are posterior medians, with equal-tailed {level} credible intervals."]
    if not is_single:
        reporting += [
            f"{'We' if is_one else 'Over several priors, we'} report the least and greatest value of each "
            f"quantity, and the envelope of the intervals (the robust {level} interval), rounded outwards.",
            *_bounding([each for each in grounds if each.standing != "single"], len(parts) > 1),
        ]
    if any(each.is_limit for each in grounds):
        reporting.append("Some values are limits, which proper priors approach as closely as one likes.")
    thresholds: dict[str, list[str]] = {}
    for each in criteria:
        thresholds.setdefault(each.measure.label, []).append(each.cut)
    against = "; ".join(f"{listed(cuts)} for the {label}" for label, cuts in thresholds.items())
    otherwise = "was inconclusive if no prior did so, and otherwise depended on the prior"
    rule = (
        f"We judged the effect greater, or less, than {'a' if len(criteria) > 1 else 'the'} threshold "
        f"({against}) if {'the' if is_single else 'every'} prior gave that a posterior probability of at "
        f"least {large:.12g}. The result {'was otherwise inconclusive' if is_single else otherwise}."
    )
    return " ".join(
        filter(None, [design, *_priors(parts, is_single), _COMPUTATION, *reporting, rule, *closing])
    )


def setting(priors: PriorSet, measure: Measure, groups: Sequence[str]) -> dict[str, str]:
    return described({"": priors}) | {
        "Measure": f"{measure.label} ({measure.symbol}), {' against '.join(groups)}"
    }


def described(priors: Mapping[str, PriorSet]) -> dict[str, str]:
    """The priors as lines of a setting."""
    parts = opened(priors)
    if list(parts) == [""]:
        return {"Priors": f"{parts['']}. {parts[''].describe()}"}
    own, shared = descriptions(parts)
    return {f"“{name}”": text for name, text in own.items()} | ({"Also": " ".join(shared)} if shared else {})


def under(said: Iterable[tuple[str, str]], sets: int) -> Iterator[str]:
    """Each text of these (name, text) once, with the sets that it is said of, unless that is all of them."""
    names: dict[str, dict[str, None]] = {}
    for name, text in said:
        names.setdefault(text, {})[f"“{name}”"] = None
    for text in filter(None, names):
        yield text if len(names[text]) == sets else f"Under {listed(list(names[text]))}: {text}"


def event(name: str) -> str:
    return "the event" if name == "event" else name


def named(measures: Iterable[Measure]) -> str:
    return listed([each.label for each in measures])


def likelihood(*priors: PriorSet) -> str:
    """Words that can follow "the data were treated as"."""
    said = listed(list(dict.fromkeys(each.likelihood() for each in priors)), "or, where the prior needs it,")
    links = dict.fromkeys(family.prior_link for each in priors for family in each.families().values())
    flat = [
        f"the {'logit' if each.link is LOGIT else 'log'} of the baseline risk"
        + f" where the prior is on the {each.label}" * (len(links) > 1)
        for each in MEASURES.values()
        if each.is_ratio and each.link in links
    ]
    return f"{said}, with a flat prior on {' and on '.join(flat)}" if flat else said


def analysis_code(data: object, result: Analysis) -> str:
    return (
        f"import oddsbox as ob\n\ntable = {call(data)}\npriors = {call(result.priors)}\n"
        f"result = ob.analyze(table, priors, measure={result.measure.name!r})\nresult"
    )


def call(value: object) -> str:
    """Python code for data or a set of priors. Names in quotes are left as they are."""
    quoted_or_called = r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|(?<![\w.])(?=[A-Z][\w.]*\()"""
    return re.sub(quoted_or_called, lambda match: match[1] or "ob.", repr(value))


def _priors(parts: Mapping[str, PriorSet], is_single: bool) -> Iterator[str]:
    first, *others = parts.values()
    if first.is_single and not others:
        yield "We used one prior. " * is_single + first.describe()
        return
    singles = sum(each.is_single for each in parts.values())
    counts = {"prior{}": singles, "set{} of priors": len(parts) - singles}
    kinds = [f"{count} {kind.format('s' * (count > 1))}" for kind, count in counts.items() if count]
    used = listed(kinds) if others else "a set of priors"
    yield f"To see how far the conclusions depend on the prior, we used {used} (Berger 1994)."
    yield from stated(parts)


def _bounding(grounds: Sequence[Ground], is_brief: bool) -> Iterator[str]:
    """Which bounds rest on what. With several sets, only those that are not proved are named."""
    unproved = [each for each in grounds if each.standing not in PROVED]
    for standing, reason in dict.fromkeys(
        (each.standing, each.reason) for each in (unproved if is_brief else grounds)
    ):
        those = [each for each in grounds if each.reason == reason]
        bounds = f"bounds on the {_quantities(those, grounds)}"
        if is_brief and (names := dict.fromkeys(f"“{each.under}”" for each in those if each.under)):
            bounds += f" under {listed(list(names))}"
        yield (
            f"The {bounds} are proved, because {reason}."
            if standing == "theorem"
            else capital(reason.replace("them", f"the {bounds}", 1)) + "."
        )
    if is_brief and len(unproved) < len(grounds):
        how = ", some by branch and bound" * any(each.standing == "proved" for each in grounds)
        which = "The other" if unproved else "All"
        yield f"{which} bounds on medians, intervals and probabilities were proved{how}."


def _quantities(those: Sequence[Ground], among: Sequence[Ground]) -> str:
    """Such as "median and interval of the OR and RD". Measures are named only if that tells them apart."""

    def words(of: str | None = None) -> str:
        return listed(list(dict.fromkeys(each.quantity for each in those if of in (None, each.of))))

    if len(those) == len(among) or len({each.of for each in among}) == 1:
        return words()
    measures: dict[str, list[str]] = {}
    for of in dict.fromkeys(each.of for each in those):
        measures.setdefault(words(of), []).append(of)
    return " and the ".join(f"{own} of the {listed(of)}" for own, of in measures.items())
