"""The ε-contamination class: a base prior that may be wholly wrong with some probability."""

from dataclasses import dataclass
from functools import partial

from .doubt import Doubt
from .family import Family
from .neighbourhood import AroundBase, Neighbourhood
from .spiked import checked_epsilon, require_marginal
from .union import Priors


@dataclass(frozen=True, repr=False, init=False)
class Contaminated(AroundBase):
    """(1 − ε)·π + ε·q, for π in the base and any distribution q whatever.

    For priors on the risks, q is any distribution of the two risks. For `Normal` priors it is any
    distribution of the ratio that they are on, and other measures are refused.

    Parameters
    ----------
    base
        A single prior or a set, with a marginal likelihood: not `NearIgnorance`, `LogLinear` or
        `DensityRatio`.
    epsilon
        The probability that the base is wrong: at least 0, and below 1.

    Examples
    --------
    Uniform priors, held with 99% confidence:

    >>> import oddsbox as ob
    >>> priors = ob.Contaminated(ob.Beta(1, 1), epsilon=0.01)
    """

    epsilon: float
    kind = "Contaminated"

    def __init__(self, base: Priors, epsilon: float) -> None:
        self._set(base, epsilon=checked_epsilon(epsilon))
        require_marginal(self.kind, self.base)

    def families(self) -> dict[str, Family]:
        return Neighbourhood.around(self.base, epsilon=self.epsilon)

    def doubt(self) -> Doubt:
        steps = 0, 1e-100, 1e-12, 1e-4, 0.01, 0.1, 0.5, 0.99, 0.999999
        words = "a contamination ε of {}", "contaminations of the base", "Contamination ε"
        return Doubt(partial(Contaminated, self.base), steps, True, "ε", *words)

    def describe(self) -> str:
        return (
            f"{self.base.describe()} Up to a share {self.epsilon:.6g} of any such prior may be replaced "
            "by any distribution whatever (ε-contamination; Berger and Berliner 1986)."
        )
