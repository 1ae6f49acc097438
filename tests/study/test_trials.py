from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom, fisher_exact, hypergeom

import oddsbox as ob

FROZEN = Path(__file__).with_name("format-1")


def power_of_fishers_test(n1, n2):
    a, c = np.indices((n1 + 1, n2 + 1))
    return (binom.pmf(a, n1, 0.15) * binom.pmf(c, n2, 0.45))[
        hypergeom.cdf(a, n1 + n2, a + c, n1) <= 0.025
    ].sum()


def test_frozen_design():
    study = ob.run_study(FROZEN / "design.toml")
    fisher, sceptical = (row for _, row in study.frame.iterrows())
    assert fisher["power"] == pytest.approx(power_of_fishers_test(60, 40))
    assert fisher[["least_size1", "least_size2"]].tolist() == [66, 44]
    assert power_of_fishers_test(65, 43) < 0.9 < power_of_fishers_test(66, 44)
    assert sceptical["prior_p_greater_lower"] == pytest.approx(0.5)
    assert study.html().count("<img") + study.html().count("<svg") >= 2


def test_frozen_missing():
    study = ob.run_study(FROZEN / "missing.toml")
    row = study.frame.iloc[0]
    assert row["p_greater_upper"] == pytest.approx(fisher_exact([[6, 38], [18, 28]], "less").pvalue)
    assert (row["verdict"], row["verdict_all_completions"]) == ("less", "depends on prior")
    assert "all completions" in study.text()


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ("[table]\ncounts = [[1, 2], [3, 4]]\n[missing]", r"\[missing\]: these data lack no outcomes"),
        ("[table]\ncounts = [[1, 2], [3, 4]]\n[missing]\npatients = [1, -2]", "whole numbers"),
        ("[design]\nsizes = [9, 9]\nrisk = [0.1, 0.2]", "Did you mean 'risks'"),
        ("[design]\nrisks = [10, 20]", r"\[design\]: The first group's risk"),
    ],
)
def test_refusals(tmp_path, sections, cause):
    (plan := tmp_path / "plan.toml").write_text(f'{sections}\n[priors]\nflat = "beta alpha=1 beta=1"\n')
    with pytest.raises(ValueError, match=cause):
        ob.run_study(plan)
