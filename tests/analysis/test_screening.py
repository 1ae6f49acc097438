import pandas as pd

import oddsbox as ob
from oddsbox.analysis.screening import verdict_tally

ROWS = [
    ((38, 55, 17, 52), "greater", ""),
    ((17, 52, 38, 55), "less", ""),
    ((0, 500, 100, 500), "less", "first"),
    ((30, 100, 0, 100), "greater", "second"),
    ((50, 100, 50, 100), "inconclusive", ""),
    ((9, 9, 6, 10), "depends on prior", ""),
    ((0, 100, 0, 100), "depends on prior", "both"),
    (("0", 22, 1, 21), "depends on prior", "first"),
    ((0, None, 0, 100), "", ""),
]


def test_every_row_is_counted_under_its_own_verdict():
    frame = pd.DataFrame([counts for counts, *_ in ROWS], columns=["ai", "n1i", "ci", "n2i"], index=[7] * 9)
    results = ob.analyze_many(frame)
    assert results[["verdict", "without_events"]].fillna("").to_numpy().tolist() == [row for _, *row in ROWS]
    assert verdict_tally(results).T.to_dict("list") == {
        "greater": [2, 0, 1, 0],
        "less": [2, 1, 0, 0],
        "inconclusive": [1, 0, 0, 0],
        "depends on prior": [3, 1, 0, 1],
        "problem": [1, 0, 0, 0],
    }


def test_no_events_can_still_clear_a_margin():
    frame = pd.DataFrame({"a": [0], "b": [3000], "c": [0], "d": [3000]})
    results = ob.analyze_many(frame, measure="rd", threshold=0.01)
    assert verdict_tally(results).loc["less"].tolist() == [1, 0, 0, 1]
