"""A study of one pool."""

from dataclasses import replace
from functools import partial

import pandas as pd

from ..analysis.criterion import Criterion
from ..api.results import Analysis
from ..posterior.measures import Measure
from ..priors.base import PriorSet
from ..report import pool_words
from ..report.blocks import Picture, Sections
from .base import Study
from .one import OneStudy


class PoolStudy(OneStudy):
    """The plan's data are the pool under the default priors, which is never asked anything."""

    FILES = (*Study.FILES, "table.csv", "studies.csv")

    def analyse(self, priors: PriorSet, measure: Measure) -> Analysis:
        result: Analysis = replace(self.plan.data, priors=priors, measure=measure)
        return result

    def rows(self, name: str, criterion: Criterion) -> pd.DataFrame:
        return super().rows(name, criterion).assign(**pool_words.columns(self.plan.data))

    def details(self) -> Sections:
        from .. import plots

        draw = partial(
            plots.forest,
            replace(self.plan.data, priors=self._first.result.priors),
            level=self.plan.criteria[0].level,
        )
        caption = "Each table by itself and their pool, under the first of the priors that answers."
        return super().details() | {"Forest plot": [Picture("forest-0", caption, draw)]}

    def methods(self) -> list[str]:
        return [*super().methods(), *[pool_words.ALONE] * (not self._first.result.priors.is_single)]

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"studies.csv": self.plan.data.review.to_frame()}
