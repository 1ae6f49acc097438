"""Several tables as one case of data."""

from functools import cached_property
from typing import Any

from ...numerics.arrays import Floats
from .conditional import Studies
from .evidence import Evidence
from .surface import Surface


class Pool:
    """Tables (study, 4) of whole counts, as a batch of one. A copy starts afresh, with nothing computed."""

    def __init__(self, counts: Floats) -> None:
        self.counts = counts

    def __len__(self) -> int:
        return 1

    def __getitem__(self, cases: object) -> "Pool":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Pool, (self.counts,)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(Surface(Studies(self.counts)))
