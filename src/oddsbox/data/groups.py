"""Which rows belong to the two groups that are compared."""

import logging
from collections.abc import Hashable

import numpy as np

from ..numerics.arrays import Mask, Rows
from .cells import Levels, loosely
from .frames import listing

FIRST, SECOND, NO_GROUP, OTHER_GROUP = range(4)

log = logging.getLogger(__name__)


def sides(
    groups: Levels, reference: Hashable, compare: Hashable | None, counted: Mask
) -> tuple[Rows, tuple[str, str]]:
    """Return each row's side, and the names of the first group and the reference.

    A group that has no `counted` row, such as an unused level of a factor, is no rival for first place.
    """
    second, named = groups.code("reference", reference), ~groups.blank()
    others = named & (groups.codes != second)
    rivals = groups.held(others & counted) or groups.held(others)
    firsts = rivals if compare is None else [groups.code("group to compare", compare)]
    loose = list(map(loosely, groups.labels))
    for chosen in second, *firsts[:1]:
        spellings = [label for label, each in zip(groups.labels, loose, strict=True) if each == loose[chosen]]
        if len(spellings) > 1:
            raise ValueError(
                f"column {groups.name!r} must hold two groups, each spelled one way, but holds "
                f"{listing(spellings)}: make them alike, or give them different names"
            )
    if len(firsts) != 1:
        cure = "name the first with --compare" if rivals else "give the rows of the other group too"
        holds = listing(groups.labels[code] for code in (second, *rivals))
        raise ValueError(f"column {groups.name!r} must hold two groups, but holds {holds}: {cure}")
    [first] = firsts
    if first == second:
        raise ValueError(f"--compare and --reference are both {compare!r}: name two different groups")
    if aside := [groups.labels[code] for code in rivals if code != first]:
        log.info("Groups not compared: %s.", listing(aside))
    side = np.select([groups.codes == first, groups.codes == second, ~named], range(3), OTHER_GROUP)
    return side, (groups.labels[first], groups.labels[second])
