"""The same bounds from each study alone, and from all the others."""

from collections.abc import Mapping
from copy import copy
from functools import partial

import numpy as np
import pandas as pd

from ...bounds.envelope import Envelope
from ...numerics.arrays import Floats, Rows
from ...numerics.batching import slices
from ...numerics.parallel import map_blocks
from ...posterior.pooled.pool import Pool
from ...priors.family import Family
from ..blocks import Progress, searched
from ..criterion import VERDICTS, Criterion
from ..quantities import REPORTED, SIDES
from .result import PoolAnalysis

COLUMNS = [f"{name}_{side}" for name in REPORTED for side in SIDES]


def leave_one_out(
    result: PoolAnalysis, criterion: Criterion, n_jobs: int | None = None, progress: Progress | None = None
) -> pd.DataFrame:
    """The frame of `PoolAnalysis.leave_one_out`. Studies with the same counts are left out once."""
    _, firsts, which = np.unique(result.review.counts, axis=0, return_index=True, return_inverse=True)
    # Each block computes the whole pool's likelihood afresh, so their number must not grow with the studies.
    blocks = [firsts[part] for part in slices(len(firsts), max(8, len(firsts) // 32))]
    found = np.empty((0, len(COLUMNS)))
    for rows in map_blocks(partial(_others, result.families, result.data, criterion), blocks, n_jobs):
        found = np.vstack([found, rows])
        if progress:
            progress(len(found), len(firsts))
    return framed(found[which.ravel()], criterion, pd.Index(result.review.labels, name="left_out"))


def each_alone(result: PoolAnalysis, criterion: Criterion) -> Floats:
    """The bounds (study, median or interval, side) on each one's own effect, under the mean's priors."""
    tables, which = np.unique(result.review.counts, axis=0, return_inverse=True)
    found = [
        searched(Envelope(result.common.families, Pool(each[None])), criterion, REPORTED[:2])
        for each in tables
    ]
    return np.asarray(np.concatenate(found)[which.ravel()])


def framed(bounds: Floats, criterion: Criterion, index: "pd.Index[str]") -> pd.DataFrame:
    """Bounds (row, column) with their verdicts."""
    verdicts = np.array(VERDICTS)[criterion.verdict_codes(bounds[:, -2], bounds[:, -1])]
    return pd.DataFrame(bounds, index, COLUMNS).assign(verdict=verdicts.tolist())


def _others(families: Mapping[str, Family], pool: Pool, criterion: Criterion, studies: Rows) -> Floats:
    whole = copy(pool)
    return np.array(
        [
            searched(Envelope(families, whole.without(each)), criterion, REPORTED).ravel()
            for each in studies.tolist()
        ]
    )
