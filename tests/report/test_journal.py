import pytest
from scipy.optimize import brentq
from scipy.stats import beta

import oddsbox as ob

TABLE = ob.Table.from_totals(27, 295, 52, 307)
PRIORS = {"uniform": ob.Beta(1, 1), "Jeffreys": ob.Beta(0.5, 0.5)}
CLAIMS = ["rr < 1", "RR<0.8", "rd < -0.02", "rd > 0"]


def below(shape, counts, edge):
    """P(first risk < edge(second risk)) under Beta(shape, shape) priors."""
    a, b, c, d = (count + shape for count in counts)
    return beta(c, d).expect(lambda p: beta.cdf(edge(p), a, b), epsabs=1e-11)


def test_the_numbers_and_their_directions():
    frame = ob.journal_table(TABLE, PRIORS, CLAIMS, rounded=False)
    assert frame.index.tolist() == ["uniform", "Jeffreys", "all priors together"]
    for column, edge in ("P(RR < 0.8)", lambda p: 0.8 * p), ("P(RD < -0.02)", lambda p: p - 0.02):
        both = [below(shape, TABLE.counts, edge) for shape in (1, 0.5)]
        assert frame[f"{column}_lower"].tolist() == pytest.approx([*both, min(both)], abs=1e-8)
        assert frame[f"{column}_upper"].tolist() == pytest.approx([*both, max(both)], abs=1e-8)
    assert frame["P(RD > 0)_lower"].iloc[0] == pytest.approx(
        1 - below(1, TABLE.counts, lambda p: p), abs=1e-8
    )


def test_the_nnt_runs_through_infinity_where_the_interval_spans_no_effect():
    counts = 49, 566, 67, 557
    low, middle, high = (
        brentq(lambda x, p=p: below(1, counts, lambda risk: risk + x) - p, -0.1, 0.1, xtol=1e-7)
        for p in (0.025, 0.5, 0.975)
    )
    row = ob.journal_table(ob.Table(*counts), ob.Beta(1, 1), "or < 1").iloc[0]
    assert row["NNT (95% interval)"] == f"{-1 / middle:.0f} ({-1 / low:.0f} to ∞ to −{1 / high:.0f})"
    assert (
        row["RD, % points (95% interval)"] == f"−{-100 * middle:.1f} (−{-100 * low:.1f} to {100 * high:.2f})"
    )


def test_an_envelope_never_leaves_out_a_set():
    frame = ob.journal_table([[0, 5], [0, 5]], PRIORS | {"normal": ob.Normal(0, 1)}, "rd > 0.1")
    assert (frame["P(RD > 0.1)"] == "n/a").tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    ("claims", "message"),
    [
        ([], "at least one"),
        ("rr = 1", "give < or >"),
        ("hr < 1", "Unknown measure"),
        ("rr < -1", "possible risk"),
    ],
)
def test_bad_claims(claims, message):
    with pytest.raises(ValueError, match=message):
        ob.journal_table(TABLE, PRIORS, claims)


def test_equal_groups_have_no_difference():
    row = ob.journal_table([[5, 5], [5, 5]], ob.Beta(1, 1)).iloc[0]
    assert [cell.split()[0] for cell in row.iloc[1:]] == ["0", "∞", "0.500"]
