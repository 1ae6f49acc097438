"""What `oddsbox analyze` found, as text, CSV or JSON."""

import json
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .. import __version__
from ..api.tables import TableAnalysis as Analysis
from ..priors.base import PriorSet
from ..report import sentences, terminal
from ..report.terminal import in_columns, paragraph
from ..report.tipping import Tipping

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Findings:
    result: Analysis
    level: float
    threshold: float
    tipping: Tipping | None
    checks: "pd.DataFrame | None"

    @property
    def agreed(self) -> bool:
        return self.checks is None or bool(self.checks["agrees"].all())

    def text(self) -> str:
        parts = [terminal.as_text(self.result, self.level, self.threshold)]
        if self.tipping is not None:
            parts.append(paragraph("", self.tipping.sentence))
        return "\n\n".join(parts + self._verification())

    def remarks(self) -> str:
        """What the CSV has no place for."""
        notes = [paragraph("Note: ", note) for note in sentences.notes(self.result)]
        return "\n\n".join(notes + self._verification())

    def csv(self) -> str:
        from ..files import frame_to_text

        table, summary = self.result.table, self.result.summary(self.level, self.threshold)
        for name in ("lower_prior", "upper_prior"):
            summary[name] = summary[name].map(repr)  # with every digit, to reproduce the bound
        about = {"group1": table.groups[0], "group2": table.groups[1], "event": table.event}
        tipping = {} if self.tipping is None else {"tipping_point": self.tipping.point.value}
        return frame_to_text(summary.assign(**about, **self._question(), **tipping), "csv")

    def json(self) -> str:
        quantities = self.result.quantities(self.level, self.threshold)
        data = {
            "oddsbox": __version__,
            "table": vars(self.result.table),
            "priors": self.result.priors,
            **self._question(),
            "conclusion": sentences.conclusion(self.result, self.threshold, self.level),
            "quantities": {
                name: {
                    key: getattr(bounds, key)
                    for key in ("lower", "upper", "lower_prior", "upper_prior", "method")
                }
                for name, bounds in quantities.items()
            },
            "notes": sentences.notes(self.result),
            "tipping_point": self.tipping and vars(self.tipping.point) | {"text": self.tipping.sentence},
            "verification": None if self.checks is None else self.checks.to_dict("records"),
        }
        return json.dumps(_strict(data), indent=2, ensure_ascii=False, allow_nan=False) + "\n"

    def _question(self) -> dict[str, Any]:
        return {
            "measure": self.result.measure.name,
            "level": self.level,
            "threshold": self.threshold,
            "verdict": self.result.verdict(self.threshold, self.level),
        }

    def _verification(self) -> list[str]:
        if self.checks is None:
            return []
        names = sentences.quantity_names(self.result.measure, self.level, self.threshold)
        rows = [
            (names[name], side, check, f"{bound:.10g}", f"{other:.10g}", f"{gap:.1e}", "yes" if ok else "NO")
            for name, side, check, bound, other, gap, ok in self.checks.itertuples(index=False)
        ]
        failed = int((~self.checks["agrees"]).sum())
        outcome = (
            f"{failed} of {len(rows)} checks DISAGREE. Do not rely on the bounds marked NO."
            if failed
            else f"all {len(rows)} checks agree."
        )
        how = "Each bound is recomputed by mpmath at its prior, and no interior prior may fall outside it."
        return [
            in_columns([list(self.checks.columns), *rows], "<<<>>><"),
            paragraph("Verification: ", f"{outcome} {how}"),
        ]


def _strict(value: Any) -> Any:
    """Plain data that strict JSON can hold: a set is its spec, and an infinity is a string."""
    if isinstance(value, PriorSet):
        return value.spec()
    if isinstance(value, dict):
        return {name: _strict(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_strict, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
