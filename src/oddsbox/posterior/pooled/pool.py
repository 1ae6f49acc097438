"""Several tables as one case of data."""

from functools import cached_property
from typing import Any

import numpy as np

from ...numerics.arrays import Floats
from .conditional import Studies
from .evidence import Evidence
from .surface import Lessened, Surface


class Pool:
    """Tables (study, 4) of whole counts, as a batch of one. A copy starts afresh, with nothing computed."""

    def __init__(self, counts: Floats, surface: Surface | None = None) -> None:
        self.counts, self._surface = counts, surface

    def __len__(self) -> int:
        return 1

    def __getitem__(self, cases: object) -> "Pool":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Pool, (self.counts,)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self._surface or Surface(Studies(self.counts)))

    def without(self, study: int) -> "Pool":
        """The others. Unless this study shapes the likelihood, theirs is found by dividing it out."""
        whole, one = self.evidence.surface, Studies(self.counts[study, None])
        is_slight = (one.scale > 2 * whole.rough(0)[1]).all() and whole.studies.two_sided > 2
        return Pool(np.delete(self.counts, study, axis=0), Lessened(whole, one) if is_slight else None)
