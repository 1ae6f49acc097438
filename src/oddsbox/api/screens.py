"""A screen of many tables, which keeps its settings for the workbook and the report."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from ..analysis import screening
from ..analysis.blocks import Progress
from ..analysis.criterion import Criterion
from ..data.columns import find_columns
from ..data.frames import as_frame
from ..files import names_a_table, read_tables
from ..priors.union import Priors, as_priors
from ..report.screens import ScreenDocument


@dataclass(frozen=True, eq=False, repr=False)
class Screen:
    """The result of `screen`."""

    document: ScreenDocument

    @property
    def frame(self) -> pd.DataFrame:
        """The columns of `analyze_many`, then those of the context and the rank."""
        return self.document.results

    def write(self, path: str | Path, *, overwrite: bool = False) -> list[Path]:
        """Write one .xlsx, .csv, .json or .parquet file, or else a folder with the workbook and report."""
        inputs = [self.document.source] if self.document.source else []
        if names_a_table(target := Path(path)):
            self.document.write_file(target, overwrite=overwrite)
            return [target]
        return replace(self.document, format="xlsx").write(target, inputs, overwrite=overwrite)

    def __repr__(self) -> str:
        return self.document.text()

    def _repr_html_(self) -> str:
        return self.document.notebook()


def screen(
    data: pd.DataFrame | str | Path,
    priors: Priors = None,
    *,
    measure: str = "or",
    level: float = 0.95,
    threshold: float | None = None,
    columns: Mapping[str, Hashable] | None = None,
    context: bool = True,
    rank: bool = True,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Screen:
    """Bound the effect in every row, set each beside what the counts alone say, and put the strongest first.

    Parameters
    ----------
    data
        A frame with a table a row, or a file of them.
    context
        Whether to add `sample_estimate` with its conventional interval, `expected_events`, and what
        `tipping_point` gives for each table.
    rank
        Whether to sort the rows by the end of the robust interval that is nearer the threshold.
    priors, measure, level, threshold, columns, n_jobs, progress
        As for `analyze_many`.

    Examples
    --------
    >>> import pandas as pd, oddsbox as ob
    >>> reports = pd.DataFrame({"a": [1, 12], "b": [1999, 1988], "c": [2, 150], "d": [999998, 999850]})
    >>> ob.screen(reports).frame[["a", "verdict", "tipping_point"]].round(1)
        a  verdict  tipping_point
    1  12  greater         2837.0
    0   1  greater           10.7
    """
    chosen, criterion = as_priors(priors), Criterion.of(measure, level, threshold)
    source = data if isinstance(data, str | Path) else None
    if source is None:
        layout = find_columns(frame := as_frame(data), columns)
    else:
        frame, layout = read_tables(source, columns)
    results = screening.screen(frame, layout, chosen, criterion, context, rank, n_jobs, progress)
    return Screen(ScreenDocument(results, layout, chosen, criterion, source, context=context, rank=rank))
