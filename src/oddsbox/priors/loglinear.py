"""Sets of trivariate normal priors on the log-linear parameters of a table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from ..numerics.arrays import Floats
from ..posterior.base import Model
from ..posterior.links import LOGIT, Link
from ..posterior.normal import LogLinearModel
from .base import JointSet, in_words
from .doubt import Doubt
from .normal import Normal
from .ranges import Given, Range, Region, Value, checked, ends_of

# (θ1, θ2, θ3) from the logs of the cell probabilities. The rows are orthonormal.
CONTRASTS = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1], [1, -1, -1, 1]]) / 2
VARIANCE_LIMITS = (1e-8, 1e6)


@dataclass(frozen=True, repr=False, init=False)
class LogLinear(JointSet):
    """Trivariate normal priors on the row effect θ1, the column effect θ2, and θ3 = ½·log OR.

    The cell probabilities are proportional to (1, e^(θ2−θ3), e^(θ1−θ3), e^(θ1+θ2)).

    Parameters
    ----------
    mean
        Three numbers or (low, high) pairs, each at most 1000 in size.
    cov
        A symmetric, positive definite 3×3 matrix, with eigenvalues from 1e-8 to 1e6.

    Examples
    --------
    Independent standard normals, but for a mean of θ3 anywhere from −1 to 1:

    >>> import oddsbox as ob
    >>> priors = ob.LogLinear(mean=[0, 0, (-1, 1)], cov=[[1, 0, 0], [0, 1, 0], [0, 0, 1]])
    """

    mean: tuple[Value, ...]
    cov: tuple[tuple[float, ...], ...]
    kind = "LogLinear"
    is_costly = True

    def __init__(self, mean: Sequence[Given] | Floats, cov: ArrayLike) -> None:
        if isinstance(mean, str) or not hasattr(mean, "__len__") or len(mean) != 3:
            raise ValueError(
                f"mean must be three numbers or (low, high) pairs, for θ1, θ2 and θ3; got {mean!r}."
            )
        means = tuple(checked(f"mean[{place}]", each, -1000, 1000) for place, each in enumerate(mean))
        object.__setattr__(self, "mean", means)
        object.__setattr__(self, "cov", tuple(map(tuple, _checked_covariance(cov).tolist())))

    @staticmethod
    def to_cells(theta: ArrayLike) -> Floats:
        """The cell probabilities (…, 4), in table order, for parameters (…, 3)."""
        values = np.asarray(theta, dtype=float)
        if values.shape[-1:] != (3,) or not np.isfinite(values).all():
            raise ValueError(f"theta must be three finite numbers, or rows of three; got {theta!r}.")
        return np.asarray(softmax(values @ CONTRASTS, axis=-1))

    @staticmethod
    def from_cells(cells: ArrayLike) -> Floats:
        """The parameters (…, 3) for cell probabilities (…, 4), or for any multiple of them."""
        values = np.asarray(cells, dtype=float)
        if values.shape[-1:] != (4,) or not (np.isfinite(values) & (values > 0)).all():
            raise ValueError(f"cells must be four positive numbers, or rows of four; got {cells!r}.")
        return np.asarray(np.log(values) @ CONTRASTS.T)

    @cached_property
    def ranges(self) -> dict[str, Range]:
        ranges = {}
        for place, mean in enumerate(self.mean):
            # The posterior turns with a mean on the scale of the logistic curve, which is about 1.
            low, high = ends_of(mean)
            each = Range.linear(mean, min(3 + math.ceil(high - low), 9))
            ranges[f"mean_theta{place + 1}"] = each.named(f"mean of θ{place + 1}")
        return ranges

    def member(self, values: Sequence[float]) -> "LogLinear":
        return LogLinear(values, self.cov)

    def describe(self) -> str:
        means = ", ".join(f"θ{place} {in_words(mean)}" for place, mean in enumerate(self.mean, 1))
        rows = "; ".join(" ".join(f"{entry:.6g}" for entry in row) for row in self.cov)
        return (
            "The row effect θ1, the column effect θ2 and θ3, half the log odds ratio, have a trivariate "
            f"normal prior with means {means}, and covariance matrix ({rows})."
        )

    def likelihood(self) -> str:
        return "one multinomial sample on the four cells"

    def doubt(self) -> Doubt:
        return Normal(0, 1).doubt()

    def regions(self) -> list[Region]:
        return [self._box(self.ranges["mean_theta3"], idle=1)]

    def extreme_regions(self, link: Link, direction: int) -> list[Region] | None:
        own = self.ranges["mean_theta3"]
        is_ordered = own.is_free and not any(self.cov[2][:2])
        return [self._box(own.fixed(direction) if is_ordered else own, idle=2)] if link is LOGIT else None

    def _box(self, third: Range, idle: int) -> Region:
        """With no data the first `idle` means change nothing. They are held, or a proof would halve them."""
        ranges = [*list(self.ranges.values())[:2], third]
        box, lows = Region.box(ranges), [each.low for each in ranges[:idle]]

        def members(counts: Floats, unit: Floats) -> Floats:
            values = box.members(counts, unit)
            values[~counts.any(axis=1), :idle] = lows
            return values

        return replace(box, members=members)

    def theorem(self, link: Link) -> str:
        return "θ3 has a prior of its own, so the odds ratio rises with its mean, whose two ends are extreme"

    def model(self, counts: Floats) -> Model:
        return LogLinearModel(counts, np.array(self.cov))

    def exact(self, counts: Sequence[float], measure: str, digits: int, lean: int) -> Any:
        from ..reference import LogLinearPosterior

        return LogLinearPosterior(counts, self.hyperparameters, self.cov, measure, digits)


def _checked_covariance(cov: ArrayLike) -> Floats:
    try:
        matrix = np.array(cov, dtype=float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (3, 3) or not np.isfinite(matrix).all():
        raise ValueError(f"cov must be a 3×3 matrix of finite numbers; got {cov!r}.")
    if np.abs(matrix - matrix.T).max() > 1e-12 * np.abs(matrix).max():
        raise ValueError(f"cov must be symmetric; got {matrix.tolist()}.")
    least, _, most = np.linalg.eigvalsh(matrix)
    if least < VARIANCE_LIMITS[0] or most > VARIANCE_LIMITS[1]:
        raise ValueError(
            "cov must be positive definite, with eigenvalues from {:g} to {:g}; ".format(*VARIANCE_LIMITS)
            + f"those of {matrix.tolist()} run from {least:.3g} to {most:.3g}."
        )
    return np.asarray((matrix + matrix.T) / 2)
