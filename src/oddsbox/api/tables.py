"""The analysis of one table."""

from functools import cached_property
from typing import TYPE_CHECKING, overload

from ..analysis import incomplete, one_table
from ..data.incomplete import Incomplete
from ..data.table import Table, as_table
from ..posterior.measures import as_measure
from ..priors.union import Priors, as_priors
from .results import Analysis

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

    from ..report.incomplete import IncompleteDocument
    from ..report.one_table import TableDocument


class TableAnalysis(Analysis, one_table.TableAnalysis):
    def document(self, level: float = 0.95, threshold: float | None = None) -> "TableDocument":
        from ..report.one_table import TableDocument

        return TableDocument(self, self.criterion(level, threshold))

    def context(self, level: float = 0.95, threshold: float | None = None) -> "pd.DataFrame":
        """The bounds beside uniform and Jeffreys priors, conventional estimates and the set before any data.

        A row holds the lower and upper `estimate` (under a prior, the median), `interval` and `p_greater`,
        and a `note`. A figure that does not exist is `pd.NA`, and the note says "not defined" and why.
        """
        from ..analysis.comparison import context

        return context(self, self.criterion(level, threshold))


class IncompleteAnalysis(Analysis, incomplete.IncompleteAnalysis):
    def document(self, level: float = 0.95, threshold: float | None = None) -> "IncompleteDocument":
        from ..report.incomplete import IncompleteDocument

        return IncompleteDocument(self, self.criterion(level, threshold))

    def context(self, level: float = 0.95, threshold: float | None = None) -> "pd.DataFrame":
        """The bounds above the rows of the complete cases' `context`."""
        import pandas as pd

        from ..analysis.context import OWN, bayesian_row, context_frame

        own = context_frame({OWN: bayesian_row(self, self.criterion(level, threshold))})
        return pd.concat([own, self.complete_case.context(level, threshold).rename({OWN: "complete cases"})])

    @cached_property
    def complete_case(self) -> TableAnalysis:
        """The analysis that leaves out the patients whose outcomes are missing."""
        return TableAnalysis(self.priors, self.measure, self.table)


@overload
def analyze(table: Incomplete, priors: Priors = None, measure: str = "or") -> IncompleteAnalysis: ...
@overload
def analyze(
    table: "Table | pd.DataFrame | ArrayLike", priors: Priors = None, measure: str = "or"
) -> TableAnalysis: ...
def analyze(
    table: "Table | Incomplete | pd.DataFrame | ArrayLike", priors: Priors = None, measure: str = "or"
) -> TableAnalysis | IncompleteAnalysis:
    """Bound the posterior of an effect over a set of priors.

    Parameters
    ----------
    table
        A `Table`, or a 2×2 array or DataFrame: rows are groups, and the first column is the event.
        With an `Incomplete`, the bounds are over its completions too.
    priors
        A set of priors, a single one, or a list or dict of them. The default is `Dirichlet(s=2)`.
    measure
        "or", "log_or", "rr", "log_rr" or "rd": the first group against the second.

    Examples
    --------
    Whichever Kumaraswamy priors with shapes from ½ to 2 the groups have, the posterior mean of the
    odds ratio is between 2.71 and 3.29:

    >>> import oddsbox as ob
    >>> ob.analyze(ob.Table(54, 68, 14, 51), ob.Kumaraswamy((0.5, 2), (0.5, 2))).mean()
    Bounds(2.71823 to 3.28524, by theorem)
    """
    if isinstance(table, Incomplete):
        return IncompleteAnalysis(as_priors(priors), as_measure(measure), table)
    return TableAnalysis(as_priors(priors), as_measure(measure), as_table(table))
