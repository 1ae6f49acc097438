"""Sets of priors from plain data, as study files and saved results hold them."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from .arms import Arms
from .base import PriorSet
from .beta import Beta
from .dirichlet import Dirichlet
from .ignorance import NearIgnorance
from .kumaraswamy import Kumaraswamy
from .loglinear import LogLinear
from .normal import Normal

_CONSTRUCTORS: tuple[Callable[..., PriorSet], ...] = (
    Dirichlet,
    Kumaraswamy,
    Beta,
    Beta.from_mean,
    Beta.from_history,
    Arms,
    Normal,
    Normal.from_odds_ratio,
    Normal.named,
    Normal.spanning,
    LogLinear,
    NearIgnorance,
)
KINDS = {make.__qualname__: make for make in _CONSTRUCTORS}


def from_spec(spec: Mapping[str, Any]) -> PriorSet:
    """The set whose constructor is named by `kind`, in any case, with the other keys as its arguments."""
    given = dict(spec)
    named = given.pop("kind", None)
    kind = next((kind for kind in KINDS if kind.lower() == str(named).lower()), None)
    if kind is None:
        raise ValueError(f"A prior set needs a kind, one of {', '.join(KINDS)}; got {named!r}.")
    parameters = inspect.signature(KINDS[kind]).parameters
    if unknown := [name for name in given if name not in parameters]:
        raise ValueError(f"{kind} has no key {unknown[0]!r}. Its keys are: {', '.join(parameters)}.")
    if missing := [
        name for name, each in parameters.items() if name not in given and each.default is each.empty
    ]:
        raise ValueError(f"{kind} needs {' and '.join(missing)}.")
    return KINDS[kind](**{name: from_spec(v) if isinstance(v, Mapping) else v for name, v in given.items()})


def as_priors(priors: PriorSet | None) -> PriorSet:
    """The set that a user gave, or the default one."""
    if priors is None:
        return Dirichlet(s=2)
    if not isinstance(priors, PriorSet):
        raise TypeError(
            f"priors must be a set of priors, such as Dirichlet(s=2) or Beta(1, 1); got {priors!r}."
        )
    return priors
