"""Missing outcomes and designs, from the command line to each format."""

import io
from pathlib import Path

import docx
import pandas as pd
import pytest
from scipy.stats import fisher_exact

import oddsbox as ob

FROZEN = Path(__file__).parents[1] / "study" / "format-1"
FISHER = "--prior 'beta mean=0:1 strength=1'"
PATIENTS = f"analyze --data trial.csv --group arm --reference P --outcome died --event 1 {FISHER}"


@pytest.fixture
def trial(oddsbox):
    """5/40 against 15/40 is "less" by Fisher's test, and 9/44 against 15/46 is not."""
    rows = {"T,1": 5, "T,0": 35, "T,": 4, "P,1": 15, "P,0": 25, "P,": 6}
    Path("trial.csv").write_text("arm,died\n" + "".join(f"{row}\n" * count for row, count in rows.items()))
    return oddsbox


def test_a_patient_file_gives_both_verdicts_in_every_format(trial):
    both = {"verdict": "less", "verdict_all_completions": "depends on prior"}
    assert trial(f"{PATIENTS} --format json").json().items() >= both.items()
    assert (
        pd.read_csv(io.StringIO(trial(f"{PATIENTS} --format csv").out)).iloc[0].to_dict().items()
        >= both.items()
    )
    text = " ".join(trial(f"{PATIENTS} --out out").out.split())
    word = " ".join(each.text for each in docx.Document("out/report.docx").paragraphs)
    for output in (text, word, Path("out/report.html").read_text(encoding="utf-8")):
        assert "Among the complete cases, under every prior" in output
        assert "Over all completions of those outcomes, the verdict is “depends on prior”" in output
    assert Path("out/completions.png").exists()


@pytest.mark.parametrize("line", [PATIENTS, f"analyze 5/40 15/40 --missing 4 6 {FISHER}"])
def test_stated_shares_do_not_hide_the_worst_case(trial, line):
    found = trial(f"{line} --missing-share 0:0.25 0.5 --format json").json()
    assert (found["verdict"], found["verdict_all_completions"]) == ("less", "depends on prior")
    chance = found["quantities"]["p_greater"]
    assert chance["upper"] == pytest.approx(fisher_exact([[6, 38], [18, 28]], "less").pvalue)
    assert [chance["upper_table"][cell] for cell in "abcd"] == [6, 38, 18, 28]


@pytest.mark.parametrize(("missing", "verdict"), [(1, "less"), (4, "depends on prior")])
def test_strata_give_both_verdicts(oddsbox, missing, verdict):
    cells = {"T,1": 2, "T,0": 18, "T,": missing, "P,1": 9, "P,0": 11}
    rows = "".join(f"{site},{cell},{count}\n" for site in "AB" for cell, count in cells.items())
    Path("sites.csv").write_text(f"site,arm,died,n\n{rows}")
    line = "analyze --data sites.csv --group arm --reference P --outcome died --event 1 --count n"
    found = oddsbox(f"{line} --strata site --format json").json()
    assert (found["verdict"], found["verdict_all_completions"]) == ("less", verdict)
    worst = pd.DataFrame([[2 + missing, 18, 9, 11]] * 2, columns=list("abcd"))
    assert (ob.pool(worst, heterogeneity=0).verdict() == "less") == (verdict == "less")


def test_design_in_every_format(oddsbox):
    line = f"design 60 40 --risks 0.15 0.45 --within 0.3:0.6 --groups '$a$' '<b>' {FISHER}"
    found = oddsbox(f"{line} --format json").json()
    assert found["power"] == ob.design(60, 40, ob.Beta.from_mean((0, 1), 1)).chances(0.15, 0.45)["less"]
    assert pd.read_csv(io.StringIO(oddsbox(f"{line} --format csv").out))["power"][0] == pytest.approx(
        found["power"]
    )
    text = " ".join(oddsbox(f"{line} --out out").out.split())
    # Power is rounded down, and error up.
    assert f"the power is {int(1000 * found['power']) / 10}%" in text
    assert f"is at most {int(1e4 * found['type_one_error_less'] + 1) / 100}%" in text
    assert "&lt;b&gt;" in Path("out/report.html").read_text(encoding="utf-8")
    for path in list(Path("out").glob("[!.]*")):
        path.write_text("edited")
    assert "power.csv" in oddsbox(f"{line} --out out").refusal()


def test_a_plan_gives_its_design_before_and_after_it_has_data(trial):
    (plan := Path("plan.toml")).write_text((FROZEN / "design.toml").read_text().replace("power = 0.9\n", ""))
    before = trial("run plan.toml --format csv").out
    data = '[patients]\nfile = "trial.csv"\ngroup = "arm"\noutcome = "died"\nevent = 1\nreference = "P"\n'
    plan.write_text(plan.read_text() + data)
    assert trial("design plan.toml --format csv").out == before
    after = pd.read_csv(io.StringIO(trial("run plan.toml --format csv").out)).iloc[0]
    assert after[["verdict", "verdict_all_completions"]].tolist() == ["less", "depends on prior"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("analyze 5/40 15/40 --missing -1 2", "--missing must be whole numbers"),
        ("analyze 5/40 15/40 --missing 1 2.5", "got 2.5"),
        ("analyze 5/40 15/40 --missing-share 0 1", "--missing is needed"),
        ("analyze 5/40 15/40 --missing 1 2 --missing-share 0:2 1", "--missing-share must be from 0 to 1"),
        (f"{PATIENTS} --missing 1 9", "include the 4 that the records lack in T"),
        ("design", "--risks are needed"),
        ("design 50", "sizes must be two numbers"),
        ("design 50 many", "second group's size"),
        ("design 50 50 --risks 0.2 1.5", "from 0 to 1"),
        ("design 50 50 --allocation 2", "--allocation is for"),
        ("design 50 50 --within 0.5:2", "--within must be"),
        ("design --risks 0.3 0.301", "No size up to 100,000"),
        ("design plan.toml --measure rd", "--measure belongs in the study file"),
    ],
)
def test_refusals(trial, line, cause):
    assert cause in trial(line).refusal()
