import io
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import beta, fisher_exact

import oddsbox as ob
from oddsbox.priors.grammar import from_spec

MAMMOGRAPHY = "analyze 54/122 14/65 --prior kumaraswamy --alpha 0.5:2 --beta 0.5:2"
LABELS = ["<b>A&B</b>", "$5% v $10%", "[red]", "=1+1"]


def ends(found, name):
    return [found["quantities"][name][side] for side in ("lower", "upper")]


def test_json_holds_the_bounds_and_the_priors_that_attain_them(oddsbox):
    found = oddsbox(f"{MAMMOGRAPHY} --format json").json()
    # From mpmath.
    assert ends(found, "mean") == pytest.approx([2.718237488, 3.285238838], abs=1e-9)
    assert ends(found, "interval") == pytest.approx([1.328426689, 6.261090237], abs=1e-9)
    assert (found["verdict"], found["tipping_point"]) == ("greater", None)
    prior = from_spec(found["quantities"]["mean"]["upper_prior"])
    assert ob.analyze([[54, 68], [14, 51]], prior).mean().upper == pytest.approx(3.285238838, abs=1e-9)


def test_fishers_test_is_a_bound(oddsbox):
    found = oddsbox("analyze 9/12 4/13 --prior beta --mean 0:1 --strength 1 --format json").json()
    p = fisher_exact([[9, 3], [4, 9]], alternative="greater").pvalue
    assert ends(found, "p_greater")[0] == pytest.approx(1 - p, abs=1e-9)


def test_an_infinite_bound_is_a_string_with_a_note(oddsbox):
    found = oddsbox("analyze 9/9 6/10 --format json").json()
    assert ends(found, "mean") == [pytest.approx(9 / (2 - 1) * 4 / (6 - 1)), "inf"]
    assert "cell b" in found["notes"][0]


def test_the_text_gives_the_setting_then_the_verdict_then_the_bounds(oddsbox):
    text = oddsbox("analyze 54/122 14/65 --groups benign malignant --event confirmed").out
    order = ["benign (54/122)", "confirmed", "Dirichlet(s=2)", "odds ratio", "Verdict", "E[OR]", "8.23 "]
    places = list(map(text.index, order))
    assert places == sorted(places)


def test_the_question(oddsbox):
    line = "analyze 49/615 67/624 --measure rd --format json"
    assert oddsbox(line).json()["verdict"] == "inconclusive"
    assert oddsbox(f"{line} --threshold 0.02").json()["verdict"] == "less"
    assert oddsbox(f"{line} --threshold -0.1").json()["verdict"] == "greater"
    assert oddsbox(f"{line} --level 0.5").json()["verdict"] == "less"


def test_the_tipping_point_on_request(oddsbox):
    found = oddsbox(f"{MAMMOGRAPHY} --tipping-point --format json").json()
    assert found["tipping_point"]["value"] == pytest.approx(8.236038, abs=1e-6)
    assert "There is no tipping point" in oddsbox("analyze 5/10 5/10").out


def test_the_tipping_point_of_borrowing(oddsbox):
    line = "analyze 27/295 52/307 --prior history --history 24/300 --history-group second --weight"
    found = oddsbox(f"{line} 0:1 --format json").json()["tipping_point"]
    weight = found["value"]
    treated, control = beta(28, 269), beta(53 + 24 * weight, 256 + 276 * weight)
    assert control.expect(treated.sf) == pytest.approx(0.025, abs=1e-8)
    assert f"a weight of {int(1000 * weight) / 1000:.3f} " in found["text"]
    assert "No weight from 0.1 to 0.2" in oddsbox(f"{line} 0.1:0.2").out
    assert "no weight from 0.9 to 1 for the historical data" in oddsbox(f"{line} 0.9:1").out


def test_csv(oddsbox):
    run = oddsbox("analyze 54/122 14/65 --prior beta --alpha 1 --beta 1 --event =1+1 --format csv")
    row = pd.read_csv(io.StringIO(run.out), index_col="quantity").loc["mean"]
    assert row["lower"] == pytest.approx(55 / 68 * 52 / 14, rel=1e-13)
    assert (row["event"], row["verdict"]) == ("'=1+1", "greater")


@pytest.mark.parametrize("label", LABELS)
def test_labels_stay_text(oddsbox, label):
    assert f"{label} (3/10)" in oddsbox(f"analyze 3/10 4/10 --groups '{label}' other").out


def test_a_label_cannot_steer_the_terminal(oddsbox):
    assert "Event:   \\x1b[2J\n" in oddsbox("analyze 3/10 4/10 --event '\x1b[2J'").out


def test_one_row_a_patient(oddsbox):
    rows = ["a,no"] * 4 + ["a,yes", "z,yes", "z,yes", "z,no", "z,NA", ",yes"]
    Path("patients.csv").write_text("\n".join(["arm,died", *rows]))
    line = "analyze --data patients.csv --group arm --outcome died --event yes --format json --reference"
    run = oddsbox(f"{line} a")
    assert [run.json()["table"][key] for key in [*"abcd", "groups", "left_out"]] == [
        2,
        1,
        1,
        4,
        ["z", "a"],
        2,
    ]
    assert "missing group or outcome: 2" in run.err
    assert [oddsbox(f"{line} z").json()["table"][cell] for cell in "abcd"] == [1, 4, 2, 1]


def test_verify_exits_1_only_on_a_disagreement(oddsbox, monkeypatch):
    line = "analyze 12/30 7/30 --prior beta --alpha 1 --beta 1 --verify"
    run = oddsbox(line)
    assert run.status == 0 and "checks agree" in run.out
    checks = pd.DataFrame(
        [["mean", "lower", "mpmath", 1.0, 1.25, -0.25, False]],
        columns=["quantity", "side", "check", "bound", "reference", "difference", "agrees"],
    )
    monkeypatch.setattr(ob.Analysis, "verify", lambda *_: checks)
    for format, shown in ("text", "-2.5e-01  NO"), ("csv", "DISAGREE"), ("json", '"agrees": false'):
        run = oddsbox(f"{line} --format {format}")
        assert run.status == 1 and shown in run.out + run.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "two groups as events/total"),
        ("54 68 14 51", "got 54 68 14 51"),
        ("-3/10 4/10", "-3 is negative"),
        ("3/10 x/10", "second group must be events/total"),
        ("3/1,200 4/10", "plain digits"),
        ("inf/10 4/10", "first group must be"),
        ("1e999/10 4/10", "infinite"),
        ("11/10 4/10", "is above"),
        ("3/10 4/10 --level 95", "--level must be between 0 and 1, such as 0.95; got 95. For 95%, give 0.95"),
        ("3/10 4/10 --threshold -1", "--threshold must be a possible odds ratio"),
        ("3/10 4/10 --measure hr", "or, log_or, rr"),
        ("3/10 4/10 --groups a a", "--groups"),
        ("3/10 4/10 --group a", "use --groups"),
        ("3/10 4/10 --data x.csv", "do not type them"),
        ("--data x.csv --group arm --outcome died", "needs --reference and --event"),
        ("--data x.csv --group arm --outcome died --event 1 --reference 0", "cannot read x.csv"),
        ("3/10 4/10 --jobs 0", "--jobs"),
        ("3/10 4/10 --out result.csv", "--out is a folder"),
        ("0/10 0/10 --prior normal --mean 0 --sd 1 --measure rr", "empty row or column"),
    ],
)
def test_bad_input(oddsbox, words, message):
    assert message in oddsbox(f"analyze {words}").refusal()


def test_an_unwritable_folder_fails_before_the_work(oddsbox, monkeypatch):
    Path("taken").touch()
    monkeypatch.setattr(ob.Analysis, "verify", lambda *_: pytest.fail("the work began"))
    assert "cannot write" in oddsbox(f"{MAMMOGRAPHY} --verify --out taken/here").refusal()
