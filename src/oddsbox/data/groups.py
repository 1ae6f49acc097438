"""Which rows belong to the two groups that are compared."""

from collections.abc import Hashable

import numpy as np

from ..numerics.arrays import Mask, Rows
from .cells import Levels
from .frames import listing, plain_name

FIRST, SECOND, NO_GROUP, OTHER_GROUP = range(4)


def sides(
    groups: Levels, reference: Hashable, compare: Hashable | None, counted: Mask
) -> tuple[Rows, tuple[str, str]]:
    """Return each row's side, and the names of the first group and the reference.

    A group that has no `counted` row, such as an unused level of a factor, is no rival for first place.
    """
    second, named = groups.code("reference", reference), ~groups.blank()
    if compare is not None:
        first = groups.code("group to compare", compare)
        if first == second:
            raise ValueError(f"--compare and --reference are both {compare!r}: name two different groups")
    else:
        others = named & (groups.codes != second)
        rivals = groups.held(others & counted) or groups.held(others)
        if len(rivals) != 1:
            cure = "name the first with --compare" if rivals else "give the rows of the other group too"
            holds = listing(groups.labels[code] for code in (second, *rivals))
            raise ValueError(f"column {groups.name!r} must hold two groups, but holds {holds}: {cure}")
        [first] = rivals

    for chosen in first, second:
        spellings = [each for each in groups.labels if _loosely(each) == _loosely(groups.labels[chosen])]
        if len(spellings) > 1:
            raise ValueError(
                f"column {groups.name!r} must hold two groups, each spelled one way, but holds "
                f"{listing(spellings)}: make them alike, or give them different names"
            )
    side = np.select([groups.codes == first, groups.codes == second, ~named], range(3), OTHER_GROUP)
    return side, (groups.labels[first], groups.labels[second])


def _loosely(label: str) -> str:
    # Signs and points are part of a name such as "ER-" or "2.5 mg".
    return plain_name(label) if label.replace("_", "").isalpha() else "".join(label.casefold().split())
