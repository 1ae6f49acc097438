"""What every result offers beyond its bounds."""

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..analysis import result
from ..bounds import pbox

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from ..analysis.tipping import TippingPoint
    from ..report.analysis import AnalysisDocument


class PBox(pbox.PBox):
    __doc__ = pbox.PBox.__doc__

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw the band between the two CDFs. The options are those of `oddsbox.plots.pbox`."""
        from .. import plots

        return plots.pbox(self, ax=ax, **options)


class Analysis(result.Analysis):
    """The result of `analyze`. Each question is computed when first asked, and returns `Bounds`."""

    def pbox(self) -> PBox:
        """The lower and upper CDF and quantile functions."""
        return PBox(self, self.measure, self.envelope)

    def summary(self, level: float = 0.95, threshold: float | None = None) -> "pd.DataFrame":
        """A row a quantity, with its bounds, their priors, `method`, `standing`, and the ends of `outer`.

        The rows are `mean`, `expected_log_or`, `median`, `interval`, `p_greater`, which is
        P(effect > threshold), and `variance`.
        """
        from ..analysis.frames import summary

        return summary(self.quantities(level, threshold))

    def sweep(
        self,
        interior: int = 256,
        n_jobs: int | None = None,
        level: float = 0.95,
        *,
        threshold: float | None = None,
        at: "pd.DataFrame | None" = None,
    ) -> "pd.DataFrame":
        """The exact posterior at the set's vertices, its extremal priors and `interior` space-filling points.

        A row holds the `kind` of point, its hyperparameters, `mean`, `expected_log_or`, `median`,
        `interval_lower`, `interval_upper`, `p_greater` (within 1e-9) and a `note`. Where a quantity has no
        single limit it is `pd.NA`, and the note says why. The rows do not depend on `n_jobs`. With `at`, a
        frame of hyperparameters under those names, the points are its rows instead.
        """
        from ..analysis.frames import sweep

        return sweep(self, self.criterion(level, threshold), interior, n_jobs, at)

    def verify(self, level: float = 0.95, threshold: float | None = None, digits: int = 12) -> "pd.DataFrame":
        """The summary's bounds beside mpmath's values at the same priors, and beside a sweep of the interior.

        A row holds the `quantity`, `side`, `check`, `bound`, `reference`, their `difference`, and whether
        it `agrees`. `digits` is the accuracy asked of mpmath.
        """
        from ..analysis.verification import verify

        return verify(self, self.criterion(level, threshold), digits)

    def tipping_point(self, threshold: float | None = None, level: float = 0.95) -> "TippingPoint":
        """Where the verdict changes along this set's own axis of doubt.

        That is the sd of a sceptic's prior for normal priors; the weight for a mixture or historical data;
        ε or the ratio for a neighbourhood; the tilt for near-ignorance; and otherwise the prior strength.
        """
        from ..analysis.tipping import own_doubt, tipping

        return tipping(self, self.criterion(level, threshold), own_doubt(self.priors))

    def conflict(self) -> "pd.DataFrame":
        """How well the priors foresaw the data: a row a check, with its `lower` and `upper` p-value.

        Each is two-sided and prior predictive: of each group's events for priors on the risks, and of the
        first group's given both margins for priors on a ratio. A small `upper` means that every prior in
        the set, or in that `part` of it, is in conflict with the data.
        """
        from ..analysis.conflict import frame

        return frame(self)

    def sensitivity(
        self, quantity: str = "median", level: float = 0.95, threshold: float | None = None
    ) -> "pd.DataFrame":
        """How far each hyperparameter moves a quantity of `sweep`, with the others held at their centres.

        A row holds its `low` and `high` ends, the quantity `at_low`, `at_centre` and `at_high` (`pd.NA`
        where it has no single value), and the `least` and `greatest` value at nine points on the way. The
        most influential comes first. On a simplex, the other shares give way in proportion.
        """
        from ..analysis.sensitivity import sensitivity

        return sensitivity(self, self.criterion(level, threshold), quantity)

    def report(
        self, path: str | Path | None = None, level: float = 0.95, threshold: float | None = None
    ) -> str:
        """The report as one self-contained HTML page, which is also written to `path` if that is given."""
        return self.document(level, threshold).html(path)

    @abstractmethod
    def document(self, level: float = 0.95, threshold: float | None = None) -> "AnalysisDocument":
        """The blocks that its text, its notebook view and its report are rendered from."""

    def __repr__(self) -> str:
        return self.document().text()

    def _repr_html_(self) -> str:
        return self.document().notebook()
