"""The document of a design: the section of a protocol that justifies the size and the decision rule."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from .. import __version__
from ..analysis.claims import opened
from ..analysis.criterion import DEPENDS, GREATER, LESS, VERDICTS, Criterion
from ..analysis.design.plan import EITHER, Design
from ..analysis.design.protocol import Assumptions, Protocol
from ..analysis.design.size import no_claim
from ..priors.base import PriorSet
from ..priors.words import stated
from ..rounding import chances, percent, rounded
from . import methods
from .as_json import as_json
from .blocks import Block, Grid, Picture, Sections, Text
from .document import Document, figure_files

HEADINGS: tuple[str, str] = ("Design", "Assumptions and priors")
_RULE_ROWS = 11
_BY_FIRST_RISK = "The chance of each verdict, by the first group's true risk."


@dataclass
class DesignDocument(Document):
    assumed: Assumptions
    priors: PriorSet
    criterion: Criterion
    design: Design | None = None  # one that is in hand, with whatever it has judged

    FILES = (
        *Document.FILES,
        *("design.csv", "power.csv", "type_one_error.csv", "boundary.csv"),
        *figure_files("power", "type_one_error", "boundary"),
    )
    title, headings = "Design of a trial", HEADINGS
    to_repeat = "This Python code repeats the design."

    @cached_property
    def protocol(self) -> Protocol:
        return Protocol(self.assumed, self.priors, self.criterion, self.progress, self.design)

    def subtitle(self) -> str:
        return subtitle(self.assumed)

    def setting(self) -> dict[str, str]:
        protocol, groups = self.protocol, self.assumed.groups
        sized = (f"{group} ({size:,})" for group, size in zip(groups, protocol.design.sizes, strict=True))
        return {
            "Groups": " against ".join(sized),
            "Event": self.assumed.event,
        } | methods.setting(self.priors, self.criterion.measure, groups)

    def summary(self) -> Iterator[Block]:
        yield Text(" ".join(filter(None, [self.power(), self.type_one_error()])), "verdict", "Design: ")
        yield from (Text(sentence) for sentence in (self.size(), self.prior_probability()) if sentence)
        yield from self.grids()
        remarks = self.priors.remarks(self.criterion.measure)
        yield from (Text(remark, "note") for remark in remarks)

    def grids(self) -> Iterator[Grid]:
        protocol = self.protocol
        headings = [f"risk in {group}" for group in self.assumed.groups]
        if self.assumed.risks:
            chances = protocol.by_first_risk[["risk1", "risk2", *self._verdicts]]
            yield _grid(_BY_FIRST_RISK, [*headings, *self._verdicts], chances)
        caption = "The type I error: the chance of each claim when the effect is at the threshold."
        errors = protocol.by_second_risk[["risk1", "risk2", GREATER, LESS]]
        yield _grid(caption, [*headings, f"wrongly {GREATER}", f"wrongly {LESS}"], errors)

    def power(self) -> str:
        protocol, risks = self.protocol, self.assumed.risks
        if not (risks and protocol.claim):
            return no_claim(self.criterion, risks) if risks else ""
        (first, second), groups = protocol.design.sizes, self.assumed.groups
        return (
            f"With {first:,} patient{'s' * (first > 1)} in {groups[0]} and {second:,} in {groups[1]}, at "
            f"true risks of {percent(risks[0])} and {percent(risks[1])}, the power is "
            f"{share(protocol.chances[protocol.claim], -1)}: that is the chance that {self._every} finds the "
            f"{self._beyond(protocol.claim)} at the {percent(self.criterion.level)} level."
        )

    def type_one_error(self) -> str:
        protocol, null = self.protocol, self.protocol.null
        criterion, errors = self.criterion, protocol.errors
        lead = (
            f"If the {criterion.measure.label} is {criterion.cut}, at {self.null_risks()}, the type I error"
        )
        if claim := protocol.claim:
            is_placed = null.low < null.high and errors[claim].error > 0
            where = f", reached at a risk of {_risk(errors[claim].risk2)}" * is_placed
            return f"{lead} of the verdict “{claim}” is at most {share(errors[claim].error, 1)}{where}."
        greater, less, either = (share(errors[name].error, 1) for name in (GREATER, LESS, EITHER))
        return f"{lead} is at most {greater} for “{GREATER}”, {less} for “{LESS}”, and {either} for either."

    def null_risks(self) -> str:
        """The second group's risks that the type I error is over."""
        low, high = _risk(self.protocol.null.low), _risk(self.protocol.null.high)
        risks = f"any risk from {low} to {high}" if low != high else f"a risk of {low}"
        return f"{risks} in {self.assumed.groups[1]}"

    def size(self) -> str:
        if not (needed := self.protocol.needed):
            return ""
        least, stays, top = (
            "{:,} and {:,}".format(*each) for each in (needed.least, needed.stays, needed.checked_to)
        )
        dips = "" if least == stays else f"dips below that at some larger sizes, but from {stays} it "
        return (
            f"The least sizes with a power of {percent(needed.power)} are {least}. The power {dips}stays "
            f"there, at least as far as {top}."
        )

    def prior_probability(self) -> str:
        what = f"probability that the {self._beyond(self.protocol.claim or GREATER, 'is ')}"
        if not (chances := self.prior_chances()):
            return f"Before any data these priors give no {what}, as they are flat on the baseline risk."
        over = "" if self.priors.is_single else " over the set"
        return f"Before any data, the {what} is {chances}{over}."

    def prior_chances(self) -> str:
        if (prior := self.protocol.prior_probability) is None:
            return ""
        is_less = self.protocol.claim == LESS
        return chances(*((1 - prior.upper, 1 - prior.lower) if is_less else (prior.lower, prior.upper)))

    def details(self) -> Sections:
        from .. import plots

        design, assumed = self.protocol.design, self.assumed
        sections: Sections = {"Power and type I error": list(curves(design, assumed))}
        with suppress(ValueError):  # with no proved order, there may be too many tables to judge them all
            draw = partial(plots.boundary, design, groups=assumed.groups)
            sections["Decision rule"] = [
                self._rule(),
                Picture("boundary", "The verdict of every table.", draw),
            ]
        return sections

    def methods(self) -> list[str]:
        return [
            analysis_plan(self.assumed, {"": self.priors}, [self.criterion]),
            f"{self.findings()} {computation(self.assumed)}",
        ]

    def findings(self) -> str:
        sentences = self.prior_probability(), self.power(), self.size(), self.type_one_error()
        return " ".join(filter(None, sentences))

    def code(self) -> str:
        protocol, assumed = self.protocol, self.assumed
        question = ", ".join(f"{name}={value!r}" for name, value in self.criterion.keywords.items())
        lines = [
            "import oddsbox as ob\n",
            f"priors = {methods.call(self.priors)}",
            f"question = dict({question})",
        ]
        if assumed.risks and assumed.power:
            sought = f"power={assumed.power!r}, allocation={assumed.allocation!r}"
            lines.append(
                "size = ob.sample_size({!r}, {!r}, priors, {}, **question)".format(*assumed.risks, sought)
            )
        labels = f"groups={assumed.groups!r}, event={assumed.event!r}"
        return "\n".join(
            [
                *lines,
                "plan = ob.design({}, {}, priors, **question)".format(*protocol.design.sizes),
                f'plan.report("report.html", risks={assumed.risks!r}, within={assumed.within!r}, {labels})',
            ]
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        protocol = self.protocol
        tables = {"design.csv": self._frame, "type_one_error.csv": protocol.by_second_risk}
        if self.assumed.risks:
            tables["power.csv"] = protocol.by_first_risk
        with suppress(ValueError):
            tables["boundary.csv"] = protocol.design.boundary()
        return tables

    def printed(self, format: str) -> str:
        from ..files import frame_to_text

        protocol, assumed = self.protocol, self.assumed
        if format != "json":
            return self.text() if format == "text" else frame_to_text(self._frame, format)
        return as_json(
            {"priors": self.priors, "groups": assumed.groups, "event": assumed.event}
            | self.criterion.keywords
            | protocol.record()
            | {
                "within": assumed.within,
                "by_first_risk": assumed.risks and protocol.by_first_risk.to_dict("records"),
                "by_second_risk": protocol.by_second_risk.to_dict("records"),
                "text": self.methods(),
            }
        )

    @property
    def _frame(self) -> pd.DataFrame:
        return pd.DataFrame([self.criterion.keywords | self.protocol.record()])

    @property
    def _verdicts(self) -> list[str]:
        """Those that the priors can give."""
        return [each for each in VERDICTS if each != DEPENDS or not _is_proper(self.priors)]

    @property
    def _every(self) -> str:
        return "the analysis" if self.priors.is_single else "every prior in the set"

    def _beyond(self, claim: str, verb: str = "") -> str:
        return f"{self.criterion.measure.label} {verb}{claim} than {self.criterion.cut}"

    def _rule(self) -> Grid:
        design, groups, rows = self.protocol.design, self.assumed.groups, []
        runs = design.runs
        for events in np.unique(np.linspace(0, design.sizes[1], _RULE_ROWS).round().astype(int)):
            cells: dict[str, list[str]] = {verdict: [] for verdict in self._verdicts}
            for _, start, stop, code in zip(*runs.take(runs.c == events), strict=True):
                cells[VERDICTS[code]].append(" to ".join(dict.fromkeys([f"{start:,}", f"{stop - 1:,}"])))
            rows.append([f"{events:,}", *("; ".join(each) or "none" for each in cells.values())])
        caption = (
            f"The numbers of events in {groups[0]} that give each verdict, for some of those in {groups[1]}."
        )
        return Grid(caption, [f"events in {groups[1]}", *cells], rows, range(1, len(cells) + 1))


def computation(assumed: Assumptions) -> str:
    passed_over = (
        " Power is a sawtooth in the size. Sizes were passed over only between two whose powers were on one "
        "side of the target, by more than a tooth."
    )
    return (
        f"These chances were computed with oddsbox {__version__} as sums of binomial probabilities over the "
        "possible tables, with no simulation. A table for which the priors give no posterior counts as "
        f"inconclusive.{passed_over * bool(assumed.power)}"
    )


def subtitle(assumed: Assumptions) -> str:
    return f"Event: {assumed.event}. Groups: {' against '.join(assumed.groups)}."


def analysis_plan(assumed: Assumptions, priors: Mapping[str, PriorSet], criteria: list[Criterion]) -> str:
    """The comparison, the priors and the decision rules. A lone set's name is ""."""
    measures = methods.named(dict.fromkeys(each.measure for each in criteria))
    is_single = all(map(_is_proper, priors.values()))
    used = "one prior" if is_single else "a set of priors"
    return " ".join(
        [
            f"We will compare {' with '.join(assumed.groups)} by the {measures} for "
            f"{methods.event(assumed.event)}, in a Bayesian analysis that treats the data as "
            f"{methods.likelihood(*priors.values())}.",
            f"We will use {used if len(priors) == 1 else f'each of {len(priors)} choices of priors'}.",
            *stated(opened(priors)),
            *(_rule(each, is_single) for each in criteria),
        ]
    )


def _is_proper(priors: PriorSet) -> bool:
    """Whether it is one proper prior. A limit may be reached in several ways, with different verdicts."""
    return priors.is_single and not any(
        getattr(each, "is_limit", True) for each in priors.families().values()
    )


def _rule(criterion: Criterion, is_single: bool) -> str:
    small, large = criterion.ends
    every, rest = (
        ("the prior", "and otherwise “inconclusive”")
        if is_single
        else ("every prior", "“inconclusive” if no prior does either, and otherwise “depends on prior”")
    )
    return (
        f"The verdict will be “greater” if {every} gives a posterior probability of at least {large:.12g} "
        f"that the {criterion.measure.label} exceeds {criterion.cut}, “less” if {every} gives at most "
        f"{small:.12g}, {rest}."
    )


def curves(plans: Design | Mapping[str, Design], assumed: Assumptions, suffix: str = "") -> Iterator[Picture]:
    from .. import plots

    if assumed.risks:
        draw = partial(plots.power, plans, risks=assumed.risks, groups=assumed.groups)
        yield Picture(f"power{suffix}", _BY_FIRST_RISK, draw)
    draw = partial(plots.type_one_error, plans, within=assumed.within, groups=assumed.groups)
    caption = "The chance of a wrong claim when the effect is at the threshold, by the second group's risk."
    yield Picture(f"type_one_error{suffix}", caption, draw)


def share(chance: float, side: int = 0) -> str:
    """A chance in per cent, rounded down for `side` −1 and up for 1. Neither end is shown as certain."""
    if chance < 1e-4:
        return "0.01%" if side > 0 else "< 0.01%"
    if chance > 0.999:
        return "100%" if side > 0 else "> 99.9%"
    return f"{rounded(100 * chance, side, 3)}%" if side else f"{100 * chance:.2f}%"


def _grid(caption: str, headings: list[str], frame: pd.DataFrame) -> Grid:
    rows = [[*map(_risk, row[:2]), *map(share, row[2:])] for row in frame.to_numpy().tolist()]
    return Grid(caption, headings, rows, range(1, len(headings)))


def _risk(risk: float) -> str:
    return f"{100 * risk:.4g}%"
