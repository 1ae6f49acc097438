"""The document of a screen: a batch with its workbook, context for each row, and an order of strength."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from .. import __version__
from ..analysis import printed, screening
from ..analysis.batch import COLUMNS
from ..analysis.conventional import INTERVALS
from ..analysis.criterion import Criterion
from ..data.columns import Layout
from ..files import format_of
from ..files.folder import write_results_file
from ..files.write import frames_to_workbook
from ..numerics.arrays import Rows
from ..priors.union import Priors, as_priors
from ..rounding import number, percent
from .many_tables import BatchDocument

_EXPECTED = "group 1's total times the share of events in both groups together"
_TIPPING = (
    "the least number of pseudo-observations that, shared among the four cells in the worst way, overturns "
    "the conclusion of the counts alone (the imprecise Dirichlet model of Walley 1996)"
)


@dataclass
class ScreenDocument(BatchDocument):
    """`results` is from `screening.screen`, with this `context` and `rank`."""

    context: bool = False
    rank: bool = False

    def selection(self, all_up_to: int, most: int) -> tuple[Rows, str]:
        places, which = super().selection(all_up_to, most)
        if self.rank and len(places) == self.results["rank"].count():
            which = f"Every table, ranked by {screening.ranking(self.criterion)}"
        return places, which

    def further(self, shown: pd.DataFrame, is_brief: bool) -> list[tuple[str, ...]]:
        if not self.context:
            return []
        # Rounded down, a tipping point is a strength that the conclusion is known to bear.
        tips = ("" if pd.isna(x) else number(x, -1) for x in shown["tipping_point"])
        expected = ("" if pd.isna(x) else number(x) for x in shown["expected_events"])
        measure, sample = self.criterion.measure, shown[list(screening.CONTEXT[:3])].to_numpy(float).tolist()
        heading = printed.with_unit(f"observed {measure.symbol}", measure)
        observed = (
            f"{heading} ({percent(self.criterion.level)} CI)",
            *(self._observed(*row) for row in sample),
        )
        return [*[observed] * (not is_brief), ("expected", *expected), ("tipping point", *tips)]

    def _observed(self, value: float, *ends: float) -> str:
        if math.isnan(sum(ends)):
            return "not defined"
        return "{} ({})".format(*printed.estimate([value] * 2, ends, True, self.criterion))

    def methods(self) -> list[str]:
        context = (
            f"For each table we also computed the {self._sample}; the expected number of events, which is "
            f"{_EXPECTED}; and the tipping point, which is {_TIPPING}."
        )
        added = [context] * self.context + [
            f"Tables were ranked by {screening.ranking(self.criterion)}."
        ] * self.rank
        return [*super().methods(), *[" ".join(added)] * bool(added)]

    def call(self) -> str:
        if not (self.context or self.rank):
            return super().call()
        given = self.criterion.keywords | {"context": self.context, "rank": self.rank}
        return (
            f"ob.screen(frame, priors, columns=columns, {', '.join(f'{k}={v!r}' for k, v in given.items())})"
        )

    def as_bytes(self, frame: pd.DataFrame, format: str) -> bytes:
        if format != "xlsx":
            return super().as_bytes(frame, format)
        about = {
            "Source file": self.name or "not a named file",
            **{f"Read with {option}": str(value) for option, value in self.reading.items()},
            **self.setting(),
            "Level": f"{self.criterion.level:.15g}",
            "Threshold": f"{self.criterion.threshold:.15g}",
            "Version": f"oddsbox {__version__}",
            **self._meanings(),
            "Numbers": "Cells hold every digit, and show a few, rounded to the nearest. inf is infinity.",
            "Methods": " ".join(self.methods()),
            "To repeat this": self.code(),
        }
        record = pd.DataFrame(list(about.items()), columns=["item", "value"])
        sheets = {"results": frame, "verdicts": self.tally, "about": record}
        return frames_to_workbook(sheets, COLUMNS + screening.CONTEXT * self.context)

    def write_file(self, path: Path, *, overwrite: bool = False) -> None:
        """Write the results alone, in the format of the file's suffix."""
        data = self.as_bytes(self.results, format_of(path))
        write_results_file(path, data, [self.source] if self.source else [], overwrite=overwrite)

    def _meanings(self) -> dict[str, str]:
        """What the columns hold, under their names."""
        bounds = {
            f"{name}_lower, {name}_upper": f"The least and greatest {words} over the set."
            for name, words in (
                ("mean", "posterior mean"),
                ("median", "posterior median"),
                ("interval", f"end of the equal-tailed {percent(self.criterion.level)} credible interval"),
                ("p_greater", "posterior probability of an effect above the threshold"),
            )
        }
        bounds["without_events"] = "The group that had no events: first, second or both."
        context = {
            "sample_estimate, sample_lower, sample_upper": f"The {self._sample}. They use no prior and no "
            "correction, and are empty where a zero or fractional count leaves them undefined.",
            "expected_events": f"The events expected in group 1 with no effect: {_EXPECTED}.",
            "tipping_point": f"In pseudo-observations: {_TIPPING}. It does not depend on the priors above, "
            "and is 0 where the counts alone give no conclusion.",
        }
        rank = {"rank": f"1 is the strongest, by {screening.ranking(self.criterion)}."}
        return bounds | (context if self.context else {}) | (rank if self.rank else {})

    @property
    def _sample(self) -> str:
        measure, level = self.criterion.measure, percent(self.criterion.level)
        return f"sample {measure.label} with {INTERVALS[measure.link]}'s {level} confidence interval"


def write_batch(
    results: pd.DataFrame,
    folder: str | Path,
    *,
    layout: Layout,
    priors: Priors = None,
    measure: str = "or",
    level: float = 0.95,
    threshold: float | None = None,
    source: str | Path | None = None,
    reading: Mapping[str, str] | None = None,
    format: str = "csv",
    overwrite: bool = False,
) -> list[Path]:
    """Write the report of a batch, with its tables as CSV and its forest plot as PNG, SVG and PDF.

    `results` is the frame that `analyze_many` gave for these `priors`, `measure`, `level` and `threshold`,
    and `layout` is from `read_tables`. `source` is the data file, which is named and never overwritten, and
    `reading` the options that it was read with. The results are also written in `format`. Returns the files
    written, with `report.html` last.
    """
    criterion = Criterion.of(measure, level, threshold)
    document = ScreenDocument(results, layout, as_priors(priors), criterion, source, reading or {}, format)
    return document.write(folder, [source] if source else [], overwrite=overwrite)
