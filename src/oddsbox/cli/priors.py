"""From the prior options to a set of priors."""

import inspect
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from ..priors.arms import Arms, GroupSet
from ..priors.base import PriorSet
from ..priors.beta import Beta
from ..priors.dirichlet import Dirichlet
from ..priors.ignorance import NearIgnorance
from ..priors.kumaraswamy import Kumaraswamy
from ..priors.loglinear import LogLinear
from ..priors.normal import Normal
from . import values
from .options import PriorOptions, flag, given

# One way to state a set. Its parameters are the options that it takes, as text.
Form = Callable[..., PriorSet]


def priors_from(options: PriorOptions) -> PriorSet:
    typed = given(options)
    family = typed.pop("prior", "dirichlet")
    subject = f"--prior {family}" if options.prior else "The default --prior, dirichlet,"
    form = _choose(_family("--prior", family, FAMILIES), typed, subject, flag)
    with values.in_option_terms(typed):
        return form(**typed)


def _of_ranges(make: Form) -> Form:
    """The form of a constructor whose arguments are all numbers or ranges."""

    def form(**typed: str) -> PriorSet:
        return make(**{name: values.number_or_range(name, text) for name, text in typed.items()})

    vars(form)["__signature__"] = inspect.signature(make)
    return form


def _dirichlet(s: str = "2", t: str | None = None) -> PriorSet:
    return Dirichlet(values.number_or_range("s", s), None if t is None else values.ranges("t", t, 4))


def _borrowed(history: str, weight: str) -> GroupSet:
    events, total = values.events_and_total("history", history)
    return Beta.from_history(events, total, values.number_or_range("weight", weight))


def _history(history: str, weight: str, history_group: str | None = None) -> PriorSet:
    # The other group has the prior that this one has with no history.
    borrowed, uniform = _borrowed(history, weight), Beta(1, 1)
    if history_group not in ("first", "second"):
        raise ValueError(
            "Which group are the historical data about? Give --history-group first, or --history-group "
            "second for historical controls."
        )
    return Arms(borrowed, uniform) if history_group == "first" else Arms(uniform, borrowed)


def _arms(first: str, second: str) -> PriorSet:
    return Arms(_arm("--first", first), _arm("--second", second))


def _arm(option: str, text: str) -> Any:
    """One group's set, from text such as "beta mean=0:1 strength=2"."""
    family, *settings = re.split(r"[\s,]+", text.strip())
    forms = _family(f"{option}'s family", family, GROUP_FAMILIES)
    typed = dict(setting.split("=", 1) for setting in settings if "=" in setting)
    if len(typed) != len(settings):
        raise ValueError(
            f"{option} must name each setting once, as in 'beta alpha=0.5:2 beta=1'; got {text!r}."
        )
    form = _choose(forms, typed, f"{option} {family}", "{}=".format)
    try:
        return form(**typed)
    except (ValueError, TypeError) as error:
        raise ValueError(f"{option}: {error}") from error


def _neutral(strength: str) -> PriorSet:
    return Normal.named("neutral", strength)


def _hopeful(belief: str, strength: str, design: str) -> PriorSet:
    return Normal.named(belief, strength, values.number("design", design))


def _spanning(design: str) -> PriorSet:
    return Normal.spanning(values.number("design", design))


def _log_linear(mean: str, cov: str) -> PriorSet:
    entries = [values.number("cov's every entry", entry) for entry in re.split("[,;]", cov)]
    if len(entries) not in (3, 9):
        raise ValueError(f"cov must be nine numbers by rows, or three variances, with commas; got {cov!r}.")
    matrix = np.diag(entries) if len(entries) == 3 else np.reshape(entries, (3, 3))
    return LogLinear(values.ranges("mean", mean, 3), matrix.tolist())


GROUP_FAMILIES: dict[str, list[Form]] = {
    "kumaraswamy": [_of_ranges(Kumaraswamy)],
    "beta": [_of_ranges(Beta), _of_ranges(Beta.from_mean)],
    "history": [_borrowed],
}
FAMILIES: dict[str, list[Form]] = {
    "dirichlet": [_dirichlet],
    **GROUP_FAMILIES,
    "history": [_history],
    "arms": [_arms],
    "normal": [_of_ranges(Normal), _of_ranges(Normal.from_odds_ratio)],
    "neutral": [_neutral],
    "optimistic": [partial(_hopeful, "optimistic")],
    "pessimistic": [partial(_hopeful, "pessimistic")],
    "spanning": [_spanning],
    "log-linear": [_log_linear],
    "near-ignorance": [_of_ranges(NearIgnorance)],
}


def _family(subject: str, name: str, families: dict[str, list[Form]]) -> list[Form]:
    for known, forms in families.items():
        if known.replace("-", "") == re.sub("[-_]", "", name.lower()):
            return forms
    raise ValueError(f"{subject} must be one of {', '.join(families)}; got {name!r}.")


def _choose(forms: list[Form], typed: dict[str, str], subject: str, spell: Callable[[str], str]) -> Form:
    """The form that takes exactly the options typed. One that went unused would mislead, so it is refused."""

    def listed(names: Iterable[str]) -> str:
        return " and ".join(map(spell, names))

    takes = {form: inspect.signature(form).parameters for form in forms}
    form = max(forms, key=lambda form: len(typed.keys() & takes[form]))
    usage = ", or ".join(map(listed, takes.values()))
    if unused := [name for name in typed if name not in takes[form]]:
        raise ValueError(
            f"{subject} does not use {listed(unused)} here: it takes {usage}. "
            "Leave out what it does not use, or choose another family."
        )
    if missing := [name for name, p in takes[form].items() if p.default is p.empty and name not in typed]:
        raise ValueError(f"{subject} needs {listed(missing) if typed else usage}.")
    return form
