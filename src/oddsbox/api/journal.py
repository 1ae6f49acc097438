"""The journal's table of a re-analysis."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..analysis.claims import Claim, Comparison
from ..priors.union import Priors, as_priors
from ..report.journal import Journal
from .tables import analyze

if TYPE_CHECKING:
    import pandas as pd


def journal_table(
    table: Any,
    priors: Priors = None,
    claims: str | Sequence[str] = "rr < 1",
    *,
    level: float = 0.95,
    rounded: bool = True,
) -> "pd.DataFrame":
    """The table that a Bayesian re-analysis prints: a row a prior or set, and their envelope last.

    Parameters
    ----------
    table, priors
        As for `analyze`. A dict names the rows.
    claims
        A column of probabilities for each, such as `["rr < 1", "rr < 0.9", "rd < -0.02"]`. Their measures
        and the risk difference get a median and an interval, and so does the number needed to treat.
    level
        Of the intervals.
    rounded
        Whether the cells are text, as a journal prints it, or unrounded lower and upper bounds.

    Examples
    --------
    >>> import oddsbox as ob
    >>> priors = {"uniform": ob.Beta(1, 1), "sceptical": ob.Normal(0, 0.355)}
    >>> ob.journal_table([[27, 268], [52, 255]], priors, ["rr < 0.8"])["P(RR < 0.8)"].tolist()
    ['0.962', '0.859', '0.858–0.962']
    """
    asked = [Claim.parse(text, level) for text in ([claims] if isinstance(claims, str) else claims)]
    if not asked:
        raise ValueError('claims is empty: give at least one, such as "rr < 1".')
    comparison = Comparison(analyze(table).under, {"": as_priors(priors)}, list(dict.fromkeys(asked)))
    frame = Journal(comparison).frame(rounded)
    comparison.check()
    return frame
