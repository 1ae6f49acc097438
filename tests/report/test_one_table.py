import html
import re
import time

import docx
import matplotlib
import pandas as pd
import pytest

import oddsbox as ob
from oddsbox.plots import saving
from oddsbox.report import write_analysis

TABLE = ob.Table(54, 68, 14, 51, ("<b>A&B</b>", "=1+1"), "$5% v $10%")
PRIORS = ob.Kumaraswamy((0.5, 2), (0.5, 2))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return {
        path.name: path for path in write_analysis(ob.analyze(TABLE, PRIORS), tmp_path_factory.mktemp("out"))
    }


def test_files(written):
    summary = pd.read_csv(written["summary.csv"], index_col="quantity")
    assert summary.loc["mean", ["lower", "upper"]].tolist() == pytest.approx([2.71824, 3.28524], abs=1e-5)
    assert pd.read_csv(written["sweep.csv"])["mean"].max() == pytest.approx(3.28524, abs=1e-5)
    assert "\n'=1+1,14" in written["counts.csv"].read_text(encoding="utf-8")
    for name in ("pbox", "densities", "tornado", "contour", "strength"):
        for suffix, start in (("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")):
            assert written[f"{name}.{suffix}"].read_bytes().startswith(start)
    assert set(written["report.html"].parent.glob("[!.]*")) == set(written.values())


def test_page(written):
    page = written["report.html"].read_text(encoding="utf-8")
    assert re.findall("<h2>(.*)</h2>", page)[0] == "Verdict"
    assert "<b>A&B" not in page
    assert all(link.startswith("data:") for link in re.findall('(?:src|href)="([^"]*)', page))
    for words in ("$5% v $10%, <b>A&B</b> against =1+1", "1.32842", "adds 8.24 events to =1+1"):
        assert words in html.unescape(page)


def test_the_printed_code_repeats_the_page(written, tmp_path, monkeypatch):
    page = written["report.html"].read_bytes()
    monkeypatch.chdir(tmp_path)
    exec(html.unescape(re.search("<pre>(.*)</pre>", page.decode(), re.DOTALL)[1]), {})
    assert (tmp_path / "report.html").read_bytes() == page


def test_zero_cell():
    page = ob.analyze(ob.Table(9, 0, 6, 4), ob.Beta.from_mean((0, 1), 1)).report()
    assert all(words in page for words in ("not defined with a zero cell", "cell b", "to ∞"))
    assert not re.search(r"\bnan\b|<NA>", re.sub('src="[^"]*"', "", page), re.IGNORECASE)


@pytest.mark.parametrize(
    ("priors", "measure", "said", "unsaid"),
    [
        (PRIORS, "or", ["binomial", "tail probability are proved, because"], ["are limits"]),
        (
            ob.Dirichlet(2),
            "rd",
            ["binomial", "branch and bound proved", "are limits"],
            [],
        ),
        (ob.Arms(ob.Beta(1, 1), ob.Beta.from_history(9, 50, (0, 1))), "or", ["least weight"], ["Dirichlet"]),
        (ob.Beta(1, 1), "rr", ["one prior", "risk ratio", "90% credible"], ["search", "proved", "robust"]),
    ],
)
def test_methods_are_those_used(priors, measure, said, unsaid):
    [text] = ob.analyze(TABLE, priors, measure).document(0.9).methods()
    assert [words for words in [*said, *unsaid] if words in text] == said
    assert "at least 0.95." in text


def test_an_interrupted_run_replaces_nothing(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (tmp_path / "summary.csv").write_text("earlier")
    monkeypatch.setattr(saving, "saved", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_analysis(ob.analyze(TABLE, ob.Beta(1, 1)), tmp_path, overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_one_blocked_file_replaces_nothing(tmp_path):
    (tmp_path / "summary.csv").write_text("earlier")
    (tmp_path / "report.html").mkdir()
    with pytest.raises(ValueError, match="cannot write"):
        write_analysis(ob.analyze(TABLE, ob.Beta(1, 1)), tmp_path, overwrite=True)
    assert (tmp_path / "summary.csv").read_text() == "earlier"


def test_the_word_file_has_the_pages_tables_and_figures(written):
    paper, page = docx.Document(written["report.docx"]), written["report.html"].read_text(encoding="utf-8")
    assert (len(paper.tables), len(paper.inline_shapes)) == (page.count("<table"), page.count("<img"))
    rows = [[cell.text for cell in row.cells] for table in paper.tables for row in table.rows]
    assert ["<b>A&B</b>", "54", "68", "122", "44.3%"] in rows


def test_odd_labels_and_settings_change_nothing_on_a_rerun(tmp_path, monkeypatch):
    result = ob.analyze(ob.Table(5, 6, 1, 9, ("a\x00\x1b\x0b", "{0} \\frac_ $x$"), "\ufffe"), ob.Beta(1, 1))
    first = write_analysis(result, tmp_path / "first")
    monkeypatch.setattr(time, "time", lambda: 2e9)
    with matplotlib.rc_context({"text.usetex": True, "text.parse_math": False}):
        second = write_analysis(result, tmp_path / "second")
    assert [path.read_bytes() for path in first] == [path.read_bytes() for path in second]
    text = " ".join(each.text for each in docx.Document(tmp_path / "first/report.docx").paragraphs)
    assert "\\ufffe, a\\x00\\x1b\\x0b against {0} \\frac_ $x$" in text
