"""Bounds and verdicts for many tables, a block at a time. Workers import only this much."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..bounds.answer import Standing
from ..bounds.envelope import REASONS, Envelope
from ..bounds.grids import grids_for
from ..bounds.problems import Problems
from ..errors import ConvergenceError
from ..numerics.arrays import Floats, Rows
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
    bounds, work = np.full((len(counts), len(names), 2), np.nan), partial(_bounds, priors, criterion, names)
    failures = fill(bounds, work, counts, valid, size, n_jobs, progress)
    return bounds, problems | failures


def fill(
    answers: Floats,
    work: Callable[[Floats], Floats],
    counts: Floats,
    rows: Rows,
    size: int,
    n_jobs: int | None,
    progress: Progress | None,
) -> dict[int, str]:
    """Put in the answers for these rows, `size` tables at a time, and say why any others have none."""
    blocks, failures, done = [(rows[part], counts[rows[part]]) for part in slices(len(rows), size)], {}, 0
    for pieces in map_blocks(partial(_isolating, work), blocks, n_jobs):
        for own, found in pieces:
            if isinstance(found, str):
                failures[int(own[0])] = found
            else:
                answers[own] = found
            done += len(own)
        if progress:
            progress(done, len(rows))
    return failures


def searched(envelope: Envelope, criterion: Criterion, names: tuple[str, ...]) -> Floats:
    """The bounds (case, quantity, side), with no more proof than the verdict needs."""
    asked = [QUANTITIES[name].ask(criterion) for name in names]
    found = np.empty((len(names), 2, len(envelope.data)))
    for question in dict.fromkeys(question for question, _ in asked):
        places = [place for place, (same, _) in enumerate(asked) if same == question]
        levels = criterion.ends if isinstance(question, Tail) else ()
        enough = question.quick() if criterion.allows_quick_tails else question
        found[places] = envelope.both(enough, *(asked[p][1] for p in places), levels=levels)
    return found.transpose(2, 0, 1)


def _bounds(priors: PriorSet, criterion: Criterion, names: tuple[str, ...], counts: Floats) -> Floats:
    return searched(Envelope(priors.families(), counts), criterion, names)


def _isolating(
    work: Callable[[Floats], Floats], block: tuple[Rows, Floats]
) -> list[tuple[Rows, Floats | str]]:
    """A block that fails is split until the table at fault stands alone, with the reason."""
    keep_freed_memory()
    rows, counts = block
    try:
        return [(rows, work(counts))]
    except ConvergenceError as error:
        if len(rows) == 1:
            return [(rows, str(error))]
        parts = np.array_split(np.arange(len(rows)), min(len(rows), 8))
        return [piece for part in parts for piece in _isolating(work, (rows[part], counts[part]))]


def grounds(priors: PriorSet, criterion: Criterion, name: str) -> tuple[Standing, str]:
    """What a batch's bounds on a quantity rest on, and why. That does not depend on the table."""
    envelope = Envelope(priors.families(), np.ones((1, 4)))
    question, given = QUANTITIES[name].ask(criterion)
    if not envelope.needs_search(problems := Problems.of(question, 1, given)):
        return envelope.unsearched, envelope.theorems(problems)
    if isinstance(question, Tail) and envelope.can_prove(problems):
        return "bracketed", "a search found them, and branch and bound proved every verdict"
    return "searched", REASONS["searched"]
