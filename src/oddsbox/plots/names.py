"""Hyperparameters, priors and quantities, as a reader would name them."""

from ..analysis.one_table import TableAnalysis as Analysis
from ..analysis.quantities import QUANTITIES
from ..analysis.sensitivity import free_hyperparameters
from ..data.table import Table
from ..priors.base import PriorSet
from ..priors.dirichlet import CELLS
from ..rounding import percent

_SYMBOLS = {"alpha": "α", "beta": "β", "prior_": "", "mean_theta": "mean of θ", "_1": "₁", "_2": "₂"}
_WORDS = {"s": "prior strength s", "prior_mean": "prior mean of log OR", "prior_sd": "prior sd of log OR"}


def symbol(name: str) -> str:
    """Such as α₁ for alpha_1."""
    for plain, sign in _SYMBOLS.items():
        name = name.replace(plain, sign)
    return name


def hyperparameter(name: str, table: Table) -> tuple[str, str]:
    """What it is, and whose it is if it is one group's: ("α", "placebo") for alpha_2."""
    if name in CELLS:
        group, lacks = divmod(cell := CELLS.index(name), 2)
        return f"share of cell {'abcd'[cell]}", f"{'no ' * lacks}event in {table.groups[group]}"
    if name.endswith(("_1", "_2")):
        return symbol(name), table.groups[int(name[-1]) - 1]
    return _WORDS.get(name, symbol(name)), ""


def member(result: Analysis, prior: PriorSet) -> str:
    """One prior of a set, by the hyperparameters that tell it from the others."""
    free = free_hyperparameters(result)
    values = {name: f"{each.low:.3g}".replace("-", "−") for name, each in prior.families()[""].ranges.items()}
    parts = [f"{symbol(name)}\xa0=\xa0{values[name]}" for name in free if name not in CELLS]
    if set(free) & set(CELLS):
        parts.append(f"t\xa0=\xa0({', '.join(values[name] for name in CELLS)})".replace(" ", "\xa0"))
    return "the limit " * prior.is_limit + ", ".join(parts)


def notation(result: Analysis) -> str:
    """A sentence that explains the symbols of `member`, if they need it."""
    free, (first, second) = list(free_hyperparameters(result)), result.table.groups
    if set(free) & set(CELLS):
        return "t holds the prior's shares of the cells a, b, c and d: the counts, read row by row."
    return f"Subscript 1 is {first}, and 2 is {second}." if free[0].endswith(("_1", "_2")) else ""


def quantity(name: str, result: Analysis, level: float, threshold: float | None) -> str:
    of = f"end of the {percent(level)} interval of the {result.measure.symbol}"
    ends = {"interval_lower": f"lower {of}", "interval_upper": f"upper {of}"}
    return ends.get(name) or QUANTITIES[name].label(result.criterion(level, threshold))


def signs(numbers: str) -> str:
    """Numbers with the signs of print."""
    return numbers.replace("inf", "∞").replace("-", "−")
