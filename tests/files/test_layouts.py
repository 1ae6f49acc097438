"""The layouts of a file of tables."""

import pytest

from oddsbox.data.counts import read_counts
from oddsbox.files import read_tables

BOTH = [[7, 43, 2, 58], [11, 19, 5, 35]]
ARMS = {"study": "trial", "group": "arm", "reference": "sham", "events": "r", "total": "n"}
LONG = (
    "trial,year,arm,r,n\nAsh,1990,sham,2,60\nAsh,1990,laser,7,50\nElm,1995,laser,11,30\nElm,1995,sham,5,40\n"
)


def counts(path, *columns, **options):
    found, problems = read_counts(*read_tables(path, *columns, **options))
    return [problem or row.tolist() for row, problem in zip(found, problems, strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        "trial,Laser,Sham\nAsh,7/50,2/60\nElm,11 / 30 (36.7%),5/40\n",
        "trial,Placebo n/N,Laser n/N,began\nAsh,2/60,7/50,3/1990\nElm,5/40,11/30,11/1995\n",
        "Table 2\ntrial,Laser,Sham\n,n/N,n/N\nAsh,7/50,2/60\nElm,11/30,5/40\n",
        "trial,Laser,,Sham,\n,Events,Total,Events,Total\nAsh,7,50,2,60\nElm,11,30,5,40\n",
        "Deaths\n\n,Control,,Laser,\ntrial,n,N,n,N\nAsh,2,60,7,50\nElm,5,40,11,30\n",
        ",Laser,,Sham,\ntrial,Event,No event,Event,No event\nAsh,7,43,2,58\nElm,11,19,5,35\n",
        "events_ctrl,n_ctrl,events_trt,n_trt\n2,60,7,50\n5,40,11,30\n",
        "tdeath,tnodeath,cdeath,cnodeath\n7,43,2,58\n11,19,5,35\n",
        "ai,bi,ci,di,n1i,n2i\n7,43,2,58,50,60\n11,,5,,30,40\n",
        # R's write.table, with its row names.
        '"trial" "a" "b" "c" "d"\n"1" "Ash, 1990" 7 43 2 58\n"2" "Elm one" 11 19 5 35\n',
        '"a","b","c","d","note"\n"4",7,43,2,58,\n"9",11,19,5,35,\n',
        '"a";"b";"c";"d"\n"Ash";7;43;2;58\n"Elm";11;19;5;35\n',
        "a\tb\tc\td\n1\t7\t43\t2\t58\n2\t11\t19\t5\t35\n",
        "trial a b c d note\n1 Ash 7 43 2 58 x\n2 Elm 11 19 5 35 y\n",
        # A closing delimiter, which moves nothing.
        "id,a,b,c,d\n1,7,43,2,58,\n2,11,19,5,35,\n",
        '"id","a","b","c","d","note"\n"1",7,43,2,58,"x",\n"2",11,19,5,35,"y",\n',
        "a,b,c,d,year\n7,43,2,58,1990,\n11,19,5,35,1995,\n",
        "  trial   a   b  c   d\n  Ash     7  43  2  58 \n  Elm    11  19  5  35\n",
    ],
)
def test_layouts(save, text):
    assert counts(save(text)) == BOTH


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,a,b,c,d,year\n1,7,43,2,58,1990,\n2,11,19,5,35,1995,\n", "may be R's row names"),
        ("id,a,b,c,d\n1,7,43,2,58,1990\n2,11,19,5,35,1995\n", "may be R's row names"),
        ("trial a b c d year\nAsh 7 43 2 58 1990\nElm    19 5 35 1995\n", "parted by spaces, and row 3"),
        ("trial a b c d\nAsh 7 43 2 58\nElm 1995 11 19 5 35\n", "parted by spaces, and row 3"),
        ("ai,bi,ci,di,n1i,n2i\n7,43,2,58,50,60\n11,19,5,35,31,40\n", "disagree in row 3"),
        ("Ash,7/50,2/60\nElm,11/30,5/40\n", "put a header above"),
        ("trial,Sex (M/F) 1,Sex (M/F) 2\nAsh,3/19,11/12\n", "no columns were recognised"),
        ("trial,began,ended\nAsh,3/1990,11/1992\n", "no columns were recognised"),
        ("trial,Laser,,Sham,\n,Died,Of,Died,Of\nAsh,7,50,2,60\n", "'trial', 'Laser Died', 'Laser Of'"),
        ("x;Laser;Sham\nAsh;7/1.500;2/60\n", r"'1\.500' is ambiguous"),
        ('a,b,c,d\n"1,200",5,5,5\n"12,00",5,5,5\n', "'1,200' is ambiguous.*'12,00'"),
    ],
)
def test_doubtful_layouts(save, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_tables(save(text))


def test_order_alone_chooses_the_reference_aloud(save):
    path = save("trial,Lotion,Cream\nAsh,2/60,7/50\n")
    with pytest.warns(UserWarning, match="'Cream' was taken for the reference"):
        assert counts(path) == [[2, 58, 7, 43]]
    assert counts(path, {"events1": "Cream", "events2": "Lotion"}) == BOTH[:1]


def test_pairs_take_the_decimal_mark_and_fail_one_by_one(save):
    path = save("x;Laser;Sham\nAsh;7/1.500;1,125/60\nElm;9/8;1/2\nOak;9;1/2\nYew;NA;1/2\n")
    first, above, alone, missing = counts(path, decimal=",")
    assert first == [7, 1493, 1.125, 58.875]
    assert "is above" in above and "not events/total" in alone and "missing" in missing


@pytest.mark.parametrize(("point", "comma"), [".,", ",."])
def test_a_slip_among_thousands_spoils_only_its_row(save, point, comma):
    path = save(f"a;b;c;d\n1{comma}200;5;5;5\n12{comma}00;5;5;5\n0{comma}5;5;5;5\n")
    first, slip, half = counts(path, decimal=point)
    assert (first[0], half[0]) == (1200, 0.5) and "not a number" in slip


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LONG, {}),
        (LONG.replace("Ash,1990,laser", ",,laser").replace("Elm,1995,sham", "ELM,1995,sham"), {}),
        (LONG + "Total,,,25,180\n", {}),
        (LONG + "Elm,1995,drug,1,9\nOak,1999,drug,1,9\n", {"compare": "laser"}),
        (LONG.replace("Elm", "Ash"), {"study": ["trial", "year"]}),
    ],
)
def test_a_row_an_arm(save, text, options):
    assert counts(save(text), **ARMS | options) == BOTH
    frame, layout = read_tables(save(text), **ARMS | options)
    assert frame["year"].to_dict() == {2: "1990", 4: "1995"} and layout.groups == ("laser", "sham")


def test_a_study_with_one_arm_is_kept_as_a_problem(save):
    assert "missing" in counts(save(LONG + "Oak,1999,sham,1,9\n"), **ARMS)[2]


@pytest.mark.parametrize(
    ("row", "options", "cause"),
    [
        ("Elm,1995,drug,1,9", {}, "--compare"),
        ("Elm,1995,laser,1,9", {}, "row 6 is a second 'laser' arm of 'Elm'"),
        ("Oak,1995,,1,9", {}, "row 6 has no study or no group"),
        ("", {"total": None}, "needs --total"),
        ("", {"total": "arm"}, "named twice"),
    ],
)
def test_doubtful_arms(save, row, options, cause):
    with pytest.raises(ValueError, match=cause):
        read_tables(save(LONG + row), **ARMS | options)


@pytest.mark.parametrize("label", ["", "Combined"])
def test_a_sum_under_the_last_row(save, label):
    text = f"trial,a,b,c,d\nAsh,7,43,2,58\nElm,11,19,5,35\n{label},18,62,7,93\n"
    assert counts(save(text)) == [*BOTH, "the total of other rows, not a table of its own"]
    assert counts(save(text.replace("93", "90")))[2] == [18, 62, 7, 90]


def test_tight_control_is_no_control_group(save):
    text = "trial,Tight control,Liberal\nAsh,7/50,2/60\nElm,11/30,5/40\n"
    with pytest.warns(UserWarning, match="'Liberal' was taken for the reference"):
        assert counts(save(text)) == BOTH
