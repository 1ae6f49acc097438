import math
import pickle

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import oddsbox as ob
from oddsbox.priors.grammar import from_spec

EYE = np.eye(3)
SETS = [
    ob.Kumaraswamy((0.5, 2), 3),
    ob.Beta.from_mean((0, 1), (1, 4)),
    ob.Arms(ob.Beta(1, [1, 2]), ob.Beta.from_history(45, 300, (0, 1))),
    ob.Dirichlet(2),
    ob.Dirichlet((1, 3), [0.1, (0, 0.8), (0, 0.8), (0.1, 0.3)]),
    ob.Normal((-1, 1), 0.5),
    ob.LogLinear([0, 0, (-1, 1)], EYE),
    ob.NearIgnorance(1),
    ob.NearIgnorance((0.5, 0.5)),
]


@pytest.mark.parametrize("priors", SETS, ids=str)
def test_a_set_survives_being_written_down(priors):
    assert from_spec(priors.spec()) == pickle.loads(pickle.dumps(priors)) == priors
    assert eval(repr(priors), {name: getattr(ob, name) for name in ob.__all__}) == priors


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ob.Kumaraswamy((0, 2), 1), r"alpha must be positive.*\(0, 2\)"),
        (lambda: ob.Kumaraswamy(1, 1e7), r"beta must be.*1e\+06"),
        (lambda: ob.Beta(1, (2, 0.5)), "beta is a reversed interval"),
        (lambda: ob.Beta(math.nan, 1), "alpha must be.*nan"),
        (lambda: ob.Beta("1", 1), "alpha must be a number or a"),
        (lambda: ob.Beta((1, 2, 3), 1), "alpha must be a number or a"),
        (lambda: ob.Beta.from_mean((0, 1.5), 2), "mean must be from 0 to 1"),
        (lambda: ob.Beta.from_history(5, 3, 1), "events must not exceed total"),
        (lambda: ob.Beta.from_history(5, 30, (0, 2)), "weight must be from 0 to 1"),
        (lambda: ob.analyze([[1, 2], [3, 4]], ob.Beta.from_history(5, 30, 1)), "one group's prior"),
        (lambda: ob.Arms(ob.Dirichlet(2), ob.Beta(1, 1)), "first must be a set for one group"),
        (lambda: ob.Dirichlet(0), "s must be positive"),
        (lambda: ob.Dirichlet(2, [0.5, 0.5]), "t must be four"),
        (lambda: ob.Dirichlet(2, [0.3] * 4), "sum to 1.2"),
        (lambda: ob.Dirichlet(2, [(0, 0.2)] * 4), "between 0 and 0.8"),
        (lambda: ob.Dirichlet(2, [(0, 1e-16), (0, 1), 0, 0]), "at least 1e-12 wide"),
        (lambda: ob.Dirichlet(10**400), "s must be"),
        (lambda: ob.Normal(0, 0), "sd must be positive"),
        (lambda: ob.Normal.from_odds_ratio(0.7, 0.7, 0.1), "one side of the median"),
        (lambda: ob.Normal.named("optimistic", "weak"), "design must be"),
        (lambda: ob.Normal.named("hopeful", "weak", 0.7), "belief must be one of"),
        (lambda: ob.LogLinear([0, 0, 0], np.ones((3, 3))), "positive definite"),
        (lambda: ob.LogLinear([0, 0, 0], np.triu(EYE + 0.1)), "symmetric"),
        (lambda: ob.LogLinear([0, 0], EYE), "mean must be three"),
        (lambda: ob.NearIgnorance(-1), "tilt must be from 0"),
        (lambda: from_spec({"kind": "Beta", "alpha": 1, "bta": 1}), "does not use bta"),
    ],
)
def test_an_impossible_set_is_refused_by_name(make, words):
    with pytest.raises((ValueError, TypeError), match=words):
        make()


def test_the_vertices_of_a_cut_box():
    assert ob.Dirichlet(2).vertices()[:, 1:].tolist() == np.eye(4).tolist()
    # Capping every share at ½ leaves an octahedron, and capping at 0.7 cuts four corners into triangles.
    assert (
        sorted(map(sorted, ob.Dirichlet(2, [(0, 0.5)] * 4).vertices()[:, 1:].tolist()))
        == [[0, 0, 0.5, 0.5]] * 6
    )
    assert len(ob.Dirichlet((1, 2), [(0, 0.7)] * 4).vertices()) == 2 * 12


def test_a_share_that_the_others_force_to_zero_is_exactly_zero():
    priors = ob.Dirichlet(2, [(0, 1), (0.1, 1), (0.2, 1), (0.7, 1)])
    assert ob.analyze(ob.Table(0, 5, 5, 5), priors).quantile(0.5).upper == 0


def test_holding_one_share_scales_the_others():
    assert ob.Dirichlet((1, 3)).centred(t00=0.7) == approx([2, 0.7, 0.1, 0.1, 0.1])


def test_history_is_added_to_the_controls():
    borrowed = ob.analyze(
        ob.Table(12, 48, 20, 40), ob.Arms(ob.Beta(1, 1), ob.Beta.from_history(45, 300, 0.2)), "rd"
    )
    assert borrowed.mean().lower == approx(13 / 62 - 30 / 122)


def test_normal_priors_in_clinical_terms():
    prior = ob.Normal.from_odds_ratio(0.8, beyond=1.25, probability=0.1)
    odds = stats.lognorm(prior.sd, scale=math.exp(prior.mean))
    assert (odds.median(), odds.sf(1.25)) == approx((0.8, 0.1))


@pytest.mark.parametrize(("strength", "past_null"), [("weak", 0.3), ("moderate", 0.15), ("strong", 0.05)])
def test_the_named_priors_and_their_span(strength, past_null):
    hopeful, doubtful = (ob.Normal.named(belief, strength, 0.66) for belief in ("optimistic", "pessimistic"))
    assert (hopeful.mean, doubtful.mean) == approx((math.log(0.66), -math.log(0.66)))
    assert stats.norm(hopeful.mean, hopeful.sd).sf(0) == approx(past_null)
    assert stats.norm(doubtful.mean, doubtful.sd).cdf(0) == approx(past_null)
    assert ob.Normal.spanning(0.66).mean == approx((hopeful.mean, doubtful.mean))
    assert ob.Normal.spanning(0.66).sd == (0.205, 5)


def test_the_maps_between_cells_and_log_linear_parameters():
    one, two, three = theta = [0.3, -1.1, 0.6]
    cells = np.exp([0, two - three, one - three, one + two])
    assert ob.LogLinear.to_cells(theta) == approx(cells / cells.sum())
    assert ob.LogLinear.from_cells(cells) == approx(theta)
