"""What must hold for every table and set."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import oddsbox as ob

counts = st.one_of(st.integers(0, 6), st.integers(0, 300), st.integers(0, 10**7))
tables = st.tuples(counts, counts, counts, counts)
shapes = st.floats(-1.5, 1.5).map(lambda power: 10**power)
spans = st.tuples(shapes, shapes).map(sorted)
group_sets = st.one_of(
    st.builds(ob.Beta, spans, spans),
    st.builds(ob.Kumaraswamy, spans, spans),
    st.builds(ob.Beta.from_mean, st.just((0, 1)), shapes),
)
sets = st.one_of(group_sets, st.builds(ob.Dirichlet, shapes))
differences = st.sampled_from(["log_or", "log_rr", "rd"])
probabilities = st.floats(0.002, 0.998)


def analyze(cells, priors, measure="log_or"):
    return ob.analyze(ob.Table(*cells), priors, measure)


def assert_mirrored(one, other):
    assert (one.lower, one.upper) == approx((-other.upper, -other.lower), rel=1e-7, abs=1e-10)


@given(tables, sets, differences, probabilities)
def test_swapping_the_groups_mirrors_the_answer(cells, priors, measure, p):
    one, other = analyze(cells, priors, measure), analyze(cells[2:] + cells[:2], priors, measure)
    assert_mirrored(one.mean(), other.mean())
    assert_mirrored(one.quantile(p), other.quantile(1 - p))


@given(tables, spans, spans, st.booleans(), st.sampled_from(["log_or", "rd"]), probabilities)
def test_swapping_the_outcomes_mirrors_the_answer(cells, first, second, is_beta, measure, p):
    a, b, c, d = cells
    priors, mirrored = (
        (ob.Beta(first, second), ob.Beta(second, first)) if is_beta else [ob.Dirichlet(first)] * 2
    )
    one, other = analyze(cells, priors, measure), analyze((b, a, d, c), mirrored, measure)
    assert_mirrored(one.quantile(p), other.quantile(1 - p))


@settings(max_examples=12)
@given(tables, spans, st.booleans(), differences)
def test_a_larger_set_never_narrows_a_bound(cells, span, is_beta, measure):
    def sized(ends):
        return analyze(cells, ob.Beta(ends, 1.5) if is_beta else ob.Dirichlet(ends), measure)

    small, large = sized(span), sized((span[0] / 2, span[1] * 2))
    for ask in (ob.Analysis.mean, ob.Analysis.variance, ob.Analysis.interval):
        inner, outer = ask(small), ask(large)
        assert outer.lower < inner.lower or outer.lower == approx(inner.lower, rel=1e-8)
        assert outer.upper > inner.upper or outer.upper == approx(inner.upper, rel=1e-8)


@given(tables, sets, st.sampled_from(["or", "rr", "rd"]))
def test_every_interior_prior_lies_inside_the_bounds(cells, priors, measure):
    result = analyze(cells, priors, measure)
    rows = result.sweep(interior=24).query("kind == 'interior'")
    beyond_null = result.probability(result.measure.null)
    for name, bounds in [
        ("mean", result.mean()),
        ("median", result.quantile(0.5)),
        ("interval_lower", result.interval()),
        ("interval_upper", result.interval()),
        ("p_greater", beyond_null),
    ]:
        values = rows[name].to_numpy(float)
        assert np.clip(values, bounds.lower, bounds.upper) == approx(values, rel=1e-8, abs=1e-9)


@given(tables, shapes, shapes, differences)
def test_cdfs_do_not_decrease_and_quantiles_invert_them(cells, alpha, beta, measure):
    box = analyze(cells, ob.Kumaraswamy(alpha, beta), measure).pbox()
    p = np.array([1e-12, 1e-5, 0.02, 0.5, 0.9, 1 - 1e-12])
    x = box.lower_quantile(p)
    # The quantile is one of the two doubles between which the CDF passes p.
    below, above = box.lower_cdf(x - 2 * np.spacing(abs(x))), box.lower_cdf(x + 2 * np.spacing(abs(x)))
    assert (np.diff(above) >= 0).all()
    assert (below <= p * (1 + 1e-8)).all()
    assert (above >= p * (1 - 1e-8)).all()


@given(tables, shapes, st.booleans(), differences, probabilities)
def test_kumaraswamy_with_a_unit_shape_is_beta(cells, shape, first, measure, p):
    want = analyze(cells, ob.Beta(*[1, shape][:: 1 if first else -1]), measure)
    # A shape a hair from 1 takes the quadrature route, where exactly 1 takes the closed forms.
    for unit in (1, 1 + 1e-12):
        got = analyze(cells, ob.Kumaraswamy(*[unit, shape][:: 1 if first else -1]), measure)
        spread = want.variance().lower ** 0.5
        assert got.variance().lower == approx(spread**2, rel=1e-8, abs=0)
        assert got.mean().lower == approx(want.mean().lower, abs=1e-8 * spread)
        assert got.quantile(p).lower == approx(want.quantile(p).lower, abs=1e-8 * spread)


@given(st.tuples(*[st.integers(0, 150)] * 4))
def test_the_upper_probability_of_no_benefit_is_fishers_p(cells):
    p = stats.fisher_exact(np.reshape(cells, (2, 2)), alternative="greater").pvalue
    assert analyze(cells, ob.Beta.from_mean((0, 1), 1), "or").cdf(1).upper == approx(p, rel=1e-7, abs=0)
