"""Results as strict JSON: a set of priors is its spec, and an infinity is a string."""

import json
import math
from dataclasses import is_dataclass
from typing import Any

from ..analysis.quantities import SIDES
from ..bounds.answer import Bounds
from ..priors.base import PriorSet
from .methods import standing
from .terminal import plain


def as_json(data: dict[str, Any]) -> str:
    return json.dumps(_strict(data), indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _strict(value: Any) -> Any:
    if isinstance(value, PriorSet):
        return value.spec()
    if isinstance(value, Bounds):
        attaining = [
            f"{side}_{name}" for name in ("prior", "part", "table", "heterogeneity") for side in SIDES
        ]
        names = [*SIDES, *(name for name in attaining if getattr(value, name) not in (None, ""))]
        names += ["method", "outer", "standing", "reason"]
        return {name: _strict(getattr(value, name)) for name in names} | {"proof": plain(standing(value))}
    if isinstance(value, dict) or is_dataclass(value):
        return {
            name: _strict(item) for name, item in (value if isinstance(value, dict) else vars(value)).items()
        }
    if isinstance(value, list | tuple):
        return list(map(_strict, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
