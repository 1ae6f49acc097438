"""Every sentence is true of the numbers beside it."""

import math
import re
from dataclasses import replace

import pytest

import oddsbox as ob
from oddsbox.report import methods, references


def test_a_note_names_the_empty_cells_and_a_cure_that_works():
    table = ob.Table(9, 0, 0, 4)
    [note] = ob.analyze(table).document().notes()
    assert "cell b (group 1, not event) and cell c (group 2, event) are empty" in note
    assert "from 0.5 to 2, gives a finite bound on the interval" in note
    assert math.isfinite(ob.analyze(table, ob.Beta((0.5, 2), (0.5, 2))).interval().upper)


@pytest.mark.parametrize("counts", [(5, 5, 0, 10), (5, 2, 0, 10), (5, 5, 1, 9)])
def test_the_cure_for_a_heavy_tail_works(counts):
    [note] = ob.analyze(ob.Table(*counts), ob.Beta(1, 1)).document().notes()
    shape = float(re.search(r"such as Beta\((\d)", note)[1])
    assert math.isfinite(ob.analyze(ob.Table(*counts), ob.Beta(shape, shape)).variance().upper)


@pytest.mark.parametrize("counts", [(38, 17, 17, 35), (54, 68, 14, 51), (9, 0, 6, 4)])
def test_the_tipping_point_is_rounded_to_where_the_verdict_holds(counts):
    table = ob.Table(*counts)
    sentence = ob.analyze(table).document().tipping.sentence
    shown = float(re.search(r"strength of ([\d.]+)", sentence)[1])
    verdicts = [ob.analyze(table, ob.Dirichlet(s)).verdict() for s in (shown, 1.01 * shown)]
    assert verdicts == ["greater", "depends on prior"]


def test_a_single_prior_has_one_value():
    text = repr(ob.analyze(ob.Table(54, 68, 14, 51), ob.Beta(1, 1)))
    assert re.search(r"E\[OR\] +(\S+)\n", text)[1] == f"{55 / 68 * 52 / 14:.5f}"
    assert not re.search("theorem|robust|at least", text)


def test_each_bound_says_whether_it_is_proved():
    result = ob.analyze(ob.Table(27, 268, 52, 255), measure="rr")
    lines = {line.split("  ")[0]: line for line in repr(result).splitlines()}
    assert lines["P(RR > 1)"].endswith("proved by theorem")
    assert lines["median RR"].endswith("proved numerically")
    assert lines["Var[RR]"].endswith("not proved") == (result.variance().outer is None)
    wider = replace(result.mean(), standing="bracketed", outer=(0.12345678, 0.87654321))
    assert methods.standing(wider) == "proved only within 0.123456 to 0.876544"


def test_priors_are_told_in_words():
    result = ob.analyze(ob.Table(27, 268, 52, 255, ("drug", "placebo")), measure="rr")
    told = [result.document().told(member) for member in result.interval().members]
    assert told == ["2 events added to placebo", "2 events added to drug"]


def test_methods_say_each_thing_once_for_all_the_priors():
    priors = {"a": ob.Normal(0, 1), "b": ob.Normal(0, 2), "c": ob.Dirichlet(2)}
    [text] = ob.analyze(ob.Table(27, 268, 52, 255), priors).document().methods()
    assert [text.count(words) for words in ("binomial samples", "flat prior", "multinomial")] == [1, 1, 0]
    assert "logit of the baseline risk where the prior is on the odds ratio" in text
    assert [work.split()[0] for work in references.cited(text)] == ["Altman", "Berger", "Walley"]


def test_the_code_for_a_set_leaves_its_names_alone():
    priors = ob.AnyOf({"Dr A's Beta(1, 1)": ob.Beta.from_mean(0.5, 2), "B": ob.Normal(0, 1)})
    assert eval(methods.call(priors), {"ob": ob}) == priors


def test_a_base_is_not_described_as_if_it_were_the_set():
    base = ob.Beta(1, 1)
    priors = {"a": base, "b": ob.Contaminated(base, 0.1), "c": ob.DensityRatio(base, 2)}
    lines = methods.described(priors)
    assert list(lines.values()) == [each.describe() for each in priors.values()]


def test_one_prior_over_completions_is_reported_as_ranges():
    data = ob.Incomplete(ob.Table(27, 268, 52, 255), missing=(3, 5))
    assert "least and greatest value" in ob.analyze(data, ob.Beta(1, 1)).document().methods()[0]
