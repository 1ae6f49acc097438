"""The one way to state a set of priors, in a study file, a saved result or a command.

A set is a family's name and its constructor's arguments: as a table, `{"kind": "beta", "alpha": [1, 2],
"beta": 1}`, or as text, `beta alpha=1:2 beta=1`. In text a set within a set stands in parentheses.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ..data.typed import NUMBER, events_and_total
from ..text import listed
from .arms import Arms
from .base import PriorSet
from .beta import Beta
from .contaminated import Contaminated
from .density_ratio import DensityRatio
from .dirichlet import Dirichlet
from .heterogeneity import HalfCauchy, HalfNormal, LogNormal
from .ignorance import NearIgnorance
from .kumaraswamy import Kumaraswamy
from .loglinear import LogLinear
from .mixture import Mixture
from .normal import Normal
from .spiked import Spiked
from .stepped import Stepped
from .union import AnyOf

DEEPEST = 12
Form = Callable[..., Any]  # a constructor, whose parameters are the keys


def _history(history: object, weight: Any, history_group: str | None = None) -> PriorSet:
    """Earlier data, as events/total, discounted by a weight. The other group's prior is uniform."""
    borrowed = Beta.from_history(*events_and_total("history", str(history)), weight)
    sets = {None: borrowed, "first": Arms(borrowed, Beta(1, 1)), "second": Arms(Beta(1, 1), borrowed)}
    if history_group not in list(sets):
        raise ValueError(f"history_group must be first or second; got {history_group!r}.")
    return sets[history_group]


def _log_linear(mean: Any, cov: Any) -> PriorSet:
    """Normal priors on the row, column and interaction effects. cov is nine numbers, or three variances."""
    if isinstance(cov, list) and len(cov) in (3, 9) and not isinstance(cov[0], list):
        cov = (np.diag(cov) if len(cov) == 3 else np.reshape(cov, (3, 3))).tolist()
    return LogLinear(mean, cov)


# A family answers to its name here, in any case and with or without the hyphens, and the keys given choose
# among its forms. Each form also answers to its name in Python, such as Beta.from_mean.
FAMILIES: dict[str, list[Form]] = {
    "dirichlet": [partial(Dirichlet, s=2)],
    "kumaraswamy": [Kumaraswamy],
    "beta": [Beta, Beta.from_mean],
    "history": [_history, Beta.from_history],
    "arms": [Arms],
    "normal": [Normal, Normal.from_odds_ratio],
    "named": [Normal.named],
    "neutral": [partial(Normal.named, "neutral", design=None)],
    "optimistic": [partial(Normal.named, "optimistic")],
    "pessimistic": [partial(Normal.named, "pessimistic")],
    "panel": [Normal.panel],
    "spanning": [Normal.spanning],
    "log-linear": [_log_linear],
    "near-ignorance": [NearIgnorance],
    "mixture": [Mixture],
    "contaminated": [Contaminated],
    "spiked": [Spiked],
    "density-ratio": [DensityRatio],
    "stepped": [Stepped],
    "any-of": [AnyOf],
    "half-normal": [HalfNormal],
    "half-cauchy": [HalfCauchy],
    "log-normal": [LogNormal],
}
FORMS = [form for forms in FAMILIES.values() for form in forms]
_NAMES = {getattr(form, "__qualname__", ""): [form] for form in FORMS} | FAMILIES
_KEY = r"""(?:"[^"]*"|'[^']*'|[\w-]+)\s*="""
# A new setting starts at a key or a parenthesis. Quotes hide what is in them.
_TOKEN = re.compile(rf"""(?<![=\s,])([\s,]+)(?={_KEY}|\()|"[^"]*"|'[^']*'|.""", re.DOTALL)


def from_spec(spec: Mapping[str, Any] | str, spell: Callable[[str], str] = str, depth: int = 0) -> Any:
    """The set that a table or a text states. `spell` gives a key as the user wrote it, for messages."""
    table = {"kind": spec} if isinstance(spec, str) else dict(spec)
    name, settings = _split(str(table.pop("kind", "")))
    if not (forms := _forms(name)):
        raise ValueError(
            f"{spell('kind')} must be one of {', '.join(FAMILIES)}, with any keys after it, as in "
            f"'beta alpha=0.5:2 beta=1'; got {name!r}."
        )
    form, given = _bind(name, forms, [*settings, *table.items()], spell)
    return form(**{key: from_data(each, key, depth + 1, keys(form)[key]) for key, each in given.items()})


def from_data(given: Any, key: str, depth: int = 0, parameter: inspect.Parameter | None = None) -> Any:
    """The value of a key: a number, a range, a word, a set, or a list or table of those."""
    if depth > DEEPEST:
        raise ValueError(f"sets, lists and tables may nest at most {DEEPEST} deep.")
    if isinstance(given, str):
        given = given.strip()
        if found := re.fullmatch(rf"({NUMBER})(?:\s*:\s*({NUMBER}))?", given):
            return float(found[1]) if found[2] is None else (float(found[1]), float(found[2]))
        if re.search("[(=]", given) or (_forms(given) and not (parameter and parameter.annotation is str)):
            given = {"kind": given}
        elif len(items := re.split("[,;]", given)) > 2:  # 1,5 may be a decimal, and must not become a range
            given = items
    if isinstance(given, Mapping) and isinstance(given.get("kind"), str):
        try:
            return from_spec(given, depth=depth)
        except (ValueError, TypeError) as error:
            raise ValueError(f"{key}: {error}") from error
    if isinstance(given, Mapping):
        return {name: from_data(each, name, depth + 1) for name, each in given.items()}
    return [from_data(each, key, depth + 1) for each in given] if isinstance(given, list) else given


def keys(form: Form) -> dict[str, inspect.Parameter]:
    """A form's parameters, but for any that the registry has set to None."""
    barred = [key for key, value in getattr(form, "keywords", {}).items() if value is None]
    return {key: each for key, each in inspect.signature(form).parameters.items() if key not in barred}


def _forms(name: str) -> list[Form]:
    plain = {re.sub("[-_]", "", each.lower()): forms for each, forms in _NAMES.items() if each}
    return plain.get(re.sub("[-_]", "", name.lower()), [])


def _split(text: str) -> tuple[str, list[tuple[str, str]]]:
    """A text's family and its settings. A set given without a key has the key ""."""
    words, depth = [""], 0
    for token in _TOKEN.finditer(re.sub(r"^\s*\((.*)\)\s*$", r"\1", text, flags=re.DOTALL)):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth < 0:
            break
        if token[1] and not depth:
            words.append("")
        else:
            words[-1] += token[0]
    if depth:
        raise ValueError(f"the parentheses do not match in {text!r}.")
    pairs = [re.findall(rf"({_KEY}|)(.*)", word, re.DOTALL)[0] for word in words[1:]]
    return words[0].strip(), [(key[:-1].strip().strip("\"'"), value) for key, value in pairs]


def _bind(
    name: str, forms: list[Form], settings: list[tuple[str, Any]], spell: Callable[[str], str]
) -> tuple[Form, dict[str, Any]]:
    """The form that takes exactly these settings. One that went unused would mislead, so it is refused."""

    def spelt(names: Iterable[str]) -> str:
        return listed([spell(each) if each else "so many sets" for each in names])

    hyphenated = {key.replace("_", "-"): key for form in forms for key in keys(form)}
    settings = [(hyphenated.get(key, key), value) for key, value in settings]
    named = [key for key, _ in settings if key]
    if twice := {key for key in named if named.count(key) > 1}:
        raise ValueError(f"The {name} family is given {spelt(sorted(twice))} twice: keep one.")
    form = max(forms, key=lambda form: len(keys(form).keys() & named))
    takes, usage = keys(form), ", or ".join(spelt(keys(each)) for each in forms)
    if "sets" in takes and "sets" not in named and settings:  # its parts, under names of the user's own
        parts = {
            key or str(place): {"kind": each} if isinstance(each, str) else each
            for place, (key, each) in enumerate(settings, 1)
        }
        return form, {"sets": parts if named else list(parts.values())}
    free = (key for key in takes if key not in named)
    given = {key or next(free, ""): value for key, value in settings}
    if unused := [key for key in given if key not in takes]:
        raise ValueError(
            f"The {name} family does not use {spelt(unused)} here: it takes {usage}. "
            "Leave out what it does not use, or choose another family."
        )
    if missing := [key for key, each in takes.items() if each.default is each.empty and key not in given]:
        raise ValueError(f"The {name} family needs {spelt(missing) if given else usage}.")
    return form, given
