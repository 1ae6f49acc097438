"""The union of sets of priors, which is what a list or a dict of them means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..text import listed
from .base import PriorSet
from .dirichlet import Dirichlet
from .doubt import Doubt
from .family import Family
from .words import stated

Priors = PriorSet | Sequence[PriorSet] | Mapping[str, PriorSet] | None


@dataclass(frozen=True, repr=False, init=False)
class AnyOf(PriorSet):
    """Every member of any of several sets. A bound names the part that attains it.

    Parameters
    ----------
    sets
        A list of sets of priors, or a dict of them by name.

    Examples
    --------
    >>> import oddsbox as ob
    >>> priors = ob.AnyOf({"uniform": ob.Beta(1, 1), "sceptical": ob.Normal(0, 0.355)})
    >>> ob.analyze(ob.Table(54, 68, 14, 51), priors).quantile(0.5).lower_part
    'sceptical'
    """

    parts: tuple[tuple[str, PriorSet], ...]
    kind = "AnyOf"

    def __init__(self, sets: Sequence[PriorSet] | Mapping[str, PriorSet]) -> None:
        if isinstance(sets, str) or not isinstance(sets, Sequence | Mapping):
            raise TypeError(f"sets must be a list of sets of priors, or a dict of them; got {sets!r}.")
        if not sets:
            raise ValueError("sets is empty: give at least one set of priors.")
        named = sets.items() if isinstance(sets, Mapping) else [(repr(each), each) for each in sets]
        for name, each in named:
            if not isinstance(each, PriorSet):
                raise TypeError(f"sets must hold only sets of priors, such as Beta(1, 1); got {each!r}.")
            if not isinstance(name, str) or not name:
                raise ValueError(f"sets must be named by text that is not empty; got the name {name!r}.")
        object.__setattr__(self, "parts", tuple(dict(named).items()))
        self.families()

    @property
    def sets(self) -> list[PriorSet] | dict[str, PriorSet]:
        is_named = any(name != repr(each) for name, each in self.parts)
        return dict(self.parts) if is_named else [each for _, each in self.parts]

    def arguments(self) -> dict[str, Any]:
        return {"sets": self.sets}

    def families(self) -> dict[str, Family]:
        named = [
            (f"{name}: {inner}" if inner else name, family)
            for name, each in self.parts
            for inner, family in each.families().items()
        ]
        if len(families := dict(named)) < len(named):
            raise ValueError("sets has two parts of one name, once its unions are opened: rename one.")
        return families

    def describe(self) -> str:
        return " ".join(["The prior is any one of the following.", *stated(dict(self.parts))])

    def doubt(self) -> Doubt | None:
        """The parts' axis if they share one; or else, if all are on a ratio, the sceptic's or the first's."""
        doubts = [each.doubt() for _, each in self.parts]
        first = doubts[0]
        if first and all(each and replace(each, family=first.family) == first for each in doubts):

            def family(size: float) -> PriorSet:
                sets: list[PriorSet] = list(dict.fromkeys(each.family(size) for each in doubts if each))
                return AnyOf(sets) if len(sets) > 1 else sets[0]

            return replace(first, family=family)
        are_normal = all(family.prior_link for family in self.families().values())
        return next(
            (each for each in doubts if are_normal and each and each.noun == "sd"),
            first if are_normal else None,
        )

    def likelihood(self) -> str:
        return listed(list(dict.fromkeys(each.likelihood() for _, each in self.parts)), "or")


def as_priors(priors: Priors) -> PriorSet:
    """The set that a user gave, or the default one."""
    if isinstance(priors, list | tuple | Mapping):
        return AnyOf(priors)
    if priors is not None and not isinstance(priors, PriorSet):
        raise TypeError(
            f"priors must be a set of priors, such as Dirichlet(s=2) or Beta(1, 1); got {priors!r}."
        )
    return priors or Dirichlet(s=2)
