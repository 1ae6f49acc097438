import re

import pandas as pd
import pytest

import oddsbox as ob
from oddsbox.analysis.criterion import Criterion
from oddsbox.data.columns import find_columns
from oddsbox.report import write_batch
from oddsbox.report.many_tables import BatchDocument


def page_of(rows, folder, priors=None):
    frame = pd.DataFrame(rows, columns=["trial", *"abcd"])
    written = write_batch(ob.analyze_many(frame, priors), folder, layout=find_columns(frame), priors=priors)
    return written[-1].read_text(encoding="utf-8")


def test_a_short_batch_shows_every_row(tmp_path):
    page = page_of([["<i>", 38, 17, 17, 35], ["empty", 0, 9, 0, 9], ["wrong", -1, 1, 1, 1]], tmp_path)
    assert "greater than 1 in 1 of the 2 tables analysed, and less in none" in page
    assert re.findall('"Trial">(.*)</td>', page) == ["&lt;i&gt;", "empty"]
    assert 'scope="row">wrong<' in page
    assert all(words in page for words in ("38/55", "is negative", "An interval is unbounded"))
    assert pd.read_csv(tmp_path / "verdicts.csv")["rows"].tolist() == [1, 0, 0, 1, 1]


def test_a_long_batch_is_ranked_by_the_end_nearer_the_null(tmp_path):
    rows = [[f"null {n}", n, n, n, n] for n in range(10, 110)] + [
        ["wide", 4, 1, 1, 9],
        ["harm", 300, 100, 100, 100],
        ["benefit", 100, 900, 100, 100],
        ["prior alone", 0, 10, 0, 1e7],
    ]
    names = re.findall('"Trial">(.*)</td>', page_of(rows, tmp_path, ob.Beta(1, 1)))
    assert (names[:3], len(names)) == (["benefit", "harm", "wide"], 25)
    assert len(pd.read_csv(tmp_path / "results.csv")) == 104


@pytest.mark.parametrize(("measure", "threshold"), [("or", 1), ("rd", 0), ("rd", 0.1)])
def test_a_batchs_methods_are_those_of_one_table(measure, threshold):
    result = ob.analyze(ob.Table(3, 2, 1, 3), ob.Dirichlet(2), measure)
    criterion = result.criterion(0.95, threshold)
    names = "mean", "median", "interval", "p_greater"
    grounds = BatchDocument(None, None, result.priors, criterion).grounds(names=names)
    found = [result.bound(name, criterion) for name in names]
    assert [each.standing == "theorem" for each in grounds] == [each.method == "theorem" for each in found]


@pytest.mark.parametrize(
    ("priors", "measure", "words"),
    [
        (ob.Dirichlet(2), "or", "Every bound and verdict is proved by theorem"),
        (ob.Dirichlet(2), "rd", "Every verdict is proved. The medians and intervals were searched"),
    ],
)
def test_a_batch_says_what_is_proved(priors, measure, words):
    frame = pd.DataFrame([[3, 2, 1, 3]], columns=list("abcd"))
    criterion = Criterion.of(measure, threshold=0.1)
    results = ob.analyze_many(frame, priors, measure, threshold=0.1)
    assert words in BatchDocument(results, find_columns(frame), priors, criterion).text()
