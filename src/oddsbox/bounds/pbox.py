"""The p-box: the envelope of the posterior CDFs of all priors in a set."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .. import arguments
from ..numerics.arrays import Floats
from ..posterior.measures import Measure
from ..posterior.questions import Quantile, Question, Tail
from .envelope import Envelope
from .problems import Problems

if TYPE_CHECKING:
    import pandas as pd

# The default range of values spans the finite quantiles at these probabilities.
_SPANNED = (0.001, 0.025, 0.5, 0.975, 0.999)
_WIDEST_LOG = 60.0


class PBox:
    """Lower and upper CDF and quantile functions. Each value is the true bound at its own point.

    The functions take a number or an array. The attaining prior may move with the point, so an edge
    of the p-box need not be any one prior's CDF.
    """

    def __init__(self, analysis: Any, measure: Measure, envelope: Envelope) -> None:
        self.analysis, self.measure, self._envelope = analysis, measure, envelope

    def lower_cdf(self, value: ArrayLike) -> Any:
        """The least P(effect ≤ value)."""
        return self._edges(Tail(self.measure, -1), _values(value), -1)[0]

    def upper_cdf(self, value: ArrayLike) -> Any:
        """The greatest P(effect ≤ value)."""
        return self._edges(Tail(self.measure, -1), _values(value), 1)[0]

    def lower_quantile(self, p: ArrayLike) -> Any:
        """The least quantile: the inverse of the upper CDF."""
        return self._edges(Quantile(self.measure), _probabilities(p), -1)[0]

    def upper_quantile(self, p: ArrayLike) -> Any:
        """The greatest quantile: the inverse of the lower CDF."""
        return self._edges(Quantile(self.measure), _probabilities(p), 1)[0]

    def quantiles(self, p: ArrayLike | None = None) -> tuple[Floats, Floats]:
        """The lower and upper quantiles as two plain arrays that never decrease.

        `p` must not decrease either; by default it is 200 equal steps from 0.001 to 0.999.
        """
        p = np.linspace(0.001, 0.999, 200) if p is None else _probabilities(p).ravel()
        if (np.diff(p) < 0).any():
            raise ValueError("The probabilities must be in increasing order.")
        return _ordered(*self._edges(Quantile(self.measure), p, -1, 1))

    def values(self, points: int = 201) -> Floats:
        """Values of the effect that span the p-box and the null, in equal steps, or ratios for a ratio."""
        with np.errstate(all="ignore"):
            ends = self.measure.to_link(
                np.array(self._edges(Quantile(self.measure), np.array(_SPANNED), -1, 1))
            )
        finite = np.append(ends[np.isfinite(ends)], 0.0)
        low, high = (
            np.clip(end, -_WIDEST_LOG, _WIDEST_LOG) if self.measure.is_ratio else end
            for end in (finite.min(), finite.max())
        )
        # Leave room to see an edge that never comes down to 0, or up to 1.
        room = max(0.25 * (high - low), 2.0 * (high == low))
        low, high = low - room * (ends == -np.inf).any(), high + room * (ends == np.inf).any()
        return self.measure.from_link(np.linspace(low, high, arguments.whole("points", points, 2, 100_000)))

    def to_frame(self, values: ArrayLike | None = None) -> "pd.DataFrame":
        """A row a value: `value`, `lower_cdf`, `upper_cdf`, `lower_prior` and `upper_prior`."""
        import pandas as pd

        points = self.values() if values is None else np.sort(_values(values).ravel())
        problems = Problems.at(Tail(self.measure, -1), points, -1, 1)
        found = self._envelope.solve(problems)
        lower, upper = _ordered(*problems.values(found.loss).reshape(2, -1))
        priors = [member.prior for member in self._envelope.members(problems, found)]
        return pd.DataFrame(
            {
                "value": points,
                "lower_cdf": lower,
                "upper_cdf": upper,
                "lower_prior": priors[: len(points)],
                "upper_prior": priors[len(points) :],
            }
        )

    def __repr__(self) -> str:
        return f"PBox({self.measure.label}, over {self.analysis.priors})"

    def _edges(self, question: Question, points: Floats, *sides: int) -> list[Any]:
        """For each side, an array of the points' shape, or a number for a number."""
        problems = Problems.at(question, points.ravel(), *sides)
        edges = problems.values(self._envelope.solve(problems).loss).reshape(len(sides), *points.shape)
        return list(edges) if points.ndim else edges.tolist()


def _values(given: Any) -> Floats:
    return np.reshape([arguments.number("The value", x) for x in np.ravel(given).tolist()], np.shape(given))


def _probabilities(given: Any) -> Floats:
    return np.reshape([arguments.probability(p) for p in np.ravel(given).tolist()], np.shape(given))


def _ordered(lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """Two edges with any dip of a rounding error smoothed away, always outwards."""
    return np.minimum.accumulate(np.minimum(lower, upper)[::-1])[::-1], np.maximum.accumulate(upper)
