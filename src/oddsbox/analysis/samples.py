"""Points that resolve every posterior of a set, at which a user's function shows whether it is monotone."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..bounds.sweep import evaluate, interior_points
from ..numerics.arrays import Floats, Rows
from ..posterior.base import Posterior
from ..posterior.integrands import OfRisks
from ..posterior.measures import MEASURES, Measure
from ..posterior.neighbourhood import Around
from ..posterior.questions import Question
from ..priors.family import Data, Family

# In standard deviations: the step, and how far the points reach to each side of a posterior.
_STEP, _REACH = 0.1, 9
_MOST_EFFECTS, _MOST_LOGITS = 1_000_000, 1500
# Logits are drawn in smoothly to this size, so that a limit has moments.
_WIDEST = 20


@dataclass(frozen=True)
class _Rough(Question):
    """The centre (argument 0) or the sd (1) of the effect, or of a `group`'s logit."""

    group: int | None

    def score(self, posterior: Posterior, rows: Rows, arguments: Floats) -> Floats:
        posterior = posterior.base if isinstance(posterior, Around) else posterior
        is_sd = int(arguments[0, 0])
        if posterior.is_mixed and is_sd:  # a part may be any amount narrower than the whole
            return np.full(len(rows), 1e-30)
        if (group := self.group) is None:
            return posterior.guess(rows, np.zeros(len(rows)))[is_sd]

        def powers(at: Rows, *logits: Floats) -> Floats:
            z = _WIDEST * np.tanh(logits[group] / _WIDEST)
            return np.array([z, z * z])

        mean, square = posterior.expect(rows, OfRisks(powers, is_common=True))
        is_pinned = np.abs(mean) > 0.99 * _WIDEST
        return np.where(is_pinned, 0, np.sqrt(np.maximum(square - mean * mean, 1e-12))) if is_sd else mean


def samples(families: Iterable[Family], data: Data, measure: Measure, of_risks: bool) -> tuple[Floats, ...]:
    """Effects, or each group's logits. There are none if the set is so wide that it would take too many."""
    groups, most = ((0, 1), _MOST_LOGITS) if of_risks else ((None,), _MOST_EFFECTS)
    asked = [(_Rough(MEASURES["rd"] if of_risks else measure, g), [k]) for g in groups for k in (0, 1)]
    found = [evaluate(f, data, asked, np.vstack([f.vertices(), interior_points(f, 12)])) for f in families]
    axes = []
    for centre, sd in np.concatenate(found, axis=2).reshape(len(groups), 2, -1):
        centre, sd = (each[(sd > 0) & (np.abs(centre) + sd < 1e6)] for each in (centre, sd))
        low, high = (centre - _REACH * sd).min(initial=np.inf), (centre + _REACH * sd).max(initial=-np.inf)
        if of_risks:
            low, high = max(low, -0.999 * _WIDEST), min(high, 0.999 * _WIDEST)
        if (count := max(high - low, 0) / (_STEP * sd.min(initial=np.inf))) > most:
            return ()
        points = np.linspace(low, high, int(count) + 2) if count else np.empty(0)
        axes.append(_WIDEST * np.arctanh(points / _WIDEST) if of_risks else points)
    return tuple(axes)
