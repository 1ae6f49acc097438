"""The design of a trial."""

from collections.abc import Sequence
from pathlib import Path

from ..analysis.criterion import Criterion
from ..analysis.design import plan
from ..analysis.design.size import SampleSize, SizeSearch
from ..data.table import GROUPS
from ..priors.union import Priors, as_priors


class Design(plan.Design):
    """The result of `design`."""

    def report(
        self,
        path: str | Path | None = None,
        *,
        risks: Sequence[float] | None = None,
        within: Sequence[float] = (0, 1),
        groups: Sequence[str] = GROUPS,
        event: str = "event",
    ) -> str:
        """The plan's section as one HTML page, which is also written to `path` if that is given.

        The power is at the two true `risks`, and the type I error over the second group's `within` a range.
        """
        from ..analysis.design.protocol import Assumptions
        from ..report.design import DesignDocument

        assumed = Assumptions.of(self.sizes, risks, within=within, groups=groups, event=event)
        return DesignDocument(assumed, self.priors, self.criterion, self).html(path)


def design(
    first: int,
    second: int,
    priors: Priors = None,
    *,
    measure: str = "or",
    threshold: float | None = None,
    level: float = 0.95,
) -> Design:
    """Find the exact chance of each verdict in a trial that is yet to be run.

    Parameters
    ----------
    first, second
        The sizes of the two groups, each at most 1,000,000.
    priors, measure
        As for `analyze`. A table that the set refuses counts as inconclusive.
    threshold, level
        As for `Analysis.verdict`. For non-inferiority, the threshold is the margin.

    Examples
    --------
    With 150 patients a group and true risks of 45% and 30%, every prior in the default set finds the
    first risk greater in seven trials of ten:

    >>> import oddsbox as ob
    >>> print(f"{ob.design(150, 150).chances(0.45, 0.30)['greater']:.3f}")
    0.728
    """
    sizes = plan.size("first", first), plan.size("second", second)
    return Design(sizes, as_priors(priors), Criterion.of(measure, level, threshold))


def sample_size(
    first: float,
    second: float,
    priors: Priors = None,
    *,
    power: float = 0.8,
    allocation: float = 1,
    measure: str = "or",
    threshold: float | None = None,
    level: float = 0.95,
) -> SampleSize:
    """Find the least size of trial that reaches a power, and the size from which it stays there.

    The power is the chance that every prior gives the verdict that is true, "greater" or "less".

    Parameters
    ----------
    first, second
        The true risks of the two groups.
    power
        The chance wanted. Sizes up to 100,000 a group are tried, or 10,000 under normal priors.
    allocation
        The first group's size over the second's. The first is rounded up.
    priors, measure, threshold, level
        As for `design`.

    Examples
    --------
    >>> import oddsbox as ob
    >>> ob.sample_size(0.45, 0.30)
    SampleSize(power 0.8 for "greater": first at 181 and 181, and always from 181 and 181)
    """
    risks = plan.risk("first", first), plan.risk("second", second)
    criterion = Criterion.of(measure, level, threshold)
    return SizeSearch(as_priors(priors), criterion, risks, power, allocation).run()
