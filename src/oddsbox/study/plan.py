"""Reading a study file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import arguments
from ..analysis.claims import Claim
from ..analysis.criterion import Criterion
from ..api.tables import analyze
from ..data.incomplete import Incomplete
from ..data.table import Table
from ..files.plans import read_toml
from ..posterior.measures import MEASURES, Measure, as_measure
from ..priors.base import PriorSet
from ..priors.grammar import from_spec
from ..priors.union import as_priors
from ..text import listed
from .data import SOURCES, assumptions, located, with_missing
from .keys import checked, within

FORMAT = 1
_KEYS = {
    "format": object,
    "title": str,
    "level": object,
    "measures": list,
    "thresholds": dict,
    "priors": dict,
    "design": dict,
    "missing": dict,
}


@dataclass(frozen=True)
class Plan:
    """A checked study file, with its data. `text` is the file as written; `files` are those read."""

    title: str
    claims: list[Claim]
    priors: dict[str, PriorSet]
    data: Any
    files: list[Path]
    text: str

    @property
    def criteria(self) -> list[Criterion]:
        return list(dict.fromkeys(each.criterion for each in self.claims))

    @property
    def measures(self) -> list[Measure]:
        return list(dict.fromkeys(each.measure for each in self.criteria))


def read_plan(path: Path, is_design: bool = False) -> Plan:
    """With `is_design`, or with no data yet, the plan's data are its [design]."""
    with within(str(path)):
        text, given = read_toml(path)
        # First, because a later format may have keys that are unknown here.
        if type(version := given.get("format", 1)) is not int or not 1 <= version <= FORMAT:
            raise ValueError(
                f"format = {version!r} is not one that this release reads: give format = {FORMAT} or, if the "
                "file is from a later release, upgrade oddsbox."
            )
        checked(given, _KEYS | dict.fromkeys(SOURCES, dict))
        arguments.tail_probabilities(level := given.get("level", 0.95))
        claims, priors = _claims(given, level), _priors(given.get("priors", {}))
        data, files = _data(given, path, is_design)
    return Plan(given.get("title", "Prior sensitivity report"), claims, priors, data, files, text)


def _data(given: dict[str, Any], path: Path, is_design: bool) -> tuple[Any, list[Path]]:
    sources, files = [name for name in SOURCES if name in given], [path.absolute()]
    if is_design or "design" in given:
        with within("[design]"):
            assumed = assumptions(given.get("design", {}))
        if is_design or not sources:
            return assumed, files
    if len(sources) != 1:
        sections = listed([f"[{name}]" for name in SOURCES])
        raise ValueError(
            f"give the data in exactly one of {sections}; got {len(sources)}. "
            "With no data yet, give [design]."
        )
    # Last, so that a plan can be checked before its data exist.
    with within(f"[{sources[0]}]"):
        data: Any = SOURCES[sources[0]](section := given[sources[0]], path.parent)
    with within("[missing]"):
        data = with_missing(data, given["missing"]) if "missing" in given else data
    data = analyze(data) if isinstance(data, Table | Incomplete) else data
    return data, files + ([located(path.parent, section["file"])] if "file" in section else [])


def _claims(given: dict[str, Any], level: float) -> list[Claim]:
    with within("measures"):
        measures = [as_measure(name) for name in given.get("measures", ["or"])]
        if not measures:
            raise ValueError(f"list at least one of {', '.join(MEASURES)}.")
    with within("[thresholds]"):
        cuts = given.get("thresholds", {})
        # A measure's name may be in either case here too, but only once.
        spelt = {key.lower(): key for key in cuts}
        checked(cuts, {spelt.get(each.name, each.name): object for each in measures})
        asked = [(each, cut) for each in measures for cut in _listed(cuts.get(spelt.get(each.name), []))]
        return list(dict.fromkeys(_claim(measure, level, cut) for measure, cut in asked))


def _claim(measure: Measure, level: float, given: Any) -> Claim:
    """A bare number asks how likely the effect is to be greater."""
    if isinstance(given, str):
        return Claim.parse(f"{measure.name} {given}", level, example='"< 0.9"')
    return Claim(Criterion.of(measure, level, given))


def _listed(given: Any) -> list[Any]:
    return (given or [None]) if isinstance(given, list) else [given]


def _priors(given: dict[str, Any]) -> dict[str, PriorSet]:
    if (
        not given
        or isinstance(given.get("kind"), str)
        or not all(isinstance(spec, dict | str) for spec in given.values())
    ):
        raise ValueError(
            'give each set of priors a section with a name, such as [priors.vague], and a kind = "...".'
        )
    priors = {}
    for name, spec in given.items():
        with within(f"[priors.{name}]"):
            priors[name] = as_priors(from_spec(spec))
            priors[name].families()  # refuses a set that belongs to one group
    return priors
