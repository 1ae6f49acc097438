"""The document of an `Analysis`, whatever its data."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from ..analysis.claims import Claim, Comparison
from ..analysis.criterion import GREATER, LESS, Criterion
from ..analysis.one_table import WITHOUT_EVENTS, without_events
from ..analysis.quantities import QUANTITIES
from ..analysis.result import Analysis
from ..bounds.answer import Bounds
from ..posterior.measures import Measure
from ..priors.family import Member
from ..rounding import DIGITS, nearest, number
from ..text import capital, uncapital
from . import methods
from .blocks import Block, Grid, Picture, Sections, Text
from .document import Document, Tables, figure_files
from .journal import Journal
from .tipping import Tipping, conflict, tipping_for, weights
from .verdicts import conclusion

if TYPE_CHECKING:
    import pandas as pd

CONFLICT = "Conflict between priors and data was checked by two-sided prior predictive p-values."
_OF_ONE = "The posterior distribution function (CDF).", "The prior, the likelihood and the posterior."
_OF_A_SET = (
    "The p-box: the posterior distribution function (CDF) of every prior in the set lies in the band.",
    "The two priors that give the ends of the robust interval, the likelihood, and their posteriors.",
)
_CROSSING = "The posterior median as each hyperparameter crosses its range, with any others at their centres."
_SLICED = (
    "A slice through the set, along the two hyperparameters that move this quantity most, with any others at "
    "their centres. The verdict here is each single prior's."
)


class InAStudy(NamedTuple):
    columns: dict[str, Any]
    sections: Sections
    methods: list[str]
    tables: "dict[str, pd.DataFrame]"


@dataclass
class AnalysisDocument(Document):
    """A kind of data gives its names, its own blocks and its Methods' first sentences."""

    result: Analysis
    criterion: Criterion
    shown: tuple[str, ...] = ()  # only these quantities, in place of the whole summary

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

    @abstractmethod
    def recipe(self) -> str:
        """Python code whose last line is the result."""

    def columns(self) -> dict[str, Any]:
        """What the printed CSV repeats in every row."""
        return dict(zip(("group1", "group2"), self.result.groups, strict=True))

    def in_a_study(self) -> InAStudy:
        """What a study shows of these data, beside its comparison of the priors."""
        return InAStudy({}, {}, [], {})

    def other_verdicts(self) -> dict[str, str]:
        """Those that must stand beside the verdict in every format, by their names in CSV and JSON."""
        return {}

    @property
    def is_of_complete_cases(self) -> bool:
        """Whether it leaves out patients whose outcomes are missing."""
        return False

    def caveat(self) -> str:
        """What its numbers do or do not cover, as a sentence to follow them."""
        return " This is among the complete cases; some outcomes are missing." * self.is_of_complete_cases

    def remarks(self) -> Iterable[Block]:
        """What belongs right beneath the verdict."""
        return map(Text, self.of_priors)

    @cached_property
    def conflict(self) -> list[str]:
        return (self.result.counts and self.tried("check for conflict", lambda: conflict(self.result))) or []

    @cached_property
    def of_priors(self) -> list[str]:
        """The remarks that hold whatever the threshold."""
        return [*self.conflict, *(self.tried("posterior weight", lambda: list(weights(self.result))) or [])]

    def notes(self) -> list[str]:
        """What a reader needs to know about the bounds."""
        return self.result.priors.remarks(self.result.measure) if self.result.counts else []

    def closing(self) -> list[str]:
        """The Methods' last sentences."""
        said = [CONFLICT] * bool(self.conflict)
        if self.tipping:
            doubt = self.tipping.doubt
            said.append(
                f"The tipping point is the {'least' if doubt.steps[0] < doubt.steps[1] else 'greatest'} "
                f"{doubt.noun} at which a verdict of “greater” or “less” is lost or won, under {doubt.words}."
            )
        return said

    @property
    def without_events(self) -> str | None:
        """Which group had no events, if the data are one table."""
        return without_events(np.array([self.result.counts]))[0] if self.result.counts else None

    def eventless(self) -> str:
        """The same as a sentence to follow another, or nothing."""
        groups = dict(zip(WITHOUT_EVENTS, [*self.result.groups, "either group"], strict=True))
        return f" There were no events in {groups[self.without_events]}." if self.without_events else ""

    @property
    def has_tipping_point(self) -> bool:
        return bool(self.result.counts)

    @cached_property
    def tipping(self) -> Tipping | None:
        with suppress(ValueError):  # the sets on its axis may have no posterior of this measure
            if self.has_tipping_point:
                return self.tried("tipping point", lambda: tipping_for(self.result, self.criterion))
        return None

    def told(self, member: Member) -> str:
        """What attains a bound, in words."""
        from ..plots.names import told

        return told(self.result, member)

    def contrast(self) -> str:
        return f"{self.event()}, {' against '.join(self.result.groups)}"

    def effect(self) -> str:
        return f"the {self.result.measure.label} for {self.contrast()},"

    def subtitle(self) -> str:
        return capital(self.effect().removeprefix("the ").removesuffix(","))

    def setting(self) -> dict[str, str]:
        return self.facts() | methods.setting(self.result.priors, self.result.measure, self.result.groups)

    @cached_property
    def found(self) -> dict[str, Bounds]:
        """The quantities that could be computed."""
        if self.shown:
            return {name: self.result.bound(name, self.criterion) for name in self.shown}
        found, failures = self.result.attempt(self.criterion)
        self.failures.update({QUANTITIES[name].words: reason for name, reason in failures.items()})
        return found

    @cached_property
    def verdict(self) -> str | None:
        _ = self.found  # the verdict is then read off bounds that are known
        return self.tried("verdict", lambda: self.result.judge(self.criterion))

    @cached_property
    def journal(self) -> Journal:
        greater = self.found.get("p_greater")
        claim = Claim(self.criterion, LESS if greater and greater.lower + greater.upper < 1 else GREATER)
        priors = {"this prior" if self.has_one_prior else "this set": self.result.priors}
        return Journal(Comparison(self.result.under, priors, [claim], failures=self.failures))

    def scope(self, is_one: bool) -> tuple[str, str]:
        """What a verdict holds under, and what it may depend on, with one prior or with several."""
        return "Under this prior" if is_one else "Under every prior in the set", "the prior"

    def conclusion(self) -> str:
        greater, scope = self.found.get("p_greater"), self.scope(self.has_one_prior)
        text = conclusion(self.effect(), self.criterion, self.verdict, greater, *scope)
        return f"Among the complete cases, {uncapital(text)}" if self.is_of_complete_cases else text

    def summary(self) -> Iterator[Block]:
        yield Text(self.conclusion() + self.eventless(), "verdict")
        yield from self.remarks()
        if self.is_single:
            rows = [
                [label.removeprefix("robust "), nearest(each.lower, each.upper, DIGITS)]
                for label, each in self._labelled.items()
            ]
            yield Grid("Posterior quantities.", ["quantity", "value"], rows, [1])
        else:
            rows = [
                [label, number(each.lower, -1, DIGITS), number(each.upper, 1, DIGITS), methods.standing(each)]
                for label, each in self._labelled.items()
            ]
            caption = "The least and greatest values over the set, rounded outwards."
            yield Grid(caption, ["quantity", "lower", "upper", "bounds"], rows, [1, 2])
        yield from (Text(note, "note") for note in self.notes())

    def details(self) -> Sections:
        from .. import plots
        from ..analysis.sensitivity import free_hyperparameters
        from ..plots.contours import contour_choices

        band, curves = _OF_ONE if self.is_single else _OF_A_SET
        moved: list[Block] = []
        moved += [self.picture(plots.tornado, _CROSSING)] * bool(free_hyperparameters(self.result))
        moved += [self.picture(plots.contour, _SLICED)] * bool(contour_choices(self.result))
        if self.tipping:
            along = f"The robust interval under {self.tipping.doubt.words}."
            moved += [Text(self.tipping.sentence), self.picture(plots.strength, along)]
        return {
            "Results": [
                *self.journal.results(self.contrast(), self.caveat()),
                *self.journal.grids(self.contrast()),
            ],
            "Posterior": [
                *self._attaining(),
                self.picture(plots.pbox, band, before=True),
                replace(self.picture(plots.triplot, curves), name="densities"),
            ],
            "Sensitivity": moved,
        }

    @property
    def is_single(self) -> bool:
        first, *others = self.result.families.values()
        return first.is_single and not others

    @property
    def has_one_prior(self) -> bool:
        """Even so, something else may be free."""
        return self.is_single

    def picture(self, plot: Any, caption: str, **options: Any) -> Picture:
        """One of the figures that take a result, a level and a threshold, under its function's name."""
        options |= {"level": self.criterion.level, "threshold": self.criterion.threshold}
        return Picture(plot.__name__, caption, partial(plot, self.result, **options))

    def methods(self) -> list[str]:
        priors, grounds = self.result.priors, list(self.journal.grounds())
        design = self.design(list(self.journal.measures), methods.likelihood(priors))
        closing = [*self.journal.methods(), *self.closing()]
        return [methods.paragraph(design, {"": priors}, [self.criterion], grounds, *closing)]

    def code(self) -> str:
        level, threshold = self.criterion.level, self.criterion.threshold
        return f'{self.recipe()}.report("report.html", {level=}, {threshold=})'

    def frame(self) -> "pd.DataFrame":
        """The summary. A quantity that could not be computed has an empty row, with its `problem`."""
        from ..analysis.frames import summary

        frame, names = summary(self.found), self.result.quantity_names
        if len(frame) == len(names):
            return frame
        frame = frame.reindex(names)
        return frame.assign(problem=frame.index.map(lambda name: self.failures.get(QUANTITIES[name].words)))

    def tables(self) -> Tables:
        import pandas as pd

        from ..analysis import frames
        from ..analysis.sensitivity import sensitivity

        is_coarse = self.result.is_costly
        chances = [0.025, 0.25, 0.5, 0.75, 0.975] if is_coarse else [step / 200 for step in range(1, 200)]

        def pbox() -> pd.DataFrame:
            lower, upper = self.result.pbox().quantiles(chances)
            return pd.DataFrame({"probability": chances, "lower_quantile": lower, "upper_quantile": upper})

        points, asked = 32 if is_coarse else 256, (self.result, self.criterion)
        return {
            "summary.csv": self.frame(),
            "sensitivity.csv": self.tried("table of sensitivities", partial(sensitivity, *asked)),
            "sweep.csv": self.tried("sweep", partial(frames.sweep, *asked, points, self.n_jobs)),
            "pbox.csv": self.tried("table of the p-box", pbox),
        }

    @property
    def _labelled(self) -> dict[str, Bounds]:
        # For the log odds ratio two quantities have one label, and so one row.
        return {QUANTITIES[name].label(self.criterion): each for name, each in self.found.items()}

    def _attaining(self) -> Iterator[Block]:
        if not self.is_single:
            labels: dict[tuple[str, ...], list[str]] = {}
            for label, each in self._labelled.items():
                labels.setdefault(tuple(map(self.told, each.members)), []).append(label)
            rows = [[", ".join(those), *told] for told, those in labels.items()]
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
