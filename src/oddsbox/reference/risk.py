"""One group's data and prior."""

import math
from dataclasses import dataclass

from mpmath import mp

from .precision import Real, digits_lost


@dataclass(frozen=True)
class Risk:
    """The posterior of one group's risk, under a "beta" or "kumaraswamy" prior.

    Under "beta", `events + alpha` or `non_events + beta` may be 0: the limit in which the risk is 0 or 1.
    """

    events: float
    non_events: float
    alpha: float
    beta: float
    family: str

    def __post_init__(self) -> None:
        if self.family not in ("beta", "kumaraswamy"):
            raise ValueError(f"the family must be 'beta' or 'kumaraswamy', not {self.family!r}")
        for name in ("events", "non_events", "alpha", "beta"):
            value = float(getattr(self, name))
            if not 0 <= value < math.inf:
                raise ValueError(f"{name} must be finite and not negative, not {value}")
            object.__setattr__(self, name, value)
        if self.family == "kumaraswamy" and not (self.alpha and self.beta):
            raise ValueError("a Kumaraswamy prior's shapes must be positive")

    @property
    def rates(self) -> tuple[Real, Real]:
        """The rates of the left and right tails of the logit: under a Beta prior, the posterior's shapes."""
        return mp.mpf(self.events) + self.alpha, mp.mpf(self.non_events) + self.beta

    @property
    def digits_lost(self) -> int:
        return digits_lost(self.events + self.alpha, self.non_events + self.beta)
