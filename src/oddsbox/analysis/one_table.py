"""The analysis of one complete table."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..data.table import Table
from ..priors.family import Data, Member
from .result import Analysis


@dataclass(frozen=True, eq=False, repr=False)
class TableAnalysis(Analysis):
    table: Table

    @cached_property
    def data(self) -> Data:
        return np.array([self.table.counts])

    def exact(self, member: Member, measure: str, digits: int, lean: int) -> Any:
        return member.prior.exact((member.table or self.table).counts, measure, digits, lean)
