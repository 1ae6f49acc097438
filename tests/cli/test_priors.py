import math
from pathlib import Path

import pytest

import oddsbox as ob
from oddsbox.cli import findings

HISTORY = ob.Beta.from_history(45, 300, (0, 1))
UNIFORM = ob.Beta(1, 1)
COV = [[2, 1, 0], [1, 2, 0], [0, 0, 3]]

SETS = {
    "": ob.Dirichlet(2),
    "--s 1:4 --t 0:0.5,0.1,0.1:1,0:1": ob.Dirichlet((1, 4), [(0, 0.5), 0.1, (0.1, 1), (0, 1)]),
    "--prior Kumaraswamy --alpha .5:2 --beta 1e0": ob.Kumaraswamy((0.5, 2), 1),
    "--prior dirichlet --prior 'beta alpha=1 beta=1'": ob.AnyOf([ob.Dirichlet(2), UNIFORM]),
    "--prior beta --alpha 3 --beta 1:2": ob.Beta(3, (1, 2)),
    "--prior beta --mean 0:1 --strength 2": ob.Beta.from_mean((0, 1), 2),
    "--prior history --history 45/300 --weight 0:1 --history-group first": ob.Arms(HISTORY, UNIFORM),
    "--prior history --history 45/300 --weight 0:1 --history-group second": ob.Arms(UNIFORM, HISTORY),
    "--prior arms --first 'kumaraswamy alpha=1:2 beta=3' --second history,history=45/300,weight=0:1": ob.Arms(
        ob.Kumaraswamy((1, 2), 3), HISTORY
    ),
    "--prior 'beta alpha=3' --beta 1:2": ob.Beta(3, (1, 2)),
    "--prior Beta.from_mean --mean 0:1 --strength 2": ob.Beta.from_mean((0, 1), 2),
    "--prior normal --mean -0.5:0.8 --sd 1": ob.Normal((-0.5, 0.8), 1),
    "--prior normal --mean -2:-1 --sd 1:2": ob.Normal((-2, -1), (1, 2)),
    "--prior normal --median 1 --beyond 2 --probability 0.025": ob.Normal.from_odds_ratio(1, 2, 0.025),
    "--prior neutral --strength weak": ob.Normal(0, 5),
    "--prior optimistic --strength strong --design 0.7": ob.Normal.named("optimistic", "strong", 0.7),
    "--prior pessimistic --strength weak --design 0.7": ob.Normal.named("pessimistic", "weak", 0.7),
    "--prior spanning --design 0.5": ob.Normal((-math.log(2), math.log(2)), (0.205, 5)),
    "--prior log-linear --mean -1,0,-1:1 --cov 2,1,0,1,2,0,0,0,3": ob.LogLinear([-1, 0, (-1, 1)], COV),
    "--prior loglinear --mean 0,0,0 --cov 1,2,3": ob.LogLinear([0, 0, 0], [[1, 0, 0], [0, 2, 0], [0, 0, 3]]),
    "--prior near-ignorance --tilt 1": ob.NearIgnorance(1),
    "--prior near-ignorance --tilt -1:2": ob.NearIgnorance((-1, 2)),
}


@pytest.mark.parametrize("options", SETS)
def test_every_set_can_be_typed(oddsbox, monkeypatch, options):
    stated = []
    monkeypatch.setattr(findings, "answer", lambda result, *_: stated.append(result.priors))
    assert oddsbox(f"analyze 3/10 4/10 {options}").status == 0
    assert stated == [SETS[options]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--alpha 1", "dirichlet family does not use --alpha"),
        ("--prior kumaraswamy --alpha 1 --beta 1 --s 2", "does not use --s"),
        ("--prior beta --alpha 1 --beta 1 --mean 0.5", "--alpha and --beta, or --mean and --strength"),
        ("--prior neutral --strength weak --design 0.7", "does not use --design"),
        ("--prior beta --mean 0.5", "needs --strength"),
        ("--prior gamma", "one of dirichlet, kumaraswamy"),
        ("--s 2:0.5", "--s is a reversed interval: 2:0.5. Give the low end first: 0.5:2"),
        ("--s 0", "--s must be positive"),
        ("--s 0.5-2", "--s must be a number or a low:high range"),
        ("--s nan", "--s must be a number"),
        ("--s 0,5", "--s must be a number"),
        ("--prior 'beta alpha=1 beta=1' --beta 2", "given --beta twice"),
        ("--t 0.5,0.5", "--t must be four"),
        ("--prior history --history 45/300 --weight 0:1", "--history-group second"),
        ("--prior arms --first dirichlet --second dirichlet", "first must be a set for one group"),
        ("--prior arms --first 'beta 1 1' --second dirichlet", "first must be a set"),
        (
            "--prior arms --first 'beta alpha=1 beta=1' --second 'beta s=1'",
            "--second: The beta family does not use s ",
        ),
        ("--prior arms --first 'beta alpha=0 beta=1' --second beta", "--first: alpha must be positive"),
        ("--prior neutral --strength 2", "--strength must be one of weak"),
        ("--prior log-linear --mean 0,0,0 --cov 1,2", "--cov must be a 3×3"),
        ("--prior log-linear --mean 0,0,0 --cov 1,-1,1", "positive definite"),
    ],
)
def test_refusals(oddsbox, options, message):
    assert message in oddsbox(f"analyze 3/10 4/10 {options}").refusal()


def test_the_families_are_listed_with_their_keys(oddsbox):
    assert "kumaraswamy alpha= beta=\n    Priors for a risk" in oddsbox("priors").out


def test_the_manuals_sets_can_be_typed(oddsbox, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")
    lines = page.partition("```text\n")[2].partition("```")[0].splitlines()
    monkeypatch.setattr(findings, "answer", lambda *_: True)
    assert lines and [oddsbox(f"analyze 27/295 52/307 {line}").err for line in lines] == [""] * len(lines)
