"""Each combination of a prior set, a measure and a threshold, with its results."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ..analysis.batch import ADDED_COLUMNS, analyze_many
from ..api.tables import TableAnalysis as Analysis
from ..api.tables import analyze
from ..data.frames import distinct
from ..data.table import Table
from ..posterior.measures import Measure
from ..priors.base import PriorSet
from ..report import sentences
from ..rounding import percent
from ..text import listed
from .data import Tables
from .plan import Plan


@dataclass(frozen=True)
class Case:
    """`results` has the columns of `analyze_many`. One table also has its `analysis`, unless refused."""

    name: str
    priors: PriorSet
    measure: Measure
    threshold: float
    results: pd.DataFrame
    analysis: Analysis | None = None

    @property
    def verdict(self) -> str:
        """The verdict on a plan's one table."""
        return str(self.results["verdict"].iloc[0]) if self.analysis else "not defined"


def run_cases(plan: Plan, n_jobs: int | None) -> Iterator[Case]:
    data, level = plan.data, plan.level
    for measure, thresholds in plan.thresholds.items():
        for name, priors in plan.priors.items():
            if isinstance(data, Table):
                yield from _of_table(data, name, priors, measure, thresholds, level)
                continue
            for cut in thresholds:
                results = analyze_many(
                    data.frame, priors, measure.name, level, cut, data.layout.columns, n_jobs
                )
                yield Case(name, priors, measure, cut, results)


def tidy(plan: Plan, cases: list[Case]) -> pd.DataFrame:
    """One row for each case and table."""
    frames = []
    for case in cases:
        about = {
            "priors": case.name,
            "measure": case.measure.name,
            "threshold": case.threshold,
            "level": plan.level,
        }
        front = pd.DataFrame(about, index=case.results.index)
        if isinstance(plan.data, Tables):
            front["row"] = front.index
        frames.append(pd.concat([front, case.results.astype({"verdict": object, "problem": object})], axis=1))
    frame = pd.concat(frames, ignore_index=True)
    return frame.set_axis(distinct(frame.columns.tolist()), axis="columns")


def questions(cases: list[Case]) -> dict[str, list[Case]]:
    """The cases that differ only in their priors, under a heading."""
    groups: dict[str, list[Case]] = {}
    for case in cases:
        groups.setdefault(f"{case.measure.label.capitalize()} against {case.threshold:.12g}", []).append(case)
    return groups


def agreement(table: Table, cases: list[Case], level: float) -> str:
    """A sentence with one question's verdicts, and the sets of priors that gave each."""
    by_verdict: dict[str, list[str]] = {}
    for case in cases:
        by_verdict.setdefault(case.verdict, []).append(f"“{case.name}”")
    findings = [
        f"“{verdict}” under {'every set' if len(names) == len(cases) > 1 else listed(names)}"
        for verdict, names in by_verdict.items()
    ]
    return (
        f"Is the {cases[0].measure.label} for {sentences.event(table)}, {' against '.join(table.groups)}, "
        f"greater or less than {cases[0].threshold:.12g}? At the {percent(level)} level, the verdict is "
        f"{'; '.join(findings)}."
    )


def _of_table(
    table: Table, name: str, priors: PriorSet, measure: Measure, thresholds: list[float], level: float
) -> list[Case]:
    def frame(*values: object) -> pd.DataFrame:
        return pd.DataFrame([values], columns=list(ADDED_COLUMNS))

    try:
        result = analyze(table, priors, measure.name)
    except ValueError as refusal:
        # The plan was fixed before the data, so one set that cannot answer must not stop the others.
        missing = frame(*[float("nan")] * (len(ADDED_COLUMNS) - 2), None, str(refusal))
        return [Case(name, priors, measure, cut, missing) for cut in thresholds]
    cases = []
    for cut in thresholds:
        found = result.mean(), result.quantile(0.5), result.interval(level), result.probability(cut)
        ends = [end for bounds in found for end in (bounds.lower, bounds.upper)]
        cases.append(Case(name, priors, measure, cut, frame(*ends, result.verdict(cut, level), None), result))
    return cases
