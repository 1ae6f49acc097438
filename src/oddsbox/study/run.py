"""Running a study file."""

from pathlib import Path

from ..analysis.design.protocol import Assumptions
from .base import Study
from .data import Tables
from .design import DesignStudy
from .many import BatchStudy
from .one import OneStudy
from .plan import read_plan

# By the type of a plan's data. Whatever gives one `Analysis` needs no entry.
STUDIES: dict[type, type[Study]] = {Assumptions: DesignStudy, Tables: BatchStudy}


def run_study(path: str | Path, n_jobs: int | None = None) -> Study:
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
    study = prepared(path, n_jobs)
    study.run()
    return study


def prepared(path: str | Path, n_jobs: int | None = None, *, is_design: bool = False) -> Study:
    """The study of a plan that has been read and checked. Nothing is computed yet."""
    plan = read_plan(Path(path), is_design)
    return STUDIES.get(type(plan.data), OneStudy)(plan, n_jobs)
