"""What studies share, whatever their data."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from ..analysis.blocks import Progress
from ..analysis.criterion import Criterion
from ..data.frames import distinct
from ..report.blocks import Block, Facts, Text
from ..report.document import Document, figure_files
from .plan import Plan


class Study(Document):
    """The result of `run_study`. A kind of data gives its `rows`, and the blocks of a `Document`."""

    FILES: ClassVar[tuple[str, ...]] = (*Document.FILES, "results.csv", *figure_files("forest-[0-9]*"))
    to_repeat = (
        "Save this plan as study.toml, with any data file that it names, and run: oddsbox run study.toml"
    )

    progress: Progress | None = None

    def __init__(self, plan: Plan, n_jobs: int | None = None) -> None:
        self.plan, self.n_jobs, self.title = plan, n_jobs, plan.title

    @abstractmethod
    def rows(self, name: str, criterion: Criterion) -> pd.DataFrame:
        """The results under the set of priors of this name."""

    @abstractmethod
    def facts(self) -> dict[str, str]:
        """The data, as the first lines of the setting."""

    @cached_property
    def results(self) -> dict[tuple[str, Criterion], pd.DataFrame]:
        cases = [(name, each) for name in self.plan.priors for each in self.plan.criteria]
        cases.sort(key=lambda case: self.plan.measures.index(case[1].measure))
        return {case: self.rows(*case) for case in cases}

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each measure, set of priors, threshold and table.

        Its columns are `priors`, `measure`, `threshold`, `level`, a data file's `row` and own columns, and
        those that `analyze_many` adds.
        """
        frames = []
        for (name, each), rows in self.results.items():
            about = {
                "priors": name,
                "measure": each.measure.name,
                "threshold": each.threshold,
                "level": each.level,
            }
            frames.append(pd.concat([pd.DataFrame(about, index=rows.index), rows], axis=1))
        frame = pd.concat(frames, ignore_index=True)
        return frame.set_axis(distinct(frame.columns.tolist()), axis="columns")

    def setting(self) -> dict[str, str]:
        return self.facts() | {f"“{name}”": each.describe() for name, each in self.plan.priors.items()}

    def brief(self) -> list[Block]:
        return [Text(self.title), *self.summary(), Facts(self.setting())]

    def code(self) -> str:
        return self.plan.text.strip()

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"results.csv": self.frame}

    def write(
        self, folder: str | Path, inputs: Sequence[str | Path] = (), *, overwrite: bool = False
    ) -> list[Path]:
        """Write `results.csv`, the figures and the report, and return their paths."""
        return super().write(folder, [*self.plan.files, *inputs], overwrite=overwrite)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.notebook()
