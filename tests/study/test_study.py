import re
import shutil
from pathlib import Path

import pytest
from scipy.stats import beta, fisher_exact

import oddsbox as ob
from oddsbox.study.run import prepared

FROZEN, EXAMPLE = Path(__file__).with_name("format-1"), Path(__file__).parents[2] / "examples" / "study.toml"
TABLE = "[table]\ncounts = [[9, 0], [6, 4]]\n"
PRIORS = '[priors.flat]\nkind = "Beta"\nalpha = 1\nbeta = 1\n'


@pytest.fixture
def run(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "plan.toml").write_bytes(text.encode(encoding))
        return ob.run_study(tmp_path / "plan.toml")

    return run


def test_frozen_table(tmp_path):
    study = ob.run_study(FROZEN / "table.toml")
    frame = study.frame.set_index(["priors", "threshold"])
    assert len(frame) == 22
    assert frame.loc[("kumaraswamy", 1), "mean_upper"] == pytest.approx(3.28524, abs=1e-5)
    assert frame.loc[("beta", 2), "mean_lower"] == pytest.approx(55 / 68 * 52 / 14)
    fisher = fisher_exact([[54, 68], [14, 51]], alternative="greater").pvalue
    assert 1 - frame.loc[("mean", 1), "p_greater_lower"] == pytest.approx(fisher)
    assert frame.loc["beta", "verdict"].tolist() == ["greater", "inconclusive"]
    assert "$5% v $10% (54/122) against [red] (14/65)" in study.text()
    page = study.write(tmp_path)[-1].read_text(encoding="utf-8")
    assert "<h1>&lt;b&gt;A&amp;B&lt;/b&gt;</h1>" in page
    assert {"1", "2"} == set(re.findall(r'"row">OR against (\d)<', page))  # each threshold's tipping points


def test_frozen_tables(tmp_path):
    study = ob.run_study(FROZEN / "tables.toml")
    assert study.frame["mean_lower"][0] == pytest.approx(2 / 42 - 3 / 38)
    assert study.frame[["row", "level", "level (2)"]].iloc[1].tolist() == [3, 0.95, "large"]
    assert "in none of the 2 tables analysed" in study.text()
    assert "2216/29011" in study.write(tmp_path)[-1].read_text(encoding="utf-8")


def test_frozen_claims():
    study = ob.run_study(FROZEN / "claims.toml")
    table, frame = study.table(rounded=False), study.frame.set_index(["priors", "measure", "threshold"])
    assert table.index.tolist() == ["uniform", "experts: A", "experts: B", "all priors together"]
    tails = ["P(RR < 1)", "P(RR < 0.9)", "P(RR > 0.9)", "P(RR > 0.5)", "P(RD < −0.02)"]
    assert study.table().columns[3:].tolist() == tails
    chance = beta(53, 256).expect(lambda p: beta.cdf(0.9 * p, 28, 269))
    assert table["P(RR < 0.9)_lower"]["uniform"] == pytest.approx(chance, abs=1e-8)
    found = frame.loc[("uniform", "rr", 0.9), ["p_greater_upper", "p_less_lower"]]
    assert found.tolist() == pytest.approx([1 - chance, chance], abs=1e-8)
    assert f"{chance:.3f}" in study.text() and study.text().count("Verdict:") == 1


def test_only_a_claim_that_some_prior_shows_depends_on_the_prior(run):
    # Fisher's one-sided p-value, 0.054, bounds P(OR < 1) from above: no prior shows that OR < 1.
    text = run(f'[thresholds]\nor = "< 1"\n{TABLE}[priors]\nfisher = "beta mean=0:1 strength=1"').text()
    assert "depends on the prior whether the data show that OR > 1." in " ".join(text.split())


def test_progress_rises_to_the_end():
    seen = []
    study = prepared(FROZEN / "tables.toml")
    study.progress = lambda done, whole: seen.append(done / whole)
    study.run()
    assert seen == sorted(seen) and seen[-1] == 1


def test_frozen_patients():
    table = ob.run_study(FROZEN / "patients.toml").plan.data.table
    assert (table, table.left_out) == (ob.Table(1, 3, 2, 1, ("treated", "placebo"), "death"), 1)


def test_the_example_runs():
    assert ob.run_study(EXAMPLE).frame["verdict"].tolist()[:5] == ["less"] * 5


def test_a_bom_and_crlf_give_the_same_bytes(run, tmp_path):
    first = run(TABLE + PRIORS).write(tmp_path / "first")
    second = run((TABLE + PRIORS).replace("\n", "\r\n"), "utf-8-sig").write(tmp_path / "second")
    assert [path.read_bytes() for path in first] == [path.read_bytes() for path in second]


def test_a_set_that_cannot_answer_does_not_stop_the_others(run, tmp_path):
    plan = 'measures = ["rd"]\n[table]\ncounts = [[0, 5], [0, 5]]\n'
    plan += '[priors.n]\nkind = "NearIgnorance"\ntilt = 1\n'
    study = run(plan + PRIORS)
    assert study.frame["problem"].notna().tolist() == [True, False]
    assert "(n/a) Under “n”: " in study.write(tmp_path)[-1].read_text(encoding="utf-8")
    with pytest.raises(ValueError, match="nothing could be answered"):
        run(plan)


def test_results_never_replace_the_data(run, tmp_path):
    shutil.copy(FROZEN / "trials.csv", tmp_path / "results.csv")
    study = run((FROZEN / "tables.toml").read_text().replace("trials.csv", "results.csv"))
    with pytest.raises(ValueError, match="would overwrite the data"):
        study.write(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2\nnovelty = 1\n" + TABLE + PRIORS, "format = 2 .* upgrade oddsbox"),
        ("levle = 0.9\n" + TABLE + PRIORS, "unknown key 'levle'. Did you mean 'level'"),
        ("level = 95\n" + TABLE + PRIORS, "For 95%, give 0.95"),
        ('measures = "or"\n' + TABLE + PRIORS, "measures must be a list"),
        ('measures = ["hr"]\n' + TABLE + PRIORS, "measures: Unknown measure 'hr'"),
        ("[thresholds]\nrd = 0\n" + TABLE + PRIORS, r"\[thresholds\]: unknown key 'rd'"),
        ("[thresholds]\nor = -1\n" + TABLE + PRIORS, "threshold must be a possible odds ratio"),
        ('[thresholds]\nor = "below 1"\n' + TABLE + PRIORS, r"\[thresholds\]: .*give < or >"),
        (TABLE + "grops = []\n" + PRIORS, r"\[table\]: unknown key 'grops'"),
        (TABLE + "events = [1, 2]\n" + PRIORS, "give either events"),
        (TABLE + PRIORS + "gamma = 1", r"\[priors.flat\]: The Beta family does not use gamma"),
        (TABLE + '[priors]\nkind = "Dirichlet"', "a section with a name"),
        (PRIORS, "exactly one of"),
        ('[patients]\nfile = "x.csv"\n' + PRIORS, "missing key 'group'"),
        ('[tables]\nfile = "absent.csv"\n' + PRIORS, r"\[tables\]: .*absent.csv"),
        ("level = \n", "not valid TOML.*line 1"),
    ],
)
def test_faults_are_named(run, text, message):
    with pytest.raises(ValueError, match=f"plan.toml: .*{message}"):
        run(text)


def test_frozen_sets_beyond_a_family():
    frame = ob.run_study(FROZEN / "sets.toml").frame.groupby("priors", sort=False).last()
    upper, flat = frame["p_greater_upper"], frame.loc["flat", "p_greater_upper"]
    assert [upper["ratio"], upper["stepped"]] == pytest.approx([3 * flat / (2 * flat + 1)] * 2)
    assert flat < upper["spiked"] < upper["contaminated"]
    assert (
        frame.loc["experts", "p_greater_lower"]
        == flat
        == pytest.approx(frame.loc["borrowing", "p_greater_lower"])
    )
