"""The least and greatest answers over a set of priors, for a batch of data."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..numerics.arrays import Floats
from ..posterior.questions import Question
from ..priors.family import Claim, Data, Family, Member
from .answer import Bounds, Standing
from .problems import Arguments, Extremes, Problems
from .search import Search

_REASONS: dict[Standing, str] = {
    "single": "there is one prior",
    "proved": "a search found them, and branch and bound proved that no prior does better",
    "bracketed": "a search found them, and branch and bound proved only the wider outer bounds",
    "searched": "a deterministic search found them, with no proof",
}
_EVALUATED = "each listed prior was evaluated"


class Envelope:
    """The best over several families. It knows neither what they are nor what is in the data."""

    def __init__(self, families: Mapping[str, Family], data: Data) -> None:
        self.names, self.data = list(families), data
        self.searches = [Search(family, part, data) for part, family in enumerate(families.values())]
        self._width = max(len(family.ranges) for family in families.values())

    def both(self, question: Question, *arguments: Arguments) -> Floats:
        """The searched bounds (set of arguments, side, case)."""
        problems = Problems.of(question, len(self.data), *arguments)
        # Where the set makes no difference, the two can cross by a rounding error.
        return np.sort(problems.values(self.solve(problems).loss).reshape(len(arguments), 2, -1), axis=1)

    def bounds(self, question: Question, *arguments: Arguments) -> list[Bounds]:
        """The whole answer for one case, for each set of arguments."""
        problems = Problems.of(question, 1, *arguments)
        found = self.solve(problems)
        members, values = self.members(problems, found), problems.values(found.loss).tolist()
        is_searched, answers = self.needs_search(problems), []
        for low in range(0, len(values), 2):
            lower, upper = sorted(values[low : low + 2])
            outer: tuple[float, float] | None = lower, upper
            standing: Standing = "theorem"
            if is_searched:
                outer, standing = None, "searched"
            elif len(self.searches) == 1 and self.searches[0].family.is_single:
                standing = "single"
            reason = _REASONS.get(standing) or self._theorems(problems)
            answers.append(Bounds(lower, upper, (members[low], members[low + 1]), outer, standing, reason))
        return answers

    def solve(self, problems: Problems) -> Extremes:
        count = len(problems.cases)
        loss, outer = np.full((2, count), np.nan)
        found = Extremes(
            loss, np.zeros(count, np.intp), np.zeros((count, self._width)), outer, np.zeros(count, bool)
        )
        for search in self.searches:
            search.improve(problems, found)
        return found

    def needs_search(self, problems: Problems) -> bool:
        return any(search.grids(problems).is_searched for search in self.searches)

    def members(self, problems: Problems, found: Extremes) -> list[Member]:
        """What attains each bound."""
        members, values = [], problems.values(found.loss).tolist()
        columns = (problems.cases, problems.sides, problems.arguments.T, found.part, found.coordinates)
        for value, case, side, arguments, part, padded in zip(
            values, *(column.tolist() for column in columns), strict=True
        ):
            family = self.searches[part].family
            at, claim = (
                tuple(padded[: len(family.ranges)]),
                Claim(problems.question, (*arguments,), side, value),
            )
            member = family.attaining(self.data[np.array([case])], at, claim)
            members.append(replace(member, part=self.names[part], values=at))
        return members

    def _theorems(self, problems: Problems) -> str:
        link, families = problems.question.link(problems.arguments), (each.family for each in self.searches)
        return "; ".join(
            dict.fromkeys(_EVALUATED if each.is_single else each.theorem(link) for each in families)
        )
