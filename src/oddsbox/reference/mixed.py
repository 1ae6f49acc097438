"""Mixtures of reference posteriors, weighted by their marginal likelihoods."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any

from mpmath import mp

from .distribution import Cell, Distribution
from .group import Group
from .independent import Independent
from .measures import LINKS
from .precision import Real, working
from .risk import Risk


class Mixed(Distribution):
    """Posteriors of one measure, with weights in any units."""

    def __init__(self, parts: Sequence[tuple[Real, Distribution]]) -> None:
        first = parts[0][1]
        super().__init__(first.measure, first.digits, max(part._lost for _, part in parts))
        with self._working():
            self.total = total = mp.fsum(weight for weight, _ in parts)
            self._parts = [(weight / total, part) for weight, part in parts if weight]

    def _sum(self, answer: Callable[[Distribution], Real]) -> Real:
        return mp.fsum(weight * answer(part) for weight, part in self._parts)

    def _tail(self, y: Real, upper: bool) -> Real:
        return self._sum(lambda part: part._known_tail(y, upper))

    def _density(self, y: Real) -> Real:
        return self._sum(lambda part: part._density(y))

    def _location(self) -> tuple[Real, Real]:
        return max(self._parts, key=lambda part: part[0])[1]._location()

    def _quantile(self, p: Real, guess: Real | None) -> Real:
        """The atoms are passed in turn, as a root search would stumble on their jumps."""
        atoms = sorted((part._mean(), weight) for weight, part in self._parts if part._atom is not None)
        if not atoms:
            return super()._quantile(p, guess)
        spread, passed = [each for each in self._parts if each[1]._atom is None], mp.zero
        for y, weight in atoms:
            before = passed + mp.fsum(share * part._known_tail(y, False) for share, part in spread)
            if spread and p <= before:
                break
            if p <= before + weight or (not spread and y == atoms[-1][0]):
                return y
            passed += weight
        rest = spread[0][1] if len(spread) == 1 else Mixed(spread)
        return rest._quantile(min((p - passed) / mp.fsum(share for share, _ in spread), 1), guess)

    def _moment(self, r: Real) -> Real:
        return self._sum(lambda part: part._moment(r))

    def _distance(self, power: Real, centre: Real, cells: Sequence[Cell]) -> Real:
        return self._sum(lambda part: part._distance(power, centre, cells))

    def _mean(self) -> Real:
        return self._sum(lambda part: part._mean())

    def _variance(self) -> Real:
        if (within := self._sum(lambda part: part.variance())) == mp.inf or mp.isinf(mean := self.mean()):
            return mp.inf
        return within + self._sum(lambda part: (part.mean() - mean) ** 2)


def of_risks(
    first: list[tuple[float, Risk]], second: list[tuple[float, Risk]], measure: str, digits: int, lean: int
) -> Distribution:
    """The posterior when each group's prior has these components, each with its log weight."""
    if len(first) == len(second) == 1:
        return Independent(first[0][1], second[0][1], measure, digits, lean)
    with working(digits):
        groups = (
            [(mp.exp(log) * marginal(risk, digits), risk) for log, risk in each] for each in (first, second)
        )
        return Mixed(
            [
                (v * w, _independent(one, two, measure, digits, lean))
                for (v, one), (w, two) in product(*groups)
            ]
        )


def marginal(risk: Risk, digits: int) -> Real:
    """The prior mean of θ^events·(1 − θ)^non_events. A shape of 0 is taken as one that is nearly so."""
    prior = replace(risk, events=0, non_events=0, alpha=risk.alpha or 1e-200, beta=risk.beta or 1e-200)
    with working(digits + risk.digits_lost + 3):
        return Group(prior, digits + 3, 1).moment(mp.mpf(risk.events), mp.mpf(risk.non_events))


def of_normals(parts: list[tuple[float, Any]], data: Any, measure: str, digits: int) -> Distribution:
    """The posterior under single normal priors, each with its log weight."""
    with working(digits):
        own = [shared(prior, data, measure, digits, 1) for _, prior in parts]
        # At any one point, the likelihood is the same for all.
        weights = [mp.exp(log) / over_marginal(prior, data, own[0], 0) for log, prior in parts]
        return Mixed(list(zip(weights, own, strict=True)))


def over_marginal(prior: Any, data: Any, like: Distribution, x: Real) -> Real:
    """The likelihood of x over a normal prior's marginal one: the posterior density over the prior's."""
    measure = like.measure if like._link == LINKS[prior.on] else prior.on
    posterior = shared(prior, data, measure, like.digits, 1).of_prior_effect()
    with posterior._working():
        return posterior._density(mp.mpf(x)) / mp.npdf(x, prior.mean, prior.sd)


@lru_cache(16)
def shared(prior: Any, data: Any, measure: str, digits: int, lean: int) -> Any:
    """A prior's posterior, with all that has been computed of it: many attaining priors are built on one."""
    posterior = prior.exact(data, measure, digits, lean)
    has_one_limit = isinstance(posterior, Independent) and all(each.end is None for each in posterior._groups)
    return shared(prior, data, measure, digits, 1) if has_one_limit and lean < 0 else posterior


_independent = lru_cache(16)(Independent)
