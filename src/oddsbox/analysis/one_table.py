"""The analysis of one complete table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..data.table import Table
from ..numerics.arrays import Floats
from ..priors.family import Data, Member
from .result import Analysis

WITHOUT_EVENTS = ("first", "second", "both")


def without_events(counts: Floats) -> Any:
    """Which group had no events, in each of these tables (table, 4); None where both had some."""
    return np.array([None, *WITHOUT_EVENTS], dtype=object)[(counts[:, 0] == 0) + 2 * (counts[:, 2] == 0)]


class OfOneTable(Analysis):
    """What a complete table and the observed part of an incomplete one share."""

    table: Table

    @cached_property
    def data(self) -> Data:
        return np.array([self.table.counts])

    @property
    def headline(self) -> tuple[str, ...]:
        event = [f"Event: {self.table.event}"] * (self.table.event != "event")
        return *event, " against ".join(self.table.group_labels())

    @property
    def groups(self) -> tuple[str, str]:
        return self.table.groups

    @property
    def counts(self) -> tuple[float, ...]:
        return self.table.counts

    def exact(self, member: Member, measure: str, digits: int, lean: int) -> Any:
        return member.prior.exact((member.table or self.table).counts, measure, digits, lean)


@dataclass(frozen=True, eq=False, repr=False)
class TableAnalysis(OfOneTable):
    table: Table

    def before(self) -> Self:
        return replace(self, table=Table(0, 0, 0, 0, self.groups, self.table.event))
