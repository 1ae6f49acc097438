"""A study file has the readers' options."""

import pytest

from oddsbox.data.table import Table
from oddsbox.study.data import SOURCES

CELLS = "site,arm,state,n\nx,L,dead,7\nx,L,ill,40\ny,L,well,3\nx,S,dead,2\ny,S,well,58\ny,other,dead,5\n"
CODING = {"group": "arm", "outcome": "state", "event": "dead", "reference": "S", "compare": "L", "count": "n"}


def read(reader, folder, text, **keys):
    (folder / "data.csv").write_text(text)
    return reader({"file": "data.csv", **keys}, folder)


def test_patients(tmp_path):
    keys = CODING | {"non_event": ["ill", "well"], "labels": {"L": "laser"}}
    expected = Table(7, 43, 2, 58, ("laser", "S"), "state = dead")
    assert read(SOURCES["patients"], tmp_path, CELLS, **keys) == expected
    review = read(SOURCES["pool"], tmp_path, CELLS, **keys, strata="site").review
    assert (review.frame.to_numpy().tolist(), review.total) == (
        [["x", 7, 40, 2, 0], ["y", 0, 3, 0, 58]],
        expected,
    )


def test_a_crosstab(tmp_path):
    table = read(SOURCES["table"], tmp_path, ",dead,alive\nL,7,43\nS,2,58\n", reference="S", event="dead")
    assert table == Table(7, 43, 2, 58, ("L", "S"), "dead")


def test_a_row_an_arm(tmp_path):
    keys = {"study": "s", "group": "t", "reference": 0, "events": "r", "total": "n"}
    tables = read(SOURCES["tables"], tmp_path, "s,t,r,n\nAsh,0,2,60\nAsh,1,7,50\n", **keys)
    assert tables.frame[list(tables.layout.names)].to_numpy().tolist() == [[7, 50, 2, 60]]


@pytest.mark.parametrize("keys", [{"reference": ["S"]}, {"event": {"a": 1}}, {"non_event": [["ill"]]}])
def test_a_value_of_the_wrong_shape(tmp_path, keys):
    with pytest.raises(TypeError, match="must be one name or value"):
        read(SOURCES["patients"], tmp_path, CELLS, **CODING | keys)
