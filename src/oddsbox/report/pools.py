"""The document of several pools from one file: a pool for each subgroup or outcome."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import pandas as pd

from ..analysis import printed
from ..analysis.criterion import Criterion
from ..analysis.pooling.result import PoolAnalysis
from ..analysis.quantities import REPORTED, SIDES
from ..bounds.answer import Bounds
from ..errors import ConvergenceError
from ..numerics.parallel import map_blocks
from ..rounding import percent
from ..text import listed
from . import estimates, methods, pool_words
from .blocks import Block, Grid, Picture, Sections, Text
from .document import Document, figure_files

MOST_FORESTS = 12
_UNKNOWN = "not known"


@dataclass
class PoolsDocument(Document):
    """`whole` is never asked anything: it stands for all the rows together, and `pools` are its parts."""

    whole: PoolAnalysis
    pools: Mapping[str, PoolAnalysis]
    criterion: Criterion
    command: str

    FILES = (*Document.FILES, "pools.csv", *figure_files("forest", "forest-[0-9]*"))
    to_repeat = "This command repeats the analysis."

    @cached_property
    def found(self) -> dict[str, tuple[dict[str, Bounds], str]]:
        """Each pool's bounds and verdict. One that did not converge has no bounds."""
        found = {}
        answers = map_blocks(partial(_answers, self.criterion), list(self.pools.values()), self.n_jobs)
        for name, each in zip(self.pools, answers, strict=True):
            found[name] = ({}, _UNKNOWN) if isinstance(each, str) else each
            self.failures.update({f"pool “{name}”": each} if isinstance(each, str) else {})
            if self.progress:
                self.progress(len(found), len(self.pools))
        return found

    @cached_property
    def frame(self) -> pd.DataFrame:
        rows, question = [], self.criterion.keywords
        for name, (bounds, verdict) in self.found.items():
            ends = {
                f"{quantity}_{side}": getattr(each, side)
                for quantity, each in bounds.items()
                for side in SIDES
            }
            rows.append(
                {"pool": name, **ends, "verdict": verdict, **question, **pool_words.columns(self.pools[name])}
            )
        return pd.DataFrame(rows)

    @property
    def table(self) -> pd.DataFrame:
        """The frame, with a last row that names the rows of any subgroup in which all lack counts."""
        review = self.whole.review
        used = [row for each in self.pools.values() for row in each.review.frame.index]
        if not (rest := review.only(~review.frame.index.isin(used))).missing:
            return self.frame
        last = {"pool": "(no pool)", **pool_words.columns(replace(self.whole, review=rest))}
        return pd.DataFrame([*self.frame.to_dict("records"), last])

    def subtitle(self) -> str:
        contrast = " against ".join(self.whole.groups)
        return f"The pooled {self.criterion.measure.label}, {contrast}, in each of {len(self.pools):,} pools"

    def setting(self) -> dict[str, str]:
        data = f"{len(self.whole.review.counts):,} tables in {len(self.pools):,} pools."
        asked = methods.setting(self.whole.priors, self.criterion.measure, self.whole.groups)
        return pool_words.facts(self.whole, data) | asked

    def summary(self) -> Iterator[Block]:
        criterion, tally = self.criterion, self.frame["verdict"].value_counts(sort=False)
        verdicts = listed([f"“{verdict}” in {count:,}" for verdict, count in tally.items()])
        yield Text(
            f"Against {criterion.cut} at the {percent(criterion.level)} level, the verdict on the "
            f"pooled {criterion.measure.label} is {verdicts} "
            f"of the {len(self.pools):,} pools.",
            "verdict",
        )
        rows, is_random = [], not self.whole.is_common
        for _, row in self.frame.iterrows():
            cells = []
            if row["verdict"] != _UNKNOWN:
                cells = pool_words.cells(row, criterion, self._is_single)
                if is_random:
                    ends = row["prediction_lower"], row["prediction_upper"]
                    cells.append(printed.interval(ends, self._is_single, criterion))
            rows.append([row["pool"], f"{row['tables']:,}", *cells, row["verdict"]])
        headings = estimates.headings(criterion, self._is_single) + ["new study"] * is_random
        yield Grid(
            "Each pool by itself.",
            ["pool", "tables", *headings, "verdict"],
            rows,
            range(1, len(headings) + 2),
        )
        for name, each in self.pools.items():
            yield from (Text(f"{name}: {note}", "note") for note in pool_words.notes(each))

    def details(self) -> Sections:
        from .. import plots
        from ..plots.pools import side_by_side
        from ..plots.rows import MOST_ROWS

        options: dict[str, Any] = {"level": self.criterion.level, "threshold": self.criterion.threshold}
        blocks: list[Block] = []
        if len(self.pools) <= MOST_ROWS:
            draw = partial(side_by_side, self.pools, criterion=self.criterion, whole=self.whole)
            blocks.append(Picture("forest", "The pools side by side.", draw))
        for number, (name, each) in enumerate(
            self.pools.items() if len(self.pools) <= MOST_FORESTS else [], 1
        ):
            caption = f"{name}: each table's odds ratio, under the priors for the mean, above their pool."
            blocks.append(Picture(f"forest-{number}", caption, partial(plots.forest, each, **options)))
        return {"Forest plots": blocks}

    def methods(self) -> list[str]:
        design = pool_words.design(
            self.whole, [self.criterion.measure], f"each of {len(self.pools):,} sets of tables separately"
        )
        grounds = [
            ground
            for bounds, _ in self.found.values()
            for ground in methods.grounds({name: bounds[name] for name in REPORTED if bounds})
        ]
        searched = pool_words.ALONE * (len(self.pools) <= MOST_FORESTS and not self.whole.priors.is_single)
        return [methods.paragraph(design, {"": self.whole.priors}, [self.criterion], grounds, searched)]

    def code(self) -> str:
        return self.command

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"pools.csv": self.table}

    @property
    def _is_single(self) -> bool:
        return self.whole.priors.is_single and self.whole.heterogeneity.is_single


def _answers(criterion: Criterion, result: PoolAnalysis) -> tuple[dict[str, Bounds], str] | str:
    """Or else why there are none."""
    try:
        bounds = {name: result.bound(name, criterion) for name in REPORTED}
        if not result.is_common:
            bounds["prediction"] = result.new_study.interval(criterion.level)
            bounds["tau_median"] = result.tau.quantile(0.5)
        return bounds, result.judge(criterion)
    except ConvergenceError as error:
        return str(error)
