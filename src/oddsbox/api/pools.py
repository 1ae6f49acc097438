"""The analysis of several tables together."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

from ..analysis.blocks import Progress
from ..analysis.pooling import result
from ..analysis.pooling.review import Review
from ..analysis.pooling.tipping import tipping_tau
from ..analysis.tipping import TippingPoint
from ..data.columns import find_columns
from ..data.frames import as_frame
from ..posterior.measures import as_measure
from ..priors.heterogeneity import Heterogeneity, as_heterogeneity
from ..priors.ranges import Given
from ..priors.union import Priors, as_priors
from .results import Analysis

if TYPE_CHECKING:
    import pandas as pd

    from ..report.pool import PoolDocument


class PoolAnalysis(Analysis, result.PoolAnalysis):
    """The result of `pool`. Questions are about the mean effect; `new_study` and `tau` take them too."""

    def leave_one_out(
        self,
        *,
        level: float = 0.95,
        threshold: float | None = None,
        n_jobs: int | None = None,
        progress: Progress | None = None,
    ) -> "pd.DataFrame":
        """A row for each study left out, with the bounds and the verdict from the others.

        The columns are the lower and upper `median`, `interval` and `p_greater`, and `verdict`. The options
        are as for `analyze_many`.
        """
        from ..analysis.pooling.subsets import leave_one_out

        return leave_one_out(self, self.criterion(level, threshold), n_jobs, progress)

    def tipping_tau(self, *, threshold: float | None = None, level: float = 0.95) -> TippingPoint:
        """Where the verdict changes as a fixed τ goes from 0 to 10, under the priors for the mean effect.

        `holds` has the stretches of τ that give the verdict, which need not start at 0. `tipping_point`
        gives the sceptical sd, under the pool's own priors for τ.
        """
        return tipping_tau(self, self.criterion(level, threshold))

    def context(self, level: float = 0.95, threshold: float | None = None) -> "pd.DataFrame":
        """The bounds beside a common effect's, and the Mantel–Haenszel and DerSimonian–Laird estimates.

        A row holds the lower and upper `estimate` (under priors, the median), `interval` and `p_greater`, and
        a `note`. A figure that does not exist is `pd.NA`, and the note says "not defined" and why.
        """
        from ..analysis.pooling.conventional import context

        return context(self.effect, self.effect.criterion(level, threshold))

    def document(self, level: float = 0.95, threshold: float | None = None) -> "PoolDocument":
        from ..report.pool import PoolDocument

        return PoolDocument(self, self.criterion(level, threshold))


def pool(
    frame: "pd.DataFrame",
    priors: Priors = None,
    *,
    heterogeneity: Heterogeneity | Given = result.DEFAULT_HETEROGENEITY,
    measure: str = "or",
    baseline: float | None = None,
    columns: Mapping[str, Hashable] | None = None,
    outcome: str | None = None,
    groups: Sequence[str] | None = None,
    event: str | None = None,
) -> PoolAnalysis:
    """Bound the pooled effect of several tables over sets of priors, by the exact conditional likelihood.

    Parameters
    ----------
    frame, columns
        As for `analyze_many`: a row a study or stratum. Counts must be whole, and zero cells need no
        correction. A row with a missing count is left out, and named in every output.
    priors
        For the mean log odds ratio: `Normal`, or any set built on it. The default is `Normal(0, (1, 4))`.
    heterogeneity
        For τ, the between-study sd of the log odds ratio: 0 for one common effect, a number, a (low, high)
        pair, `HalfNormal`, `HalfCauchy` or `LogNormal`.
    measure, baseline
        "or" or "log_or". With `baseline`, a risk for the second group, also the "rr", "log_rr" or "rd"
        that the odds ratio implies at that risk.
    outcome
        In a RevMan export with several, the number of the one to pool, such as "1.2".
    groups, event
        The names of the two groups and of the event, for text and figures.

    Examples
    --------
    Under every prior in the default sets, these four trials together show fewer events in the first group:

    >>> import pandas as pd, oddsbox as ob
    >>> trials = pd.DataFrame({"ai": [4, 6, 3, 17], "n1i": [123, 306, 231, 1716], "ci": [11, 29, 11, 65],
    ...                        "n2i": [139, 303, 220, 1665]})
    >>> ob.pool(trials).verdict()
    'less'
    """
    frame = as_frame(frame)
    review = Review.read(frame, find_columns(frame, columns), groups, event).checked(outcome)
    return analysis_of(review, priors, heterogeneity, measure, baseline)


def analysis_of(
    review: Review, priors: Priors, heterogeneity: object, measure: str, baseline: float | None
) -> PoolAnalysis:
    """Unless told otherwise, strata have a common effect and studies have random effects."""
    if heterogeneity is None:
        heterogeneity = result.DEFAULT_HETEROGENEITY if review.total is None else 0
    chosen = result.DEFAULT_PRIORS if priors is None else as_priors(priors)
    return PoolAnalysis(chosen, as_measure(measure), review, as_heterogeneity(heterogeneity), baseline)
