"""The analysis of several tables together."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

from ..analysis.pooling import result
from ..analysis.pooling.review import Review
from ..data.columns import find_columns
from ..data.frames import as_frame
from ..posterior.measures import as_measure
from ..priors.heterogeneity import Heterogeneity, as_heterogeneity
from ..priors.ranges import Given
from ..priors.union import Priors, as_priors
from .results import Analysis

if TYPE_CHECKING:
    import pandas as pd


class PoolAnalysis(Analysis, result.PoolAnalysis):
    """The result of `pool`. Questions are about the mean effect; `new_study` and `tau` take them too."""


def pool(
    frame: "pd.DataFrame",
    priors: Priors = None,
    *,
    heterogeneity: Heterogeneity | Given = result.DEFAULT_HETEROGENEITY,
    measure: str = "or",
    baseline: float | None = None,
    columns: Mapping[str, Hashable] | None = None,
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
    review = Review.read(frame, find_columns(frame, columns), groups, event).checked()
    chosen = result.DEFAULT_PRIORS if priors is None else as_priors(priors)
    return PoolAnalysis(chosen, as_measure(measure), review, as_heterogeneity(heterogeneity), baseline)
