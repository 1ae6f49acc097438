"""One quantity that cannot be computed costs the user no other."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

from oddsbox.bounds.envelope import Envelope
from oddsbox.errors import ConvergenceError
from oddsbox.posterior.questions import Quantile, Tail, Variance

LINE = "analyze 12/30 7/30 --prior beta --alpha 1 --beta 1"
MEAN = 13 / 18 * 24 / 7


@pytest.fixture
def failing(monkeypatch):
    solve = Envelope.solve

    def fail(kind):
        def solved(self, problems, *others):
            if isinstance(problems.question, kind):
                raise ConvergenceError("It did not settle.")
            return solve(self, problems, *others)

        monkeypatch.setattr(Envelope, "solve", solved)

    return fail


def test_every_format_shows_the_rest(oddsbox, failing):
    failing(Variance)
    runs = text, csv, data = [oddsbox(f"{LINE} --format {each}") for each in ("text", "csv", "json")]
    assert all(run.status == 3 and "The variance could not be computed" in run.err for run in runs)
    assert f"{MEAN:.6g}" in text.out and "inconclusive" in text.out and "Var[OR]" not in text.out
    frame = pd.read_csv(io.StringIO(csv.out), index_col="quantity")
    assert frame["problem"].dropna().to_dict() == {"variance": "It did not settle."}
    assert frame["lower"].isna().sum() == 1 and frame["lower"]["mean"] == pytest.approx(MEAN)
    found = json.loads(data.out)
    assert (found["quantities"]["variance"], list(found["failures"])) == (None, ["variance"])


def test_the_report_names_it(oddsbox, failing):
    failing(Variance)
    assert oddsbox(f"{LINE} --out out").status == 3
    assert "The variance could not be computed" in Path("out/report.html").read_text(encoding="utf-8")


def test_without_the_tail_there_is_no_verdict(oddsbox, failing):
    failing(Tail)
    run = oddsbox("analyze 12/30 7/30 --out out")
    assert run.status == 3 and "There is no verdict" in run.out and "median OR" in run.out


def test_a_study_shows_the_rest(oddsbox, failing):
    failing(Quantile)
    Path("plan.toml").write_text(
        '[table]\ncounts = [[12, 18], [7, 23]]\n[priors]\nflat = "beta alpha=1 beta=1"'
    )
    text, csv = oddsbox("run plan.toml --out out"), oddsbox("run plan.toml --format csv")
    assert (text.status, csv.status) == (3, 3) and "P(OR > 1)" in text.out and "median of the" in text.err
    assert pd.read_csv(io.StringIO(csv.out))["mean_lower"][0] == pytest.approx(MEAN)


@pytest.mark.parametrize(("kind", "lost"), [(Quantile, "median"), (Tail, "tail probability")])
def test_the_folder_holds_the_rest(oddsbox, failing, kind, lost):
    failing(kind)
    assert oddsbox("analyze 12/30 7/30 --out out").status == 3
    page, files = Path("out/report.html").read_text(encoding="utf-8"), {x.name for x in Path("out").iterdir()}
    assert f"The {lost} could not be computed" in page and {"report.docx", "summary.csv"} <= files
    assert ("pbox.png" in files) == (kind is Tail) == ("The figure “pbox” could not" not in page)
    assert page.count("<img") == sum(name.endswith(".svg") for name in files)
    assert "every prior gave" in page


def test_a_figure_that_fails_costs_only_itself(oddsbox, monkeypatch):
    def fail(*_):
        raise ConvergenceError("It did not settle.")

    monkeypatch.setattr("oddsbox.plots.curves.edges", fail)
    run = oddsbox(f"{LINE} --out out")
    assert run.status == 3 and "The figure “pbox” could not be computed" in run.err
    assert [Path("out", name).exists() for name in ("pbox.svg", "densities.svg")] == [False, True]


@pytest.mark.parametrize("options", ["", "--by era"])
def test_a_pools_folder_holds_the_rest(oddsbox, failing, options):
    failing(Quantile)
    Path("trials.csv").write_text("era,a,b,c,d\nold,3,17,8,12\nold,4,26,9,21\nnew,5,45,7,43\n")
    run = oddsbox(f"pool trials.csv --heterogeneity 0 --prior 'normal mean=0 sd=2' {options} --out out")
    assert run.status == 3 and "It did not settle." in run.out
    assert "It did not settle." in Path("out/report.html").read_text(encoding="utf-8")
