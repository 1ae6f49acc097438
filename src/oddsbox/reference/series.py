"""Andrade's series for the Kumaraswamy-binomial model. docs/reference-route.md derives them.

Each function returns `digits` significant digits, or raises ConvergenceError if that would take
more than `max_terms` terms.
"""

from collections.abc import Callable, Iterator
from itertools import count, islice

from mpmath import mp

from oddsbox.errors import ConvergenceError

from .precision import Real, tolerance, working
from .risk import Risk


def series_integral(
    risk: Risk, r: float = 0, s: float = 0, digits: int = 15, max_terms: int = 20_000
) -> Real:
    """The integral of θ^r (1 − θ)^s · likelihood · prior, by Andrade's series (1).

    With r = s = 0 it is the normalising constant. The likelihood has no binomial coefficient.
    """
    _require_kumaraswamy(risk, r)
    if risk.non_events + s <= max(-1, -risk.beta):
        raise ValueError("the series needs non_events + s above both -1 and -beta")

    def terms() -> list[Real]:
        return [risk.beta * (risk.alpha * term) for term in _mixture(risk, r, s, digits + 1, max_terms)]

    return _sum(terms, digits + risk.digits_lost)


def finite_integral(risk: Risk, r: float = 0, s: float = 0, digits: int = 15, max_terms: int = 2000) -> Real:
    """The same integral by the finite form, for which `non_events + s` must be a whole number."""
    _require_kumaraswamy(risk, r)
    power = mp.fadd(risk.non_events, s, exact=True)
    if power < 0 or not mp.isint(power):
        raise ValueError("the finite form needs non_events + s to be a whole number, 0 or more")
    if power >= max_terms:
        raise _too_slow(max_terms)

    def terms() -> list[Real]:
        shapes = [(risk.rates[0] + r + j) / risk.alpha for j in range(int(power) + 1)]
        return [
            (-1) ** j * mp.binomial(power, j) * risk.beta * mp.beta(shape, risk.beta)
            for j, shape in enumerate(shapes)
        ]

    return _sum(terms, digits + risk.digits_lost)


def series_cdf(first: Risk, second: Risk, x: Real, digits: int = 15, max_terms: int = 500_000) -> Real:
    """P(OR ≤ x), by the corrected form of Andrade's Theorem 1."""
    if not (0 < x < mp.inf and all(first.rates + second.rates)):
        raise ValueError("the series needs a finite positive x, and posterior shapes above 0")
    budget = iter(range(max_terms))
    places = digits + 3
    while True:
        with working(places + first.digits_lost + second.digits_lost):
            if x <= 1:
                value = _lower_tail(first, second, mp.mpf(x), places, budget, max_terms)
            else:
                value = 1 - _lower_tail(second, first, 1 / mp.mpf(x), places, budget, max_terms)
            # The sums are cut at an absolute error, so a small probability needs more places.
            if value >= tolerance(places - digits):
                return value
            places = digits + 1 - int(mp.log10(max(value, tolerance(places))))


def _mixture(risk: Risk, r: float, s: float, digits: int, max_terms: int) -> list[Real]:
    """The terms (1 − β)ₕ / h! · B(a + r + α(h + 1), b + s + 1), until the rest is negligible."""
    alpha, beta = mp.mpf(risk.alpha), mp.mpf(risk.beta)
    left, right = risk.rates[0] + r, mp.mpf(risk.non_events) + s + 1
    if beta > max_terms:
        raise _too_slow(max_terms)
    terms, total, coefficient = [], mp.zero, mp.gamma(right)
    for h in range(max_terms):
        shape = left + alpha * h
        terms.append(coefficient * mp.exp(mp.loggamma(shape) - mp.loggamma(shape + right)))
        total += terms[-1]
        coefficient *= (h + 1 - beta) / (h + 1)
        # Past h = β the terms fall at least as fast as a power, which bounds their sum.
        rest = abs(terms[-1]) * (2 + (shape + right) / alpha + h) / (beta + right - 1)
        if not coefficient or (h >= beta and rest <= tolerance(digits) * abs(total)):
            return terms
    raise _too_slow(max_terms)


def _components(risk: Risk, places: int, max_terms: int) -> list[tuple[Real, Real, Real]]:
    """The posterior as a signed mixture of Beta distributions: a weight and two shapes for each."""
    left, right = risk.rates
    if risk.family == "beta":
        return [(mp.one, left, right)]
    terms = _mixture(risk, 0, 0, places + 1, max_terms)
    total = mp.fsum(terms)
    if mp.fsum(terms, absolute=True) > 1e6 * abs(total):
        raise ConvergenceError("the series for the CDF cancels too much at this beta: use quadrature")
    right = mp.mpf(risk.non_events) + 1
    return [(term / total, left + mp.mpf(risk.alpha) * h, right) for h, term in enumerate(terms)]


def _lower_tail(
    first: Risk, second: Risk, x: Real, places: int, budget: Iterator[int], max_terms: int
) -> Real:
    """P(OR ≤ x) for x ≤ 1, to `places` decimal places."""
    firsts, seconds = (_components(risk, places, max_terms // 100 + 1) for risk in (first, second))
    allowed = tolerance(places) / (len(firsts) * len(seconds))
    total = mp.zero
    for weight, a, b in firsts:
        for other, c, d in seconds:
            if abs(weight * other) > allowed:
                tail = _beta_tail(a, b, c, d, x, allowed / abs(weight * other), budget)
                if tail is None:
                    raise _too_slow(max_terms)
                total += weight * other * tail
    return total


def _beta_tail(
    a: Real, b: Real, c: Real, d: Real, x: Real, allowed: Real, budget: Iterator[int]
) -> Real | None:
    """P(OR ≤ x) for x ≤ 1 and risks Beta(a, b) and Beta(c, d); None if the budget runs out."""
    # Term v is weight · I_x(a, v + 1). The weights add up to P(OR ≤ 1), and I_x grows by `gain`.
    weight = mp.beta(a + c, b + d) / (a * mp.beta(a, b) * mp.beta(c, d))
    gain = incomplete = x**a
    total, rest, row, column, whole = mp.zero, 1 - x, a + b, a + c, a + b + c + d
    for v in count(step=8):
        if len(list(islice(budget, 8))) < 8:
            break
        for k in range(v, v + 8):
            total += weight * incomplete
            shape = a + k
            ratio = (row + k) * (column + k) / ((whole + k) * (shape + 1))
            weight *= ratio
            gain *= rest * shape / (k + 1)
            incomplete += gain
        # The weights fall geometrically at first, and in the end like v^(−d−1).
        if ratio < 1 and weight * (1 / (1 - ratio) + (whole + v) / d) <= allowed:
            return total
    return None


def _sum(terms: Callable[[], list[Real]], digits: int) -> Real:
    """Add terms of both signs, raising the precision until `digits` survive their cancellation."""
    extra = 0
    while extra < 5000:
        with working(digits + extra):
            values = terms()
            total = mp.fsum(values)
            if mp.fsum(values, absolute=True) * tolerance(extra + 10) < total:
                return total
        extra = 2 * extra + 30
    raise ConvergenceError("the series cancels too much: use quadrature")


def _require_kumaraswamy(risk: Risk, r: float) -> None:
    if risk.family != "kumaraswamy":
        raise ValueError("this series is for Kumaraswamy priors; a Beta prior has a closed form")
    if mp.fsum([risk.events, risk.alpha, r]) <= 0:
        raise ValueError("the integral is infinite unless events + alpha + r is positive")


def _too_slow(max_terms: int) -> ConvergenceError:
    return ConvergenceError(f"the series needs more than {max_terms} terms: allow more, or use quadrature")
