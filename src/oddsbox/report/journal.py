"""The table that a Bayesian re-analysis prints: a row a prior or set, and the envelope of them all last."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from ..analysis import printed
from ..analysis.claims import Claim, Comparison
from ..analysis.criterion import GREATER, Criterion
from ..analysis.quantities import SIDES
from ..posterior.measures import MEASURES, Measure
from ..rounding import chances, needed_to_treat, percent
from ..text import listed
from .blocks import Grid, Text
from .methods import PROVED, Ground, grounds, under

if TYPE_CHECKING:
    import pandas as pd

ALL = "all priors together"
_RD, _MISSING, _UNPROVED = MEASURES["rd"], "n/a", "†"
_MOST_COLUMNS = 7  # that fit across a page, beside the names


class Span(NamedTuple):
    lower: float
    upper: float
    is_single: bool
    is_proved: bool


# What a row could answer, by keys such as "rr_median", "rr_interval" and "P(RR < 1)".
Row = dict[str, Span]


def stated(claim: Claim, relation: str = "") -> str:
    """Such as "RR < 0.9"."""
    criterion, relation = claim.criterion, relation or (">" if claim.side == GREATER else "<")
    return f"{criterion.measure.symbol} {relation} {criterion.cut}"


@dataclass
class Journal:
    comparison: Comparison

    @cached_property
    def claims(self) -> dict[str, Claim]:
        return {f"P({stated(claim)})": claim for claim in self.comparison.claims}

    @cached_property
    def measures(self) -> dict[Measure, Criterion]:
        """Those asked for, and last the risk difference, unless no set gives one."""
        found = {claim.criterion.measure: claim.criterion for claim in self.claims.values()}
        difference = found.pop(_RD, None)
        if difference or any(self.comparison.result(each, _RD) for each in self.comparison.parts.values()):
            found[_RD] = difference or replace(
                self.comparison.claims[0].criterion, measure=_RD, threshold=0.0
            )
        return found

    def criteria(self, measure: Measure) -> list[Criterion]:
        found = (claim.criterion for claim in self.claims.values() if claim.criterion.measure is measure)
        return list(dict.fromkeys([self.measures[measure], *found]))

    @cached_property
    def asked(self) -> dict[str, tuple[str, Criterion]]:
        return {
            f"{measure.name}_{name}": (name, criterion)
            for measure, criterion in self.measures.items()
            for name in ("median", "interval")
        } | {key: ("p_greater", claim.criterion) for key, claim in self.claims.items()}

    def row(self, name: str) -> Row:
        spans = {}
        for key, asked in self.asked.items():
            if found := self.comparison.bound(self.comparison.parts[name], *asked):
                ends = self.claims[key].chance(found) if key in self.claims else (found.lower, found.upper)
                spans[key] = Span(*ends, found.standing == "single", found.standing in PROVED)
        return spans

    @cached_property
    def rows(self) -> dict[str, Row]:
        rows, envelope = {name: self.row(name) for name in self.comparison.parts}, {}
        # An envelope that left out a set would be too narrow, so there is then none.
        for key in (key for key in self.asked if all(key in row for row in rows.values())):
            lower, upper, _, proved = zip(*(row[key] for row in rows.values()), strict=True)
            envelope[key] = Span(min(lower), max(upper), False, all(proved))
        return rows | {ALL + "′" * (ALL in rows): envelope} if len(rows) > 1 else rows

    def columns(self) -> dict[str, list[str]]:
        """The cells as they are printed, under their headings."""
        columns = {}

        def column(show: Callable[..., str], *keys: str) -> list[str]:
            spans = ([row[key] for key in keys if key in row] for row in self.rows.values())
            return [
                show(*each) + _UNPROVED * any(not s.is_proved for s in each)
                if len(each) == len(keys)
                else _MISSING
                for each in spans
            ]

        for measure in self.measures:
            name, keys = printed.with_unit(measure.symbol, measure), _keys(measure)
            columns[f"{name} ({self._level} interval)"] = column(
                partial(self._estimate, measure, "{} ({})"), *keys
            )
            if measure is _RD:
                columns[f"NNT ({self._level} interval)"] = column(self._needed, *keys)
        return columns | {
            key: [each.replace(" to ", "–") for each in column(self._chance, key)] for key in self.claims
        }

    def grids(self, about: str) -> Iterator[Grid]:
        """`about` names the event and the groups. A table too wide for a page is continued in another."""
        columns, tails = self.columns(), list(self.claims)
        parts = [list(columns)]
        if len(columns) > _MOST_COLUMNS:
            size = math.ceil(len(tails) / math.ceil(len(tails) / _MOST_COLUMNS))
            parts = [parts[0][: -len(tails)], *(tails[at : at + size] for at in range(0, len(tails), size))]
        for place, headings in enumerate(parts):
            rows = list(zip(self.rows, *(columns[each] for each in headings), strict=True))
            caption = f"Posterior estimates and probabilities for {about}{', continued' * bool(place)}."
            footnote = " ".join(self._footnotes()) if headings is parts[-1] else ""
            yield Grid(caption, ["prior", *headings], rows, range(1, len(headings) + 1), footnote)

    def frame(self, rounded: bool) -> "pd.DataFrame":
        import pandas as pd

        index = pd.Index(list(self.rows), name="prior")
        if rounded:
            return pd.DataFrame(self.columns(), index)
        names = [f"{key.replace('−', '-')}_{side}" for key in self.asked for side in SIDES]
        rows = [[row.get(key, [math.nan] * 2)[:2] for key in self.asked] for row in self.rows.values()]
        return pd.DataFrame([[end for ends in row for end in ends] for row in rows], index, names)

    def results(self, about: str, caveat: str) -> Iterator[Text]:
        """The last row as sentences for a manuscript."""
        *_, row = self.rows.values()
        is_single = all(span.is_single for span in row.values())
        interval = f"{self._level} credible interval" if is_single else f"robust {self._level} interval"
        estimates = [
            self._estimate(
                each,
                f"median {each.label} was {median} ({interval} {{}})",
                *(row[key] for key in _keys(each)),
            )
            for each in self.measures
            for median in [printed.with_unit("{}", each, "{} percentage points")]
            if row.keys() >= set(_keys(each))
        ]
        tails = [
            f"{self._chance(row[key]).replace('>', 'above').replace('<', 'below')} that {stated(claim)}"
            for key, claim in self.claims.items()
            if key in row
        ]
        is_one = [each.is_single for each in self.comparison.parts.values()] == [True]
        opening = f"For {about}, {'' if is_one else 'across all the priors, '}the posterior"
        if estimates and tails:
            yield Text(
                f"{opening} {', and the '.join(estimates)}. The probability was {listed(tails)}.{caveat}",
                "quote",
            )

    def grounds(self) -> Iterator[Ground]:
        for name, priors in self.comparison.parts.items():
            for quantity, criterion in self.asked.values():
                if found := self.comparison.bound(priors, quantity, criterion):
                    yield from grounds({quantity: found}, name, criterion.measure.symbol)

    def methods(self) -> list[str]:
        sentence = "The number needed to treat is the reciprocal of the risk difference (Altman 1998)."
        return [sentence] * (_RD in self.measures)

    @property
    def _level(self) -> str:
        return percent(self.comparison.claims[0].criterion.level)

    @cached_property
    def _sign(self) -> int:
        """−1 if the first group has fewer events, by the medians, so that most NNTs are positive."""
        return (
            1
            if sum(sum(row["rd_median"][:2]) for row in self.rows.values() if "rd_median" in row) > 0
            else -1
        )

    def _estimate(self, measure: Measure, words: str, median: Span, interval: Span) -> str:
        return words.format(
            *printed.estimate(median[:2], interval[:2], interval.is_single, *self.criteria(measure))
        )

    def _needed(self, *spans: Span) -> str:
        benefits = [(sorted([self._sign * s.lower, self._sign * s.upper]), s.is_single) for s in spans]
        return "{} ({})".format(
            *(needed_to_treat(low, high, is_single) for (low, high), is_single in benefits)
        )

    def _chance(self, span: Span) -> str:
        return chances(span.lower, span.upper, self.comparison.claims[0].criterion.ends)

    def _footnotes(self) -> Iterator[str]:
        spans = [(key, span) for row in self.rows.values() for key, span in row.items()]
        yield "Estimates are posterior medians, with equal-tailed credible intervals."
        if not all(span.is_single for _, span in spans):
            yield "Over several priors, a figure is a range and an interval the envelope of theirs,"
            yield "both rounded outwards."
            unproved = f"{_UNPROVED} Found by search and not fully proved; the other ranges are proved."
            yield "Every range is proved." if all(span.is_proved for _, span in spans) else unproved
        if _RD in self.measures:
            way, other = ("fewer", "more")[:: -self._sign]
            yield f"NNT is the number needed to treat for one {way} event."
            differences = [
                (self._sign * s.lower, self._sign * s.upper) for key, s in spans if key == "rd_interval"
            ]
            if any(min(ends) < 0 for ends in differences):
                yield f"A negative NNT is that for one {other} event."
                yield "A range that spans no effect runs through ∞."
        problems = self.comparison.problems
        parts = self.comparison.parts.items()
        said = ((name, problems.get((priors, each), "")) for name, priors in parts for each in self.measures)
        yield from (f"({_MISSING}) {text}" for text in under(said, len(parts)))


def _keys(measure: Measure) -> list[str]:
    return [f"{measure.name}_median", f"{measure.name}_interval"]
