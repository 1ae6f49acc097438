"""Ways to cut a batch so that arrays stay in cache and one hard row does not slow the rest."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from .arrays import Rows

CACHE_ELEMENTS = 32_000


@cache
def keep_freed_memory() -> None:
    """Call this where a long job starts. It spares a fresh process a sixth of its time in page faults.

    glibc hands freed memory back to the system until it has seen a larger block freed. This one is freed
    at once, and never touched.
    """
    np.empty(30_000_000, dtype=np.uint8)


def by_size(sizes: Rows) -> Iterator[tuple[Rows, int]]:
    """Groups of positions with like sizes, each with its greatest size."""
    order = (-sizes).argsort(kind="stable")
    start = 0
    while start < len(order):
        size = int(sizes[order[start]])
        stop = start + max(1, CACHE_ELEMENTS // size)
        yield order[start:stop], size
        start = stop


def slices(length: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, step)]
