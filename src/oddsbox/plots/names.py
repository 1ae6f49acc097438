"""Data, priors, hyperparameters and numbers, as a figure names them."""

from typing import Any

from ..analysis import printed
from ..analysis.claims import opened
from ..analysis.criterion import Criterion
from ..analysis.quantities import QUANTITIES
from ..analysis.result import Analysis
from ..numerics.arrays import Floats
from ..posterior.measures import Measure
from ..priors.family import Member
from ..priors.heterogeneity import as_heterogeneity
from ..rounding import percent, signs


def of_layer(result: Analysis) -> dict[str, Any]:
    return {"data": result.headline, "priors": str(result.priors)}


def told(result: Analysis, member: Member) -> str:
    """One member of a set: its name if it has one, with whatever else was free."""
    # A union names a part that was given no name by its repr.
    is_named = member.part not in ("", *map(repr, opened({"": result.priors}).values()))
    words = [member.part] if is_named else []
    if not (is_named and result.priors.families()[member.part].is_single):
        words.append(member.prior.told(result.groups))
    if member.heterogeneity is not None:
        words.append(as_heterogeneity(member.heterogeneity).told(result.groups))
    if member.table is not None:
        words.append("completed to " + " and ".join(member.table.group_labels()))
    return "; ".join(words)


def hyperparameter(result: Analysis, part: str, name: str) -> tuple[str, str]:
    """What it is, and whose it is if it is one group's or one part's: ("α", "placebo")."""
    each = result.families[part].ranges[name]
    whose = [part, "" if each.group is None else result.groups[each.group]]
    return each.label or name, ", ".join(filter(None, whose))


def quantity(name: str, criterion: Criterion) -> str:
    of = f"end of the {percent(criterion.level)} interval for {criterion.measure.symbol}"
    named = {"interval_lower": f"lower {of}", "interval_upper": f"upper {of}"}
    return named.get(name) or QUANTITIES[name].label(criterion)


def interval(result: Analysis, criterion: Criterion) -> str:
    """Such as "robust 95% interval 1.32 to 6.27"."""
    found = result.interval(criterion.level)
    is_single = found.standing == "single"
    kind = f"{'' if is_single else 'robust '}{percent(criterion.level)} interval"
    return f"{kind} {printed.interval((found.lower, found.upper), is_single, criterion)}"


def at_point(measure: Measure, quantiles: Floats) -> str:
    """Words for a distribution that has collapsed to a point."""
    if quantiles[0] != quantiles[-1]:
        return ""
    return f"; all probability at {signs(f'{measure.scale * measure.from_link(quantiles[:1])[0] + 0:.3g}')}"
