"""What a command found about one `Analysis`, as text, CSV or JSON."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import typer

from .. import __version__
from ..analysis.quantities import QUANTITIES
from ..api.results import Analysis
from ..report.analysis import AnalysisDocument
from ..report.as_json import as_json
from ..report.blocks import Block, Grid, Text
from ..report.terminal import as_text, plain
from ..report.tipping import Tipping
from .options import Question
from .output import Output, name_failures
from .terminal import DISAGREED, say, send, show
from .workers import Workers

if TYPE_CHECKING:
    import pandas as pd


def answer(
    result: Analysis,
    question: Question,
    output: Output,
    source: str | None,
    workers: Workers,
    verify: bool = False,
    tipping: bool = False,
) -> None:
    criterion = question.criterion()
    document = result.document(criterion.level, criterion.threshold)
    # Only a set with an axis of its own shows a tipping point unasked.
    tipping = tipping or result.priors.doubt() is not None
    with output.making(document, [source] if source else [], workers):
        check = partial(result.verify, criterion.level, criterion.threshold)
        checks = document.tried("verification", check) if verify else None
        findings = Findings(document, document.tipping if tipping else None, checks)
        _ = document.verdict
    findings.print(output.format)
    if checks is not None and not checks["agrees"].all():
        raise typer.Exit(DISAGREED)
    name_failures(document)


@dataclass(frozen=True)
class Findings:
    document: AnalysisDocument
    tipping: Tipping | None
    checks: "pd.DataFrame | None"

    def print(self, format: str) -> None:
        if format == "text":
            tipping = [Text(self.tipping.sentence)] if self.tipping else []
            show(as_text([*self.document.brief(), *tipping, *self._verification()]))
        elif format == "json":
            send(self._json())
        else:
            send(self._csv())
            notes = [Text(note, "note") for note in self.document.notes()]
            if remarks := [*self.document.remarks(), *notes, *self._verification()]:
                say(as_text(remarks))

    def _csv(self) -> str:
        from ..files import frame_to_text

        frame = self.document.frame()
        for name in ("lower_prior", "upper_prior"):  # with every digit, to reproduce the bound
            frame[name] = frame[name].map(repr, na_action="ignore")
        tipping = {} if self.tipping is None else {"tipping_point": self.tipping.point.value}
        return frame_to_text(frame.assign(**self.document.columns(), **self._question(), **tipping), "csv")

    def _json(self) -> str:
        data = {
            "oddsbox": __version__,
            **self.document.about(),
            "priors": self.document.result.priors,
            **self._question(),
            "conclusion": plain(self.document.conclusion()),
            "quantities": dict.fromkeys(self.document.result.quantity_names) | self.document.found,
            "notes": self.document.notes(),
            "tipping_point": self.tipping and vars(self.tipping.point) | {"text": self.tipping.sentence},
            "verification": None if self.checks is None else self.checks.to_dict("records"),
            "failures": self.document.failures,
        }
        return as_json(data)

    def _question(self) -> dict[str, Any]:
        return self.document.criterion.keywords | {
            "verdict": self.document.verdict,
            "without_events": self.document.without_events,
            **self.document.other_verdicts(),
        }

    def _verification(self) -> list[Block]:
        if self.checks is None:
            return []
        labels = {name: each.label(self.document.criterion) for name, each in QUANTITIES.items()}
        rows = [
            (labels[name], side, check, f"{bound:.10g}", f"{other:.10g}", f"{gap:.1e}", "yes" if ok else "NO")
            for name, side, check, bound, other, gap, ok in self.checks.itertuples(index=False)
        ]
        failed = int((~self.checks["agrees"]).sum())
        outcome = (
            f"{failed} of {len(rows)} checks DISAGREE. Do not rely on the bounds marked NO."
            if failed
            else f"all {len(rows)} checks agree."
        )
        route = self.document.result.route
        how = f"Each bound is recomputed by {route} at its prior, and no interior prior may fall outside it."
        return [Grid("", list(self.checks.columns), rows, [3, 4, 5], f"Verification: {outcome} {how}")]
