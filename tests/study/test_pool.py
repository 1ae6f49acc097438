from pathlib import Path

import pandas as pd
import pytest
from scipy.special import expit, logit

import oddsbox as ob

FROZEN = Path(__file__).with_name("format-1")


def test_frozen_pool():
    study = ob.run_study(FROZEN / "pool.toml")
    tables = pd.DataFrame([[1, 39, 2, 34], [2216, 26795, 2103, 26936]], columns=list("abcd"))
    median = ob.pool(tables, ob.Normal(0, 2), heterogeneity=ob.HalfNormal(0.5), measure="log_or").quantile(
        0.5
    )
    rows = study.frame.set_index("measure")
    assert rows.loc["rd", "median_lower"] == pytest.approx(expit(logit(0.1) + median.lower) - 0.1)
    assert set(rows["left_out"]) == {"unreported (row 4)"} and "unreported (row 4)" in study.text()


def test_frozen_strata_have_a_common_effect():
    tables = pd.DataFrame([[3, 17, 8, 11], [0, 9, 2, 10]], columns=list("abcd"))
    common = ob.pool(tables, ob.Normal(0, 2), heterogeneity=0).interval()
    assert ob.run_study(FROZEN / "strata.toml").frame["interval_upper"][0] == pytest.approx(common.upper)
