import pandas as pd
import pytest

from oddsbox.data.table import Table
from oddsbox.files import read_crosstab

FULL = ",Died,Alive,Total\nLaser,7,43,50\nSham,2,58,60\nTotal,9,101,110\n"
EXPECTED = Table(7, 43, 2, 58, ("Laser", "Sham"), "Died")


def read(path, **options):
    return read_crosstab(path, **{"reference": "Sham", "event": "Died"} | options)


@pytest.mark.parametrize(
    "contents",
    [
        FULL,
        "arm,Alive,Died\nSham,58,2\nLaser,43,7\n",
        ",Sham,Laser,All\nAlive,58,43,101\nDied,2,7,9\n",
        "Table 2\n,,Outcome,\n,,Died,Alive\nArm,Laser,7 (14%),43 (86%)\n,Sham,2 (3%),58 (97%)\n\nNote\n",
        '"Alive" "Died" "Sum"\n"Laser" 43 7 50\n"Sham" 58 2 60\n"Sum" 101 9 110\n',
        "arm,Died,N,%\nLaser,7,50,14\nSham,2,60,3.3\n",
        ",Died,Alive,\nLaser,7,43,50\nSham,2,58,60\n,9,101,\n",
        ",,died,,Total\n,,Alive,Died,\narm,Laser,43,7,50\n,Sham,58,2,60\nTotal,,101,9,110\n",
        ",,Alive,Died\nLaser,Count,43,7\n,% within arm,86.0%,14.0%\nSham,Count,58,2\n",
        ",Died,Discharged,Total\nLaser,7,43,50\nSham,2,58,60\n",
        {"notes": [["Read me"]], "table": [row.split(",") for row in FULL.split()]},
    ],
)
def test_crosstabs(save, contents):
    assert read(save(contents)) == EXPECTED


def test_an_unfamiliar_outcome_can_be_named(save):
    assert read(save(",Died,Discharged\nLaser,7,43\nSham,2,58\n"), non_event="Discharged") == EXPECTED


def test_a_frame():
    assert read(pd.DataFrame({"Alive": [58, 43], "Died": [2, 7]}, ["Sham", "Laser"])) == EXPECTED


def test_n_beside_y_is_no_total(save):
    assert read(save(",N,Y\nLaser,43,7\nSham,58,2\n"), event="y").counts == EXPECTED.counts


def test_codes_on_both_edges(save):
    with pytest.warns(UserWarning, match="rows were taken as the groups"):
        assert read(save(",0,1\n0,58,1\n1,43,7\n"), reference="0", event="1").counts == (7, 43, 1, 58)


def test_more_groups_and_grades(save):
    path = save(",Died,Ill,Well\nLaser,7,40,3\nDrug,1,1,1\nSham,2,8,50\n")
    assert read(path, compare="Laser", non_event=["Ill", "Well"]) == EXPECTED
    with pytest.raises(ValueError, match="--compare"):
        read(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FULL.replace("50", "51"), "total of 'Laser' is given as 51, but its counts add up to 50"),
        (FULL.replace("101", "100"), "total of 'Alive' is given as 100"),
        (FULL.replace("110", "111"), "given as 111, but its counts add up to 110"),
        (FULL.replace("43", ""), "'Laser' and 'Alive' is missing"),
        (FULL.replace("7,43,50", "x,y,z"), "Laser"),
        ("arm,Died,Total\nLaser,70,50\nSham,2,60\n", "below its events"),
        ("arm,Died\nLaser,7\nSham,2\n", "no other outcome"),
        ("arm,Died,\nLaser,7,43\nSham,2,58\n", "no other outcome"),
        ("arm,Died,Treated\nLaser,7,50\nSham,2,60\n", "--non-event Treated .* 'Total'"),
        (",Laser,Sham\nDied,7,2\nPerson-years,503,498\n", "--non-event Person-years"),
        (",Died,Alive\nLaser,0.14,0.86\nSham,0.033,0.967\n", "proportions"),
        (",Died,Alive\nLaser,14,86\nSham,3.3,96.7\n", "percentages"),
        (",Sham,Laser (n=50)\nDied,2,7\nRash,3,4\n", "given as 50, but its counts add up to 11"),
        (FULL + "\nWomen\n" + FULL, "2 crosstabs"),
        ("arm,state\nLaser,Died\nSham,Alive\n", "needs --group and --outcome"),
        ("arm,Died,age\nLaser,1,60\nSham,0,61\nSham,1,55\n", "give --group and --outcome"),
    ],
)
def test_doubtful_crosstabs(save, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(save(text))


def test_two_unrelated_outcomes_are_not_a_crosstab(save):
    with pytest.raises(ValueError, match=r"'Stroke' may count .* or another outcome"):
        read(save(",Died,Stroke\nLaser,30,12\nSham,40,15\n"))
