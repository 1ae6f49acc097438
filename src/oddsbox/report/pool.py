"""The document of one pool."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import pandas as pd

from ..analysis import printed
from ..analysis.pooling.conventional import context
from ..analysis.pooling.incomplete import completed_verdict
from ..analysis.pooling.result import PoolAnalysis
from ..analysis.pooling.subsets import leave_one_out
from ..analysis.pooling.tipping import tipping_tau
from ..analysis.tipping import TippingPoint
from ..bounds.answer import Bounds
from ..data.incomplete import Incomplete
from ..posterior.links import LOGIT
from ..posterior.measures import Measure
from ..priors.heterogeneity import Tau
from ..rounding import between, percent
from ..text import listed
from . import estimates, methods, missing, pool_words
from .analysis import AnalysisDocument, InAStudy
from .blocks import Block, Grid, Picture, Sections, Text
from .context import context_grid
from .document import Tables, figure_files
from .tipping import Tipping

MOST_LISTED = 200
_PREDICTED = "The prediction interval is that of the true effect in a new study, without its sampling error."
_FIXED = "We also fixed τ at values from 0 to 10, to find where the verdict changes."
_WITHOUT_ONE = "With a table left out, the bounds were searched, and proved only as far as the verdict needs."


@dataclass
class PoolDocument(AnalysisDocument):
    result: PoolAnalysis

    FILES = (
        *AnalysisDocument.FILES,
        *("studies.csv", "context.csv", "leave_one_out.csv"),
        *figure_files("forest", "heterogeneity"),
    )

    def event(self) -> str:
        return methods.event(self.result.review.event)

    def effect(self) -> str:
        result, plain = self.result, super().effect().removeprefix("the ")
        if result.of == "tau":
            return "the between-study sd of the log odds ratio, τ,"
        kind = (
            "a new study's"
            if result.of == "new_study"
            else f"the {'common' if result.is_common else 'pooled'}"
        )
        return f"{kind} {plain}" + (f" {result.at_baseline}," if result.measure.link is not LOGIT else "")

    def facts(self) -> dict[str, str]:
        return pool_words.facts(self.result)

    def design(self, measures: Sequence[Measure], likelihood: str) -> str:
        return pool_words.design(
            self.result, measures, f"the {self.result.review.counted(len(self.result.review.counts))}"
        )

    def about(self) -> dict[str, Any]:
        result, review = self.result, self.result.review
        about = {"tables": len(review.counts), "uninformative": review.silent, "left_out": review.missing}
        about |= {"groups": review.groups, "event": review.event, "baseline": result.baseline}
        about |= {"heterogeneity": result.heterogeneity.given, **self._beyond}
        if result.of == "effect":
            about |= {"tipping_tau": self._tip, "context": None}
        if (rows := self._context) is not None:
            about["context"] = rows.astype(object).where(rows.notna(), None).to_dict("index")
        return about

    def columns(self) -> dict[str, Any]:
        return super().columns() | pool_words.columns(self.result)

    @property
    def has_tipping_point(self) -> bool:
        return self.result.of == "effect"

    @cached_property
    def tipping(self) -> Tipping | None:
        """The map shows single priors, some of which may give a verdict that the set for τ does not."""
        if (tip := super().tipping) and not self.result.heterogeneity.is_single:
            return replace(tip, sentence=f"{tip.sentence} A verdict here must hold under every prior for τ.")
        return tip

    @property
    def is_of_complete_cases(self) -> bool:
        return bool(self._incomplete)

    def caveat(self) -> str:
        result = self.result
        about = " These figures are for the true effect in a new study." * (result.of == "new_study")
        if result.baseline is not None and result.of != "tau":
            about += f" A risk difference or risk ratio is {result.at_baseline}."
        return about + super().caveat()

    def other_verdicts(self) -> dict[str, str]:
        return self._both_verdicts if self._incomplete else {}

    def remarks(self) -> Iterator[Block]:
        yield from super().remarks()
        if self._incomplete:
            yield Text(missing.both(self._incomplete, *self.other_verdicts().values()))
        yield from map(Text, self._prediction())
        if self._tip:
            yield Text(pool_words.tolerated(self._tip))

    def summary(self) -> Iterator[Block]:
        yield from super().summary()
        yield from context_grid(self._context, self.criterion, "")

    def notes(self) -> list[str]:
        return [*super().notes(), *pool_words.notes(self.result)]

    def closing(self) -> list[str]:
        usual = (
            "For comparison we give the Mantel–Haenszel estimate (Mantel and Haenszel 1959; Robins et al. "
            "1986) and a conventional random-effects one (DerSimonian and Laird 1986), which alone adds 0.5 "
            "to the cells of a table with a zero."
        )
        searched = [pool_words.ALONE] * (self.result.of == "effect" and not self.result.priors.is_single)
        searched += [_WITHOUT_ONE] * (self._left_out is not None and not self.is_single)
        asked = [_PREDICTED] * bool(self._beyond) + [_FIXED] * bool(self._tip)
        return [*super().closing(), *asked, *searched, *[usual] * (self._context is not None)]

    def details(self) -> Sections:
        from .. import plots

        sections = super().details()
        if self.result.of != "effect":
            return sections
        is_listed = len(self.result.review.counts) <= MOST_LISTED
        forest = (
            "Each table's own odds ratio, under the priors for the mean effect, above the pooled one."
            if is_listed
            else "The pooled odds ratio. The tables are too many to draw, and are listed in studies.csv."
        )
        mapped = "Each single prior's verdict, over the prior for τ and the sd of that for the mean effect."
        sections["Results"][1:1] = [Text(each, "quote") for each in self._prediction()]
        sections["Sensitivity"] = [
            self.picture(plots.heterogeneity, mapped),
            *(each for each in sections["Sensitivity"] if getattr(each, "name", "") != "contour"),
        ]
        return {
            "Forest plot": [self.picture(plots.forest, forest)],
            **sections,
            "Leave one out": list(self._without_each()),
        }

    def in_a_study(self) -> InAStudy:
        from .. import plots

        result, searched = self.result, [pool_words.ALONE] * (not self.result.priors.is_single)
        caption = "Each table by itself and their pool, under the first of the priors that answers."
        draw = partial(plots.forest, result, level=self.criterion.level)
        sections: Sections = {"Forest plot": [Picture("forest-0", caption, draw)]}
        tables = {"studies.csv": result.review.to_frame()}
        return InAStudy(pool_words.columns(result), sections, searched, tables)

    def recipe(self) -> str:
        return f"{pool_words.code(self.result)}\nresult" + f".{self.result.of}" * (self.result.of != "effect")

    def tables(self) -> Tables:
        own = {"studies.csv": self.result.review.to_frame(), "context.csv": self._context}
        return super().tables() | own | {"leave_one_out.csv": self._left_out}

    @cached_property
    def _incomplete(self) -> Incomplete | None:
        total = self.result.review.total
        return Incomplete(total) if total and any(total.missing) else None

    @cached_property
    def _both_verdicts(self) -> dict[str, str]:
        own = self.tried("verdict", lambda: self.result.judge(self.criterion))
        every = self.tried("verdict over completions", lambda: completed_verdict(self.result, self.criterion))
        return {
            name: each or missing.UNKNOWN for name, each in zip(missing.COLUMNS, (own, every), strict=True)
        }

    @cached_property
    def _beyond(self) -> dict[str, Bounds]:
        """What the mean effect leaves out."""
        if self.result.of != "effect" or self.result.is_common:
            return {}
        beyond = self.tried(
            "prediction interval",
            lambda: {
                "prediction_interval": self.result.new_study.interval(self.criterion.level),
                "tau_median": self.result.tau.quantile(0.5),
            },
        )
        return beyond or {}

    @cached_property
    def _tip(self) -> TippingPoint | None:
        if self.result.of != "effect":
            return None
        return self.tried("tipping point in τ", lambda: tipping_tau(self.result, self.criterion))

    @cached_property
    def _context(self) -> pd.DataFrame | None:
        if self.result.of != "effect":
            return None
        return self.tried("comparison with other analyses", lambda: context(self.result, self.criterion))

    @cached_property
    def _left_out(self) -> pd.DataFrame | None:
        if self.result.of != "effect" or not 1 < len(self.result.review.counts) <= MOST_LISTED:
            return None
        asked = self.result, self.criterion, self.n_jobs, self.progress
        return self.tried("pool without each table", lambda: leave_one_out(*asked))

    def _prediction(self) -> Iterator[str]:
        if self._beyond:
            new, tau = self._beyond.values()
            ends = printed.interval((new.lower, new.upper), self.is_single, self.criterion)
            ends = printed.with_unit(ends, self.result.measure, "{} percentage points")
            yield (
                f"The {percent(self.criterion.level)} prediction interval for the true "
                f"{self.result.measure.label} in a new study is {ends}."
            ) + f" The posterior median of τ is {between(tau.lower, tau.upper)}." * (
                not isinstance(self.result.heterogeneity, Tau)
            )

    def _without_each(self) -> Iterator[Block]:
        if (frame := self._left_out) is None:
            if len(self.result.review.counts) > MOST_LISTED:
                yield Text(
                    f"A report leaves out each of at most {MOST_LISTED} tables. For more, call "
                    "leave_one_out()."
                )
            return
        verdict = self.verdict
        changed = [
            f"“{other}” without {listed(list(rows.index), 'or')}"
            for other, rows in frame[frame["verdict"] != verdict].groupby("verdict", sort=False)
        ]
        yield Text(
            f"The verdict becomes {'; and '.join(changed)}."
            if changed
            else f"The verdict stays “{verdict}” whichever one table is left out."
        )
        cells = [
            [str(label), *pool_words.cells(row, self.criterion, self.is_single), row["verdict"]]
            for label, row in frame.iterrows()
        ]
        headings = estimates.headings(self.criterion, self.is_single)
        caption, note = "The pool without each table in turn.", _WITHOUT_ONE * (not self.is_single)
        yield Grid(caption, ["left out", *headings, "verdict"], cells, [1, 2, 3], note)
