import pandas as pd
import pytest

from oddsbox.data.columns import CELLS, TOTALS, Layout, find_columns


def find(header, columns=None):
    return find_columns(pd.DataFrame(columns=header.split(",")), columns)


@pytest.mark.parametrize(
    ("header", "roles"),
    [
        ("A,B, c ,d", CELLS),
        ("ai,bi,ci,di", CELLS),
        ("tpos,tneg,cpos,cneg", CELLS),
        ("events_1,total_1,events_2,total_2", TOTALS),
        ("Events 1,Total 1,Events 2,Total 2", TOTALS),
        ("ai,n1i,ci,n2i", TOTALS),
        ("event.e,n.e,event.c,n.c", TOTALS),
        ("Experimental cases,Experimental N,Control.cases,CONTROL  N", TOTALS),
    ],
)
def test_known_names_in_any_order(header, roles):
    names = header.split(",")
    assert find(",".join(["study", *reversed(names)])) == Layout(roles, tuple(names))


def test_named_columns_settle_two_readings():
    columns = {"total2": "n2i", "events1": "ai", "total1": "n1i", "events2": "ci"}
    layout = find("ai,bi,ci,di,n1i,n2i", columns)
    assert layout.columns == columns
    assert (
        str(layout)
        == "group 1: events from 'ai', total from 'n1i'; group 2: events from 'ci', total from 'n2i'"
    )


def test_an_exact_name_wins():
    assert find("x,X,y,z,W", dict(zip(CELLS, "Xyzw", strict=True))).names == ("X", "y", "z", "W")


def test_names_need_not_be_text():
    assert find_columns(pd.DataFrame([[1, 2, 3, 4]]), {"a": 3, "b": 2, "c": 1, "d": 0}).names == (3, 2, 1, 0)


def test_equal_groups_may_share_a_total():
    assert find("x,y,n", dict(zip(TOTALS, "xnyn", strict=True))).has_totals


@pytest.mark.parametrize(
    ("header", "columns", "cause"),
    [
        ("a,b,c,x", None, "no columns were recognised.*'a', 'b', 'c', 'x'"),
        ("a,b,c,d,a", None, "'a' fits 2 columns"),
        ("a,b,c,d,A", None, "'a' fits 2 columns"),
        ("w,x,y,z", dict(zip(CELLS, "wxyq", strict=True)), "no column 'q'"),
        ("w,x,y,z", dict(zip(CELLS, "wxyx", strict=True)), "named for two counts"),
        ("w,x,y,z", {"a": "w", "total1": "x", "c": "y", "d": "z"}, "not one set of four"),
    ],
)
def test_refusals_say_how_to_name_the_columns(header, columns, cause):
    with pytest.raises(ValueError, match=f"{cause}.*--a --b --c --d.*--events1.*columns="):
        find(header, columns)
