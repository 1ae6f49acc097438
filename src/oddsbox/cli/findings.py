"""What a command found about one `Analysis`, as text, CSV or JSON."""

import json
import math
from dataclasses import dataclass, is_dataclass
from typing import TYPE_CHECKING, Any

from .. import __version__
from ..analysis.quantities import QUANTITIES, SIDES
from ..bounds.answer import Bounds
from ..priors.base import PriorSet
from ..report.analysis import AnalysisDocument
from ..report.blocks import Block, Grid, Text
from ..report.methods import standing
from ..report.terminal import as_text, plain
from ..report.tipping import Tipping
from .terminal import say, send, show

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Findings:
    document: AnalysisDocument
    tipping: Tipping | None = None
    checks: "pd.DataFrame | None" = None

    @property
    def agreed(self) -> bool:
        return self.checks is None or bool(self.checks["agrees"].all())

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
        for name in ("lower_prior", "upper_prior"):
            frame[name] = frame[name].map(
                repr, na_action="ignore"
            )  # with every digit, to reproduce the bound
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
        return json.dumps(strict(data), indent=2, ensure_ascii=False, allow_nan=False) + "\n"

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


def strict(value: Any) -> Any:
    """Plain data that strict JSON can hold: a set is its spec, and an infinity is a string."""
    if isinstance(value, PriorSet):
        return value.spec()
    if isinstance(value, Bounds):
        attaining = [
            f"{side}_{name}" for name in ("prior", "part", "table", "heterogeneity") for side in SIDES
        ]
        names = [*SIDES, *(name for name in attaining if getattr(value, name) not in (None, ""))]
        names += ["method", "outer", "standing", "reason"]
        return {name: strict(getattr(value, name)) for name in names} | {"proof": plain(standing(value))}
    if isinstance(value, dict) or is_dataclass(value):
        return {
            name: strict(item) for name, item in (value if isinstance(value, dict) else vars(value)).items()
        }
    if isinstance(value, list | tuple):
        return list(map(strict, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
