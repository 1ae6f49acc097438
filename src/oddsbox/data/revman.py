"""The exports of RevMan 5 and RevMan Web, in which many rows have counts but are not trials."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..numerics.arrays import Floats, Mask
from .cells import as_label
from .columns import Layout
from .frames import plain_name

NOT_BINARY = "a continuous or other non-dichotomous outcome in RevMan, not a 2×2 table"
_POOLED = "a pooled total in RevMan, not a trial"

# These are all as `plain_name` gives them.
_NUMBERING = (("comparisonnumber", "outcomenumber"), ("analysisgroup", "analysisnumber"))
_BINARY_TYPES = ("dic", "dichotomous")
_OTHER_TYPES = ("con", "iv", "ipd", "continuous", "contrastlevel", "genericinversevariance", "oeandvariance")
_SPREADS = ("sd1", "sd2", "experimentalsd", "controlsd", "givse")


def outcomes(frame: pd.DataFrame) -> "pd.Series[str] | None":
    """Return each row's outcome, such as "1.2 Death", or None if the frame is not RevMan's."""
    export = _Export(frame)
    number = export.outcome()
    if number is None:
        return None
    names = export.labels("analysisname")
    if "analysisname" not in export.places:  # RevMan 5 names an outcome on its own row only
        names = export.labels("name").where(export.types() != "", "")
    names = names.mask(names == "").groupby(number).transform("first").fillna("")
    return (number + " " + names).str.strip().set_axis(frame.index).rename("outcome")


def groups(frame: pd.DataFrame) -> tuple[str, str] | None:
    """Return the names of the two groups, if all the binary outcomes in a RevMan 5 export have the same."""
    export = _Export(frame)
    if "grouplabel1" not in export.places:
        return None
    binary = export.types().isin(_BINARY_TYPES)
    pairs = set(zip(export.labels("grouplabel1")[binary], export.labels("grouplabel2")[binary], strict=True))
    first, second = pairs.pop() if len(pairs) == 1 else ("", "")
    return (first, second) if first and second and first != second else None


def non_trials(frame: pd.DataFrame, layout: Layout) -> Iterator[tuple[Mask, str]]:
    """Yield the rows that are not trials with a binary outcome, each kind with its reason."""
    if plain_name(layout.names[0]) not in ("events1", "events2", "experimentalcases", "controlcases"):
        return
    export = _Export(frame)
    if export.places.keys().isdisjoint({"datatype", *_SPREADS, *_NUMBERING[0], *_NUMBERING[1], "effectz"}):
        return
    types, outcome, web = export.types(), export.outcome(), "experimentalcases" in export.places
    # The data type is given on an outcome's own row, which holds the sums of its trials.
    summed = (types != "").to_numpy()
    if web:
        summed = summed | np.isfinite(export.numbers("heterogeneitydf", "effectz")).any(axis=0)
        if "study" in export.places:
            summed = summed & (export.labels("study") == "").to_numpy()
        elif outcome is not None:  # only the exports of overall and subgroup estimates name no study
            summed = np.ones(len(frame), dtype=bool)
    elif len(keys := export.numbers(*_NUMBERING[0], "subgroupnumber")) == 3:
        heading = keys[1] == 0
        yield heading, "a heading in RevMan, not a trial"
        if len(statistics := export.numbers("q", "z", "df")):
            summed = summed | np.isfinite(statistics).any(axis=0)
        elif heading.any():  # an untouched export: each outcome and subgroup opens with its total
            summed = summed | ~pd.DataFrame(keys.T).duplicated().to_numpy()

    if outcome is not None:
        types = types.mask(types == "").groupby(outcome).transform("first")
    yield types.isin(_OTHER_TYPES).to_numpy(dtype=bool), NOT_BINARY
    yield summed, _POOLED

    spread = (export.numbers(*_SPREADS, *["variance"] * web) > 0).any(axis=0)
    eventless = ~np.any([values > 0 for values, _ in layout.read(frame)[::2]], axis=0)
    if outcome is not None:  # a study that gave no spread is of the same type as the rest
        rows = pd.DataFrame({"spread": spread, "eventless": eventless}).groupby(outcome)
        spread = spread | (rows["spread"].transform("any") & rows["eventless"].transform("all")).to_numpy()
    yield np.asarray(spread & eventless), NOT_BINARY


class _Export:
    """A frame's columns by their plain names. Any of them may have been left out of the export."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self.places = {plain_name(name): place for place, name in enumerate(frame.columns)}

    def numbers(self, *names: str) -> Floats:
        columns = [self.frame.iloc[:, self.places[name]] for name in names if name in self.places]
        # Estimates, unlike counts, are never in the thousands, so a comma is a decimal mark.
        texts = (each.astype(str).str.replace(",", ".") for each in columns)
        found = [pd.to_numeric(each, errors="coerce").to_numpy(float, na_value=np.nan) for each in texts]
        return np.reshape(found, (len(found), len(self.frame)))

    def labels(self, name: str) -> "pd.Series[str]":
        cells = self.frame.iloc[:, self.places[name]] if name in self.places else [""] * len(self.frame)
        return pd.Series(list(map(as_label, cells)), dtype=object)

    def types(self) -> "pd.Series[str]":
        types = self.labels("datatype").map(plain_name)
        return types.where(types.isin([*_BINARY_TYPES, *_OTHER_TYPES]), "")

    def outcome(self) -> "pd.Series[str] | None":
        for comparison, outcome in _NUMBERING:
            if comparison in self.places and outcome in self.places:
                return self.labels(comparison) + "." + self.labels(outcome)
        return None
