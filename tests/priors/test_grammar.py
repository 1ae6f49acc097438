import pytest

import oddsbox as ob
from oddsbox.priors import grammar
from oddsbox.priors.grammar import from_data, from_spec

FLAT, IDM = ob.Beta(1, 1), ob.Dirichlet(2)


def gathered(sets):
    return sets


def wrapped(base, size=0, word: str = ""):
    return base, size, word


@pytest.fixture(autouse=True)
def families_that_nest(monkeypatch):
    monkeypatch.setitem(grammar._NAMES, "gathered", [gathered])
    monkeypatch.setitem(grammar._NAMES, "wrapped", [wrapped])


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("beta alpha = 1 : 2,  beta=1", ob.Beta((1, 2), 1)),
        ("dirichlet t=0:1, 0.1, 0.2, 0:1 s=3", ob.Dirichlet(3, [(0, 1), 0.1, 0.2, (0, 1)])),
        ("named belief=neutral strength=weak", ob.Normal(0, 5)),
        ("arms (beta alpha=1 beta=1) (beta alpha=2 beta=1)", ob.Arms(FLAT, ob.Beta(2, 1))),
        ("arms first=(beta alpha=1 beta=1) (beta alpha=2 beta=1)", ob.Arms(FLAT, ob.Beta(2, 1))),
        ("wrapped base= (beta alpha=1 beta=1) size=0:0.1", (FLAT, (0, 0.1), "")),
        ("wrapped base=dirichlet word=dirichlet", (IDM, 0, "dirichlet")),
        ("wrapped (wrapped (dirichlet) size=1) size=2", ((IDM, 1, ""), 2, "")),
        ("history history=4/30 weight=1 history-group=second", ob.Arms(FLAT, ob.Beta.from_history(4, 30, 1))),
        ("gathered kind=(dirichlet) b=dirichlet", {"kind": IDM, "b": IDM}),
        ("gathered (dirichlet) (beta alpha=1 beta=1)", [IDM, FLAT]),
        ('gathered "Dr (A), b=c"=(dirichlet) flat=(beta alpha=1 beta=1)', {"Dr (A), b=c": IDM, "flat": FLAT}),
        ({"kind": "gathered", "sets": ["dirichlet", FLAT.spec()]}, [IDM, FLAT]),
        ({"kind": "gathered", "sets": {"kind": FLAT.spec()}}, {"kind": FLAT}),
        ({"kind": "beta alpha=1", "beta": "1:2"}, ob.Beta(1, (1, 2))),
    ],
)
def test_text_and_tables_state_the_same_sets(spec, expected):
    assert from_spec(spec) == expected


def test_a_value_may_be_a_number_a_range_or_a_set():
    assert [from_data(text, "tau") for text in ("0", "0:0.5", "dirichlet s=2")] == [0, (0, 0.5), IDM]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("wrapped base=(dirichlet", "parentheses do not match"),
        ("wrapped base=(wrapped base=(beta alpha=0 beta=1))", "base: base: alpha must be positive"),
        ("beta alpha=1) (", "parentheses do not match"),
        ("beta alpha=1 alpha=2", "given alpha twice"),
        ("beta 1 1", "as in 'beta alpha=0.5:2 beta=1'"),
        ("arms (dirichlet) (dirichlet) (dirichlet)", "does not use so many sets"),
        ("wrapped (" * 500 + "dirichlet" + ")" * 500, "at most 12 deep"),
        ({"alpha": 1}, "kind must be one of"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_refusals(spec, message):
    with pytest.raises(ValueError, match=message):
        from_spec(spec)


def test_a_study_file_takes_the_text(tmp_path):
    plan = """[table]
counts = [[9, 1], [6, 4]]
[priors]
a = "beta alpha=1 beta=1"
b = { kind = "Beta", alpha = 1, beta = 1 }"""
    (tmp_path / "plan.toml").write_text(plan)
    lower = ob.run_study(tmp_path / "plan.toml").frame["interval_lower"]
    assert list(lower) == [pytest.approx(ob.analyze([[9, 1], [6, 4]], FLAT).interval().lower)] * 2
