"""Reading a study file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import arguments
from ..analysis.criterion import Criterion
from ..files.plans import read_toml
from ..posterior.measures import MEASURES, Measure, as_measure
from ..priors.base import PriorSet
from ..priors.grammar import from_spec
from ..priors.union import as_priors
from ..text import listed
from .data import SOURCES, located
from .keys import checked, within

FORMAT = 1
_KEYS = {
    "format": object,
    "title": str,
    "level": object,
    "measures": list,
    "thresholds": dict,
    "priors": dict,
}


@dataclass(frozen=True)
class Plan:
    """A checked study file, with its data. `text` is the file as written; `files` are those read."""

    title: str
    criteria: list[Criterion]
    priors: dict[str, PriorSet]
    data: Any
    files: list[Path]
    text: str

    @property
    def measures(self) -> list[Measure]:
        return list(dict.fromkeys(each.measure for each in self.criteria))


def read_plan(path: Path) -> Plan:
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
        criteria, priors = _criteria(given, level), _priors(given.get("priors", {}))
        sources = [name for name in SOURCES if name in given]
        if len(sources) != 1:
            sections = listed([f"[{name}]" for name in SOURCES])
            raise ValueError(f"give the data in exactly one of {sections}; got {len(sources)}.")
        # Last, so that a plan can be checked before its data exist.
        with within(f"[{sources[0]}]"):
            data = SOURCES[sources[0]](section := given[sources[0]], path.parent)
        files = [path.absolute(), *([located(path.parent, section["file"])] if "file" in section else [])]
    return Plan(given.get("title", "Prior sensitivity report"), criteria, priors, data, files, text)


def _criteria(given: dict[str, Any], level: float) -> list[Criterion]:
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
        return list(dict.fromkeys(Criterion.of(measure, level, cut) for measure, cut in asked))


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
