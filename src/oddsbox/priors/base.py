"""What a set of priors must provide. Most new sets are one subclass of `JointSet` or of `GroupSet`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, ClassVar

from ..posterior.links import LOG, LOGIT
from ..posterior.measures import Measure
from .doubt import Doubt
from .family import Bound, Data, Family, Member
from .ranges import Value, ends_of


class PriorSet(ABC):
    """An immutable set of priors. A single prior is a set whose hyperparameters are all numbers."""

    kind: ClassVar[str]  # the public name of its constructor
    __dataclass_fields__: ClassVar[dict[str, Any]]

    @abstractmethod
    def families(self) -> dict[str, Family]:
        """The families that make up the set, by name. Unless it is a union there is one, named ""."""

    @abstractmethod
    def describe(self) -> str:
        """The set in words."""

    def told(self, groups: tuple[str, str]) -> str:
        """One prior as a short phrase, for a table whose groups have these names."""
        return str(self)

    def remarks(self, measure: Measure) -> list[str]:
        """What a reader of one table's results on this measure could mistake about the set."""
        if measure.link is LOG and any(each.prior_link is LOGIT for each in self.families().values()):
            return [
                "The normal prior is on the log odds ratio, although the measure is the risk ratio. For one "
                'that was stated on the log risk ratio, give --on rr, or on="rr" in Python and study files.'
            ]
        return []

    def likelihood(self) -> str:
        """The likelihood that these priors go with, in words that can follow "the data were treated as"."""
        return "two independent binomial samples"

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        """A single prior's posterior by the mpmath route. `lean` picks its least or greatest limit."""
        raise ValueError(f"{self.kind} priors have no route in mpmath, so they cannot be verified.")

    def doubt(self) -> Doubt | None:
        """The axis of its tipping points. With none, that of the imprecise Dirichlet model serves."""
        return None

    def mixtures(self) -> dict[int | None, tuple[int, ...]]:
        """For each group that has a mixture, or None for the effect: the components in its first part."""
        return {}

    @property
    def is_single(self) -> bool:
        first, *others = self.families().values()
        return first.is_single and not others

    @property
    def is_limit(self) -> bool:
        """Whether this is an improper prior on the edge of a set, which proper members only approach."""
        return False

    def spec(self) -> dict[str, Any]:
        """The set as plain data, in the form that study files and `from_spec` take."""
        return {"kind": self.kind} | {name: _plain(value) for name, value in self.arguments().items()}

    def arguments(self) -> dict[str, Any]:
        """Those of its constructor."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __repr__(self) -> str:
        return self._call("r")

    def __str__(self) -> str:
        return ("limit " if self.is_limit else "") + self._call(".6g")

    def _call(self, style: str) -> str:
        def show(value: Any) -> str:
            if isinstance(value, PriorSet):
                return value._call(style)
            if isinstance(value, dict):
                return "{" + ", ".join(f"{name!r}: {show(each)}" for name, each in value.items()) + "}"
            if isinstance(value, list):
                return f"[{', '.join(map(show, value))}]"
            if isinstance(value, tuple):
                return f"({', '.join(map(show, value))})"
            is_short = style != "r" and not isinstance(value, str)
            return format(value, style) if is_short else repr(value).removesuffix(".0")

        given = self.arguments().items()
        return f"{self.kind}({', '.join(f'{k}={show(v)}' for k, v in given if v is not None)})"


class JointSet(Family, PriorSet):
    """A set that is one family, whose coordinates are its hyperparameters."""

    @abstractmethod
    def member(self, values: Sequence[float]) -> PriorSet:
        """The single prior with these hyperparameters."""

    def families(self) -> dict[str, Family]:
        return {"": self}

    def check(self, values: Sequence[float]) -> None:
        self.member(values)  # any prior of this kind has a posterior, in the set or not

    def attaining(self, data: Data, values: tuple[float, ...], bound: Bound) -> Member:
        return Member(self.member(values))

    @property
    def hyperparameters(self) -> list[float]:
        """A single prior's values: the inverse of `member`."""
        return [each.low for each in self.ranges.values()]


def in_words(value: Value) -> str:
    low, high = ends_of(value)
    return _short(low) if low == high else f"from {_short(low)} to {_short(high)}"


def _short(value: float) -> str:
    """A number as it was typed or, if it was derived, to three digits."""
    typed = f"{value:.6g}"
    text = typed if math.isclose(float(typed), value, rel_tol=1e-13) else f"{float(f'{value:.3g}'):g}"
    return text.replace("-", "−", value < 0)


def _plain(value: Any) -> Any:
    if isinstance(value, PriorSet):
        return value.spec()
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple | list) else value
