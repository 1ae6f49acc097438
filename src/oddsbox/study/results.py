"""Running a plan, and what it gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..analysis.screening import verdict_tally
from ..report.terminal import paragraph
from ..rounding import percent, span
from .cases import Case, agreement, questions, run_cases, tidy
from .data import Tables
from .plan import Plan, read_plan


def run_study(path: str | Path, n_jobs: int | None = None) -> "Study":
    """Run a study file: every set of priors in it, with every measure and threshold.

    Parameters
    ----------
    path
        A TOML file. The data files that it names are relative to it.
    n_jobs
        As for `analyze_many`. The results do not depend on it.

    Raises
    ------
    ValueError
        If the plan or its data cannot be read. The message names the file, the section and the key.
    """
    plan = read_plan(Path(path))
    cases = list(run_cases(plan, n_jobs))
    frame = tidy(plan, cases)
    if frame["problem"].notna().all():
        raise ValueError(f"{path}: nothing could be answered. The first problem: {frame['problem'].iloc[0]}")
    return Study(frame, plan, cases)


@dataclass(frozen=True, repr=False, eq=False)
class Study:
    """The result of `run_study`.

    Attributes
    ----------
    frame
        A row for each set of priors, measure, threshold and table: `priors`, `measure`, `threshold`,
        `level`, a data file's `row` and columns, and the columns that `analyze_many` adds.
    """

    frame: pd.DataFrame
    plan: Plan
    cases: list[Case]

    def text(self) -> str:
        """The verdicts, then the data and the sets of priors, as plain text."""
        data = self.plan.data
        about = f"{data.name}; {data.layout}" if isinstance(data, Tables) else str(data)
        priors = [paragraph(f"  {name}: ", each.describe()) for name, each in self.plan.priors.items()]
        closing = "\n".join([paragraph("Data: ", about), "Priors:", *priors])
        return "\n\n".join([paragraph("", self.plan.title), *self._verdicts(), closing])

    def write(self, folder: str | Path) -> list[Path]:
        """Write `results.csv`, the figures and `report.html`, and return their paths."""
        from .report import study_report  # here, so that a run with no report never loads matplotlib

        return study_report(self.plan, self.cases, self.frame).write(folder, self.plan.files)

    def __repr__(self) -> str:
        return self.text()

    def _verdicts(self) -> Iterator[str]:
        data, width = self.plan.data, max(map(len, self.plan.priors))
        for heading, cases in questions(self.cases).items():
            lead = heading if isinstance(data, Tables) else agreement(data, cases, self.plan.level)
            lines = [paragraph(f"  {case.name:<{width}}  ", self._finding(case)) for case in cases]
            yield "\n".join([paragraph("", lead), *lines])

    def _finding(self, case: Case) -> str:
        data, level = self.plan.data, self.plan.level
        if isinstance(data, Tables):
            tally = verdict_tally(case.results, data.layout)
            return "; ".join(f"{name} {count:,}" for name, count in tally.items() if count)
        if case.analysis is None:
            return str(case.results["problem"].iloc[0])
        interval = case.analysis.interval(level)
        return f"{case.verdict:<16}  {percent(level)} interval {span(interval.lower, interval.upper, 3)}"
