"""Prior-data conflict: how surprising the counts are under the priors, before they are used."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..bounds.envelope import Envelope
from ..bounds.sweep import evaluate
from ..posterior.links import IDENTITY, LOG, LOGIT
from ..posterior.measures import MEASURES
from ..posterior.predictive import Predicted
from ..priors.family import Family
from ..priors.margins import margins
from .result import Analysis

if TYPE_CHECKING:
    import pandas as pd

# Below this p-value, a prior is said to be in conflict with the data.
SURPRISING = 0.05
HELD = "with the baseline risk held at its estimate for each risk ratio"
_NO_DATA = np.zeros((1, 4))


class Check(NamedTuple):
    """The count of `group`'s events; or the first group's, given both margins, if that is None."""

    part: str
    group: int | None
    families: list[Family]
    question: Predicted

    def words(self, groups: tuple[str, str]) -> str:
        if self.group is not None:
            return f"the events in {groups[self.group]}"
        held = f" ({HELD})" * (self.question.measure.link is LOG)
        return f"the split of the events between the groups{held}"

    def p_values(self) -> tuple[float, float]:
        """A family is connected, so if each tail can pass ½, some member has both past it."""
        envelope = Envelope({str(place): each for place, each in enumerate(self.families)}, _NO_DATA)
        above, below = envelope.both(self.question, (1,), (-1,))[:, :, 0]
        lower, upper = np.minimum(2 * np.exp(np.minimum(above, -below[::-1])), 1).tolist()
        return lower * (lower > 1e-190), upper * (upper > 1e-190)  # less is not told from 0

    def is_surely_calm(self) -> bool:
        """Whether a few members already show that not all are in conflict, which spares a search."""
        asked = [(self.question, [side]) for side in (1, -1)]
        tails = np.hstack(
            [evaluate(each, _NO_DATA, asked, each.centred()[None])[:, :, 0] for each in self.families]
        )
        return bool(2 * np.exp(min(tails[0].max(), -tails[1].min())) >= SURPRISING)


def checks(result: Analysis) -> Iterator[Check]:
    if result.counts is None:
        raise ValueError(
            "conflict checks one table's counts against its priors: analyse each table by itself."
        )
    for part, family in result.priors.families().items():
        if family.prior_link is None and not family.refusals(_NO_DATA, IDENTITY):
            for group in (0, 1):
                question = Predicted(MEASURES["rd"], result.counts[2 * group :][:2], group)
                yield Check(part, group, margins(family, group), question)
        elif not family.refusals(_NO_DATA, link := family.prior_link or LOGIT):
            question = Predicted(MEASURES["log_rr" if link is LOG else "log_or"], result.counts)
            yield Check(part, None, [family], question)


def conflicts(result: Analysis) -> list[tuple[Check, float]]:
    """The checks that every prior in a part fails, each with the greatest p-value."""
    found = ((check, check.p_values()[1]) for check in checks(result) if not check.is_surely_calm())
    return [(check, p) for check, p in found if p < SURPRISING]


def frame(result: Analysis) -> "pd.DataFrame":
    import pandas as pd

    rows = {}
    for check in checks(result):
        name = "effect" if check.group is None else result.groups[check.group]
        name = f"{check.part}: {name}" if check.part else name
        rows[name] = *check.p_values(), check.part, check.words(result.groups)
    index = pd.Index(list(rows), name="check")
    return pd.DataFrame(list(rows.values()), index, ["lower", "upper", "part", "of"])
