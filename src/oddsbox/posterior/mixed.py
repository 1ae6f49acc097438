"""Posteriors that are mixtures of others, and the point masses that may be among their components."""

from collections.abc import Callable

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows, distinct_rows
from .base import FAR, Parts, Posterior
from .integrands import Integrand
from .links import Link
from .scales import PLAIN, RATIO, Scale, normalised

# A component's answers (…, point), given the posterior, its rows, and their places among those asked for.
Ask = Callable[[Posterior, Rows, Rows], Floats]


def mixed(parts: Parts, log_weights: Floats, which: Rows | None = None) -> Parts:
    """Mixtures with these unscaled weights (component, member).

    The posteriors are laid out in the same way, unless `which` gives each component's place among them.
    """
    which = np.arange(log_weights.size) if which is None else which
    has_several_limits = sum(len(rows) for rows, _ in parts) > which.max(initial=-1) + 1
    members, weights = np.arange(log_weights.shape[1]), normalised(log_weights)
    return [(members, Mixed(parts, weights, which, lean)) for lean in (1, -1)[: 1 + has_several_limits]]


class Mixed(Posterior):
    """Of a component's several limits, `lean` = 1 takes the first in `parts` and −1 the last."""

    is_mixed = True

    def __init__(self, parts: Parts, log_weights: Floats, which: Rows, lean: int) -> None:
        self.link, self.lean = parts[0][1].link, lean
        self.log_weights, self.weights = log_weights, np.exp(log_weights)
        self._posteriors = [posterior for _, posterior in parts]
        places = np.empty((2, log_weights.size), np.intp)
        for number, (members, _) in list(enumerate(parts))[::-lean]:
            places[0, members], places[1, members] = number, np.arange(len(members))
        self._part, self._place = places[:, which].reshape(2, *log_weights.shape)

    def mean(self, rows: Rows) -> Floats:
        mean = PLAIN.mix(self._places(PLAIN, rows), self.log_weights[:, rows])
        return np.where(np.isnan(mean), self.lean * np.inf, mean)  # limits at both ends can balance any way

    def variance(self, rows: Rows) -> Floats:
        return np.exp(self._log_variance(PLAIN, rows))

    def log_moment(self, rows: Rows, order: float) -> Floats:
        return order * Scale(order).mix(self._places(Scale(order), rows), self.log_weights[:, rows])

    def log_ratio_variance(self, rows: Rows) -> Floats:
        return self._log_variance(RATIO, rows)

    def shortfall(self, rows: Rows, order: float) -> Floats:
        return np.asarray(self._each(rows, lambda part, own, _: part.shortfall(own, order)).max(axis=0))

    def density(self, rows: Rows, x: Floats) -> Floats:
        densities = self._each(rows, lambda part, own, at: part.density(own, x[at]), x)
        return np.asarray(np.exp(np.log(densities) + self.log_weights[:, rows]).sum(axis=0))

    def survival(self, rows: Rows, x: Floats) -> tuple[Floats, Floats]:
        above, density = self._summed(
            rows, lambda part, own, at: np.array(part.survival(own, x[at])), x, 1e-17
        )
        return above, density

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        below, above, density = self._summed(
            rows, lambda part, own, at: np.array(part.tails(own, x[at], True)), x
        )
        return np.where(upper, above, below), density

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        starts, spreads = self._each(rows, lambda part, own, at: np.array(part.guess(own, score[at])), score)
        heaviest = starts[self.weights[:, rows].argmax(axis=0), np.arange(len(rows))]
        weights = self.weights[:, rows] * (near := np.abs(starts) < 1e20)
        weights, starts = weights / weights.sum(axis=0), np.where(near, starts, 0)
        start = (weights * starts).sum(axis=0)
        spread = np.sqrt((weights * (spreads**2 + (starts - start) ** 2)).sum(axis=0))
        return np.where(np.isnan(start), heaviest, start), np.nan_to_num(spread)

    def quantile(self, rows: Rows, p: Floats) -> Floats:
        return quantile_among(self, rows, p, self.atoms(rows))

    def atoms(self, rows: Rows) -> Floats:
        """The effects (component, row) of components that are one point, and NaN for the others."""
        starts, spreads = self._each(rows, lambda part, own, _: np.array(part.guess(own, np.zeros(len(own)))))
        return np.where((spreads == 0) & (self.weights[:, rows] > 0), starts, np.nan)

    def expect(self, rows: Rows, integrand: Integrand) -> Floats:
        given = np.arange(len(rows)) * (0.0 if integrand.is_common else 1.0)
        return self._summed(rows, lambda part, own, at: part.expect(own, integrand.taken(at)), given)

    def _places(self, scale: Scale, rows: Rows) -> Floats:
        return self._each(rows, lambda part, own, _: scale.place(part, own))

    def _log_variance(self, scale: Scale, rows: Rows) -> Floats:
        within = self._each(rows, lambda part, own, _: scale.log_variance(part, own))
        return scale.mixed_variance(self._places(scale, rows), within, self.log_weights[:, rows])

    def _summed(self, rows: Rows, ask: Ask, given: Floats, least: float = 0.0) -> Floats:
        weights = self.weights[:, rows]
        return np.asarray((self._each(rows, ask, given, weights > least) * weights).sum(axis=-2))

    def _each(self, rows: Rows, ask: Ask, given: Floats | None = None, needed: Mask | None = None) -> Floats:
        """The answers (…, component, point), which are 0 for a component with no weight.

        Mixtures have many components in common, and each is asked once for each value that is `given`.
        """
        needed = self.log_weights[:, rows] > -np.inf if needed is None else needed
        answers, given = None, np.zeros(len(rows)) if given is None else given
        for number, posterior in enumerate(self._posteriors):
            component, at = (needed & (self._part[:, rows] == number)).nonzero()
            if len(at):
                own = self._place[component, rows[at]]
                first, same = distinct_rows(np.column_stack([own, given[at]]))
                found = ask(posterior, own[first], at[first])
                answers = np.zeros(found.shape[:-1] + needed.shape) if answers is None else answers
                answers[..., component, at] = found[..., same]
        return np.zeros(needed.shape) if answers is None else answers


class Atoms(Posterior):
    """Point masses at effects x, which come from `logits` (2, row) if the risks are known."""

    def __init__(self, link: Link, x: Floats, logits: Floats | None = None) -> None:
        self.link, self.x, self.logits = link, x, np.full((2, len(x)), np.nan) if logits is None else logits

    def mean(self, rows: Rows) -> Floats:
        return np.where(np.abs(self.x) < FAR, self.x, np.copysign(np.inf, self.x))[rows]

    def variance(self, rows: Rows) -> Floats:
        return np.zeros(len(rows))

    def log_moment(self, rows: Rows, order: float) -> Floats:
        return order * self.x[rows]

    def log_ratio_variance(self, rows: Rows) -> Floats:
        return np.full(len(rows), -np.inf)

    def density(self, rows: Rows, x: Floats) -> Floats:
        return np.where(np.abs(x - self.x[rows]) <= 1e-12 * np.maximum(np.abs(x), 1e-3), np.inf, 0)

    def small_tail(self, rows: Rows, x: Floats, upper: Mask) -> tuple[Floats, Floats]:
        return 1.0 * ((self.x[rows] > x) == upper), np.zeros(len(rows))

    def guess(self, rows: Rows, score: Floats) -> tuple[Floats, Floats]:
        return self.x[rows], np.zeros(len(rows))

    def expect(self, rows: Rows, integrand: Integrand) -> Floats:
        return integrand.at_points(self.logits[:, rows], self.x[rows])


def quantile_among(posterior: Posterior, rows: Rows, p: Floats, atoms: Floats) -> Floats:
    """Quantiles, given any atoms (atom, row): at their jumps a root search would be slow and rough."""
    quantile, (atom, at) = np.full(len(rows), np.nan), (~np.isnan(atoms)).nonzero()
    if len(at):
        x = atoms[atom, at]
        sides = np.clip(np.nextafter(x, [[-np.inf], [np.inf]]), -FAR / 2, FAR / 2)
        before, after = posterior.tails(np.tile(rows[at], 2), sides.ravel(), True)[0].reshape(2, -1)
        hit = ((before < p[at]) | (x <= -FAR)) & ((p[at] <= after) | (x >= FAR))
        quantile[at[hit]] = x[hit]
    if (rest := np.isnan(quantile)).any():
        quantile[rest] = Posterior.quantile(posterior, rows[rest], p[rest])
    return at_ends(quantile, posterior.link)


def at_ends(x: Floats, link: Link) -> Floats:
    """Roots that a search left against an end of its bracket, moved to that end of the support."""
    return np.where(np.abs(x) < min(link.span, FAR) * (1 - 3e-16), x, np.copysign(link.span, x))
