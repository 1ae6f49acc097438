"""How much heterogeneity a pool's verdict can bear."""

import numpy as np

from ...priors.doubt import Doubt
from ...priors.heterogeneity import Tau
from ..criterion import Criterion
from ..tipping import TippingPoint, tipping
from .result import PoolAnalysis

# At a τ of 10, two studies' odds ratios would typically differ ten thousandfold.
FIXED_TAU = Doubt(
    Tau,
    (0.0, *np.geomspace(0.01, 10, 13).tolist()),
    nested=False,
    noun="τ",
    phrase="a fixed between-study sd τ of {}",
    words="the priors for the mean effect, with τ fixed",
)


def tipping_tau(result: PoolAnalysis, criterion: Criterion) -> TippingPoint:
    if result.of == "tau":
        raise ValueError("tipping_tau is for the pool or its new study, not for τ itself.")
    return tipping(result, criterion, FIXED_TAU, "heterogeneity")
