"""What studies share, whatever their data."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar

import pandas as pd

from ..analysis.criterion import LESS, Criterion
from ..data.frames import distinct
from ..errors import ConvergenceError
from ..report.blocks import Block, Facts, Text
from ..report.document import Document, figure_files
from ..report.methods import described
from .plan import Plan


class Study(Document):
    """The result of `run_study`. A kind of data gives its `rows`, and the blocks of a `Document`."""

    FILES: ClassVar[tuple[str, ...]] = (*Document.FILES, "results.csv", *figure_files("forest-[0-9]*"))
    to_repeat = (
        "Save this plan as study.toml, with any data file that it names, and run: oddsbox run study.toml"
    )

    def __init__(self, plan: Plan, n_jobs: int | None = None) -> None:
        self.plan, self.n_jobs, self.title = plan, n_jobs, plan.title
        self.results: dict[tuple[str, Criterion], pd.DataFrame] = {}

    @abstractmethod
    def rows(self, name: str, criterion: Criterion) -> pd.DataFrame:
        """The results under the set of priors of this name."""

    @abstractmethod
    def facts(self) -> dict[str, str]:
        """The data, as the first lines of the setting."""

    def steps(self) -> list[Callable[[], object]]:
        """The work, in pieces by which its progress is shown."""

        def step(name: str, criterion: Criterion) -> None:
            self.results[name, criterion] = self.rows(name, criterion)

        cases = [(name, each) for name in self.plan.priors for each in self.plan.criteria]
        return [
            partial(step, *case)
            for case in sorted(cases, key=lambda case: self.plan.measures.index(case[1].measure))
        ]

    def run(self) -> None:
        """Do the work. It is an error if there is no answer at all."""
        steps, overall = self.steps(), self.progress or (lambda done, whole: None)

        def share(before: int, done: int, whole: int) -> None:
            overall(before * whole + done, len(steps) * whole)

        for before, step in enumerate(steps):
            self.progress = partial(share, before)
            step()
            self.progress(1, 1)
        self.progress, problems = None, self.frame["problem"]
        if problems.notna().all() and self.frame.filter(["verdict"]).isna().all(axis=None):
            error = ConvergenceError if self.failures else ValueError
            raise error(
                f"{self.plan.files[0]}: nothing could be answered. The first problem: {problems.iloc[0]}"
            )

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each measure, set of priors, threshold and table.

        Its columns are `priors`, `measure`, `threshold`, `level`, a data file's `row` and own columns, and
        those that `analyze_many` adds. If a threshold is asked with <, it also has `p_less`.
        """
        frames = []
        for (name, each), rows in self.results.items():
            about = {"priors": name} | {key: each.keywords[key] for key in ("measure", "threshold", "level")}
            if "p_greater_lower" in rows and any(claim.side == LESS for claim in self.plan.claims):
                rows = rows.assign(
                    p_less_lower=1 - rows["p_greater_upper"], p_less_upper=1 - rows["p_greater_lower"]
                )
            frames.append(pd.concat([pd.DataFrame(about, index=rows.index), rows], axis=1))
        frame = pd.concat(frames, ignore_index=True)
        return frame.set_axis(distinct(frame.columns.tolist()), axis="columns")

    def setting(self) -> dict[str, str]:
        return self.facts() | described(self.plan.priors)

    def brief(self) -> list[Block]:
        return [Text(self.title), *self.summary(), *self.failed(), Facts(self.setting())]

    def code(self) -> str:
        return self.plan.text.strip()

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"results.csv": self.frame}

    def write(
        self, folder: str | Path, inputs: Sequence[str | Path] = (), *, overwrite: bool = False
    ) -> list[Path]:
        """Write `results.csv`, the figures and the report, and return their paths."""
        written = super().write(folder, [*self.plan.files, *inputs], overwrite=overwrite)
        return sorted(written, key=lambda path: path.stem in ("table", "report"))

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.notebook()
