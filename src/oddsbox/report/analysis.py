"""The document of an `Analysis`, whatever its data."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ..analysis.criterion import DEPENDS, GREATER, INCONCLUSIVE, Criterion
from ..analysis.one_table import WITHOUT_EVENTS, without_events
from ..analysis.quantities import QUANTITIES
from ..analysis.result import Analysis
from ..bounds.answer import Bounds
from ..posterior.measures import Measure
from ..priors.family import Member
from ..rounding import percent, rounded, span
from ..text import capital
from . import methods
from .blocks import Block, Grid, Picture, Sections, Text
from .document import Document, figure_files
from .numbers import signs
from .tipping import Tipping

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class AnalysisDocument(Document):
    """A kind of data gives its names, its own blocks and its Methods' first sentences."""

    result: Analysis
    criterion: Criterion
    n_jobs: int | None = None

    FILES = (
        *Document.FILES,
        *("summary.csv", "sensitivity.csv", "sweep.csv", "pbox.csv"),
        *figure_files("pbox", "densities", "tornado", "contour"),
    )

    @abstractmethod
    def event(self) -> str:
        """The event, as a sentence names it."""

    @abstractmethod
    def facts(self) -> dict[str, str]:
        """The data, as the first lines of the setting."""

    @abstractmethod
    def design(self, measures: Sequence[Measure], likelihood: str) -> str:
        """The Methods' first sentences: what was compared, and how the data were modelled."""

    @abstractmethod
    def about(self) -> dict[str, Any]:
        """The data, as keys of the JSON."""

    def columns(self) -> dict[str, Any]:
        """What the printed CSV repeats in every row."""
        return dict(zip(("group1", "group2"), self.result.groups, strict=True))

    def other_verdicts(self) -> dict[str, str]:
        """Those that must stand beside the verdict in every format, by their names in CSV and JSON."""
        return {}

    def remarks(self) -> Iterable[Block]:
        """What belongs right beneath the verdict."""
        return []

    def notes(self) -> list[str]:
        """What a reader needs to know about the bounds."""
        return []

    def closing(self) -> list[str]:
        """The Methods' last sentences."""
        return []

    @property
    def without_events(self) -> str | None:
        """Which group had no events, if the data are one table."""
        return without_events(np.array([self.result.counts]))[0] if self.result.counts else None

    def eventless(self) -> str:
        """The same as a sentence to follow another, or nothing."""
        groups = dict(zip(WITHOUT_EVENTS, [*self.result.groups, "either group"], strict=True))
        return f" There were no events in {groups[self.without_events]}." if self.without_events else ""

    @property
    def tipping(self) -> Tipping | None:
        return None

    def told(self, member: Member) -> str:
        """What attains a bound, in words."""
        return str(member.prior)

    def effect(self) -> str:
        return f"the {self.result.measure.label} for {self.event()}, {' against '.join(self.result.groups)},"

    def subtitle(self) -> str:
        return capital(self.effect().removeprefix("the ").removesuffix(","))

    def setting(self) -> dict[str, str]:
        priors, measure = self.result.priors, self.result.measure
        return self.facts() | {
            "Priors": f"{priors}. {priors.describe()}",
            "Measure": f"{measure.label} ({measure.symbol}), {' against '.join(self.result.groups)}",
        }

    @cached_property
    def found(self) -> dict[str, Bounds]:
        return self.result.quantities(self.criterion.level, self.criterion.threshold)

    def scope(self) -> tuple[str, str]:
        """What a verdict holds under, and what it may depend on."""
        is_single = self.found["p_greater"].standing == "single"
        return "Under this prior" if is_single else "Under every prior in the set", "the prior"

    def conclusion(self) -> str:
        """The verdict as a sentence that names the groups and the event."""
        result, level, cut = self.result, percent(self.criterion.level), self.criterion.threshold
        verdict, chance = result.judge(self.criterion), self.found["p_greater"]
        every, doubted = self.scope()
        if verdict == DEPENDS:
            return (
                f"The conclusion at the {level} level depends on {doubted}: the probability that "
                f"{self.effect()} is greater than {cut:.12g} runs from {span(chance.lower, chance.upper, 3)}."
            )
        if verdict == INCONCLUSIVE:
            doubt = f"may lie on either side of {cut:.12g} at the {level} level"
            return f"{every}, {self.effect()} {doubt}: {verdict}."
        wrong = (result.cdf(cut) if verdict == GREATER else chance).upper
        digits = max(3, 1 - math.floor(math.log10(max(wrong, 1e-6))))
        sure = "above 0.999999" if wrong < 1e-6 else f"at least {rounded(1 - wrong, -1, digits)}"
        return f"{every}, {self.effect()} is {verdict} than {cut:.12g}, with probability {sure}."

    def summary(self) -> Iterator[Block]:
        yield Text(self.conclusion() + self.eventless(), "verdict")
        yield from self.remarks()
        rows = [
            [label, signs(rounded(each.lower, -1)), signs(rounded(each.upper, 1)), each.method]
            for label, each in self._labelled.items()
        ]
        caption = "The least and greatest values over the set, rounded outwards."
        yield Grid(caption, ["quantity", "lower", "upper", "method"], rows, [1, 2])
        yield from (Text(note, "note") for note in self.notes())

    def details(self) -> Sections:
        from .. import plots
        from ..analysis.sensitivity import free_hyperparameters
        from ..plots.contours import contour_choices

        band = (
            "The p-box: the posterior distribution function (CDF) of every prior in the set lies in the band."
        )
        curves = "The posteriors of the two priors that give the ends of the robust interval."
        if self.is_single:
            band, curves = "The posterior distribution function (CDF).", "The posterior density."
        crossing = (
            "The posterior median as each hyperparameter crosses its range, with any others at their centres."
        )
        sliced = (
            "A slice through the set, along the two hyperparameters that move this quantity most, with any "
            "others at their centres. The verdict here is each single prior's."
        )
        moved: list[Block] = [self.picture(plots.tornado, crossing)] * bool(free_hyperparameters(self.result))
        moved += [self.picture(plots.contour, sliced)] * bool(contour_choices(self.result))
        return {
            "Posterior": [
                *self._attaining(),
                self.picture(plots.pbox, band),
                self.picture(plots.densities, curves),
            ],
            "Sensitivity": moved,
        }

    @property
    def is_single(self) -> bool:
        return all(each.standing == "single" for each in self.found.values())

    def picture(self, plot: Any, caption: str, **options: Any) -> Picture:
        """One of the figures that take a result, a level and a threshold, under its function's name."""
        options |= {"level": self.criterion.level, "threshold": self.criterion.threshold}
        return Picture(plot.__name__, caption, partial(plot, self.result, **options))

    def methods(self) -> list[str]:
        priors, grounds = self.result.priors, list(methods.grounds(self.found))
        design = self.design([self.result.measure], priors.likelihood())
        return [methods.paragraph(design, {"": priors}, [self.criterion], grounds, *self.closing())]

    def tables(self) -> dict[str, "pd.DataFrame"]:
        import pandas as pd

        from ..analysis import frames
        from ..analysis.sensitivity import sensitivity

        is_coarse = self.result.is_costly
        chances = [0.025, 0.25, 0.5, 0.75, 0.975] if is_coarse else [step / 200 for step in range(1, 200)]
        lower, upper = self.result.pbox().quantiles(chances)
        return {
            "summary.csv": frames.summary(self.found),
            "sensitivity.csv": sensitivity(self.result, self.criterion),
            "sweep.csv": frames.sweep(self.result, self.criterion, 32 if is_coarse else 256, self.n_jobs),
            "pbox.csv": pd.DataFrame(
                {"probability": chances, "lower_quantile": lower, "upper_quantile": upper}
            ),
        }

    @property
    def _labelled(self) -> dict[str, Bounds]:
        # For the log odds ratio two quantities have one label, and so one row.
        return {QUANTITIES[name].label(self.criterion): each for name, each in self.found.items()}

    def _attaining(self) -> Iterator[Block]:
        if not self.is_single:
            rows = [[label, *map(self.told, each.members)] for label, each in self._labelled.items()]
            yield Grid("The priors that give the bounds.", ["quantity", "lower bound", "upper bound"], rows)


class Documented(Protocol):
    def document(self, level: float, threshold: float | None) -> AnalysisDocument: ...


def write_analysis(
    result: Documented,
    folder: str | Path,
    level: float = 0.95,
    threshold: float | None = None,
    n_jobs: int | None = None,
    source: str | Path | None = None,
    *,
    overwrite: bool = False,
) -> list[Path]:
    """Write an analysis's report, with its tables as CSV and its figures as PNG, SVG and PDF.

    `level` and `threshold` are as for `Analysis.verdict`, and `n_jobs` as for `Analysis.sweep`. `source` is
    the data file, if any, which is never overwritten. Returns the files written, with `report.html` last.
    """
    document = result.document(level, threshold)
    document.n_jobs = n_jobs
    return document.write(folder, [source] if source else [], overwrite=overwrite)
