"""Bounds and verdicts for many tables, a block at a time. Workers import only this much."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..bounds.envelope import Envelope
from ..bounds.grids import grids_for
from ..errors import ConvergenceError
from ..numerics.arrays import Floats
from ..numerics.batching import keep_freed_memory, slices
from ..numerics.parallel import map_blocks
from ..posterior.questions import Tail
from ..priors.base import PriorSet
from .criterion import Criterion
from .quantities import IN_BATCHES, QUANTITIES

Progress = Callable[[int, int], None]


def bound_tables(
    priors: PriorSet,
    criterion: Criterion,
    counts: Floats,
    names: tuple[str, ...] = IN_BATCHES,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> tuple[Floats, dict[int, str]]:
    """The bounds (table, quantity, side), and the reason for each table whose bounds are NaN.

    Those on `p_greater` are proved as far as the verdict needs, so `Criterion.verdict_codes` can take them.
    """
    families, link = priors.families().values(), criterion.measure.link
    problems = {row: why for each in families for row, why in each.refusals(counts, link)}
    valid = np.delete(np.arange(len(counts)), list(problems))
    # As many tables as keep the posteriors on the grids within a batch, or more to share a search's steps.
    grids = [(grids_for(each, link, True), each.batch_size) for each in families]
    size = max(1, min(batch * (16 if each.is_searched else 1) // each.size for each, batch in grids))
    blocks = [valid[part] for part in slices(len(valid), size)]
    answers = map_blocks(partial(_block, priors, criterion, names), [counts[rows] for rows in blocks], n_jobs)
    bounds, done = np.full((len(counts), len(names), 2), np.nan), 0
    for rows, (found, reasons) in zip(blocks, answers, strict=True):
        bounds[rows], done = found, done + len(rows)
        problems |= {int(rows[place]): reason for place, reason in reasons.items()}
        if progress:
            progress(done, len(valid))
    return bounds, problems


def searched(envelope: Envelope, criterion: Criterion, names: tuple[str, ...]) -> Floats:
    """The bounds (case, quantity, side), with no more proof than the verdict needs."""
    asked = [QUANTITIES[name].ask(criterion) for name in names]
    found = np.empty((len(names), 2, len(envelope.data)))
    for question in dict.fromkeys(question for question, _ in asked):
        places = [place for place, (same, _) in enumerate(asked) if same == question]
        levels = criterion.ends if isinstance(question, Tail) else ()
        # A quick tail's error would blur a level that is very near 1.
        enough = question.quick() if criterion.ends[0] > 1e-6 else question
        found[places] = envelope.both(enough, *(asked[p][1] for p in places), levels=levels)
    return found.transpose(2, 0, 1)


def _block(
    priors: PriorSet, criterion: Criterion, names: tuple[str, ...], counts: Floats
) -> tuple[Floats, dict[int, str]]:
    keep_freed_memory()
    try:
        return searched(Envelope(priors.families(), counts), criterion, names), {}
    except ConvergenceError as error:
        if len(counts) == 1:
            return np.full((1, len(names), 2), np.nan), {0: str(error)}
        # Halve the block until the table at fault stands alone.
        half = len(counts) // 2
        (first, early), (second, late) = (
            _block(priors, criterion, names, p) for p in np.split(counts, [half])
        )
        return np.vstack([first, second]), early | {half + row: reason for row, reason in late.items()}
