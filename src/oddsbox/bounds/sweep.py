"""Exact posteriors at many members of a family, in parallel blocks."""

import itertools
from collections.abc import Sequence
from copy import copy
from functools import cache, partial

import numpy as np

from ..numerics.arrays import Floats
from ..numerics.batching import slices
from ..numerics.parallel import map_blocks
from ..posterior.questions import Question
from ..priors.family import Data, Family
from .members import Members

# A question with its arguments.
Asked = tuple[Question, Sequence[float]]


def interior_points(family: Family, count: int) -> Floats:
    """The same space-filling members (point, coordinate) on every call: a Halton sequence."""
    # Written out, as importing scipy.stats for it took a tenth of a report's time. Point 0 is a corner.
    numbers = np.arange(1, 1 + count * any(each.is_free for each in family.ranges.values()))
    primes = (n for n in itertools.count(2) if all(n % divisor for divisor in range(2, n)))
    unit = np.zeros((len(family.ranges), len(numbers)))
    for axis, base in zip(unit, primes, strict=False):
        rest, place = numbers, 1.0
        while rest.any():
            rest, digit = np.divmod(rest, base)
            axis += digit * (place := place / base)
    return family.spread(unit.T)


def evaluate(
    family: Family, data: Data, asked: Sequence[Asked], values: Floats, n_jobs: int | None = 1
) -> Floats:
    """The least and greatest answer (question, 2, member) of each member, for one data set."""
    blocks = [values[part] for part in slices(len(values), family.batch_size // 2)]
    return np.concatenate(list(map_blocks(partial(_block, family, data, asked), blocks, n_jobs)), axis=2)


def _block(family: Family, data: Data, asked: Sequence[Asked], values: Floats) -> Floats:
    # Data may keep what earlier questions computed. A copy starts as a worker's would.
    model, cases = family.model(copy(data)), np.zeros(len(values), dtype=np.intp)
    members = cache(lambda link: Members(model, link, cases, values))
    answers = cache(lambda each, *given: members(each.link(np.array(given))).answers(each, *given))
    return np.array([answers(each, *given) for each, given in asked])
