"""A study with no data yet: the design under each set of priors."""

from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from ..analysis.criterion import GREATER, LESS, Criterion
from ..errors import ConvergenceError
from ..report import design
from ..report.blocks import Block, Grid, Sections, Text
from ..report.design import DesignDocument, share
from ..report.document import figure_files
from ..rounding import percent
from .base import Study


class DesignStudy(Study):
    FILES = (*Study.FILES, *figure_files("power-[0-9]*", "type_one_error-[0-9]*"))
    headings = design.HEADINGS
    to_repeat = "Save this plan as study.toml, and run: oddsbox design study.toml"

    @cached_property
    def documents(self) -> dict[tuple[str, Criterion], DesignDocument]:
        """Those of the designs that could be computed."""
        return {}

    def rows(self, name: str, criterion: Criterion) -> pd.DataFrame:
        document = DesignDocument(self.plan.data, self.plan.priors[name], criterion)
        document.progress = self.progress
        try:
            row = document.protocol.record() | {"problem": None}
            self.documents[name, criterion] = document
        except (ValueError, ConvergenceError) as error:
            row = {"problem": str(error)}
            if isinstance(error, ConvergenceError):
                self.failures[f"design under “{name}”"] = str(error)
        return pd.DataFrame([row]).astype({key: "Int64" for key in row if "size" in key})

    def subtitle(self) -> str:
        return design.subtitle(self.plan.data)

    def facts(self) -> dict[str, str]:
        assumed = self.plan.data
        risks = {"True risks": " and ".join(map(percent, assumed.risks))} if assumed.risks else {}
        return {"Groups": " against ".join(assumed.groups), "Event": assumed.event, **risks}

    def summary(self) -> Iterator[Block]:
        for criterion in self.plan.criteria:
            cells = {name: _cells(each) for name, each in self._answered(criterion).items()}
            rows = [
                [name, *cells[name].values()]
                if name in cells
                else [name, self.results[name, criterion]["problem"].item()]
                for name in self.plan.priors
            ]
            headings = ["priors", *next(iter(cells.values()), ["problem"])]
            yield Text(f"{_asked(criterion)}, at the {percent(criterion.level)} level:")
            footnotes = (
                "A type I error is the greatest chance of that verdict with the effect at the threshold, at "
                f"{each.null_risks()}."
                for each in self._answered(criterion).values()
            )
            yield Grid(
                "The design under each set.", headings, rows, range(1, len(headings)), next(footnotes, "")
            )

    def details(self) -> Sections:
        sections: Sections = {}
        for number, criterion in enumerate(self.plan.criteria, 1):
            if documents := self._answered(criterion):
                designs = [(name, each.protocol.design) for name, each in documents.items()]
                plans = {"{} ({:,} and {:,})".format(name, *each.sizes): each for name, each in designs}
                blocks: list[Block] = [*design.curves(plans, self.plan.data, f"-{number}")]
                for name, each in documents.items():
                    blocks += [Text(f"Under “{name}”:"), *each.grids()]
                sections[_asked(criterion)] = blocks
        return sections

    def methods(self) -> list[str]:
        plan = self.plan
        findings = [
            f"Under “{name}”: {each.findings()}"
            for criterion in plan.criteria
            for name, each in self._answered(criterion).items()
        ]
        opening = design.analysis_plan(plan.data, plan.priors, plan.criteria)
        return [opening, *findings, design.computation(plan.data)]

    def _answered(self, criterion: Criterion) -> dict[str, DesignDocument]:
        return {name: each for (name, asked), each in self.documents.items() if asked == criterion}


def _asked(criterion: Criterion) -> str:
    return f"The {criterion.measure.label} against {criterion.cut}"


def _cells(document: DesignDocument) -> dict[str, str]:
    protocol = document.protocol
    claim = protocol.claim
    cells = {"patients": "{:,} and {:,}".format(*protocol.design.sizes)}
    if protocol.needed and protocol.assumed.sizes:
        cells[f"for {percent(protocol.needed.power)} power"] = "{:,} and {:,}".format(*protocol.needed.stays)
    cells[f"prior P({claim or GREATER})"] = document.prior_chances() or "not defined"
    if claim:
        cells["power"] = share(protocol.chances[claim], -1)
    for name in [claim] if claim else [GREATER, LESS]:
        cells[f"type I error ({name})"] = share(protocol.errors[name].error, 1)
    return cells
