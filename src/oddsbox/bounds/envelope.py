"""The least and greatest answers over a set of priors, for a batch of data."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..numerics.arrays import Floats
from ..numerics.threads import one_blas_thread
from ..posterior.questions import Question
from ..priors.family import Bound, Data, Family, Member
from .answer import Bounds, Standing
from .outer import Prover, is_in_reach
from .problems import Arguments, Extremes, Problems
from .search import Search

REASONS: dict[Standing, str] = {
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

    def both(self, question: Question, *arguments: Arguments, levels: Sequence[float] = ()) -> Floats:
        """The searched bounds (set of arguments, side, case). See `solve` for the `levels`."""
        problems = Problems.of(question, len(self.data), *arguments)
        values = problems.values(self.solve(problems, levels).loss)
        # Where the set makes no difference, the two can cross by a rounding error.
        return np.sort(values.reshape(len(arguments), 2, -1), axis=1)

    @one_blas_thread()
    def bounds(self, question: Question, *arguments: Arguments) -> list[Bounds]:
        """The whole answer for one case, for each set of arguments, with whatever proof there is."""
        problems = Problems.of(question, 1, *arguments)
        found = self.solve(problems)
        standings, outer = self._proved(problems, found)
        members, values = self.members(problems, found), problems.values(found.loss).tolist()
        answers = []
        for low, standing in zip(range(0, len(values), 2), standings, strict=True):
            lower, upper = sorted(values[low : low + 2])
            ends = None if outer is None else (min(outer[low], lower), max(outer[low + 1], upper))
            reason = REASONS.get(standing) or self.theorems(problems)
            answers.append(Bounds(lower, upper, (members[low], members[low + 1]), ends, standing, reason))
        return answers

    def solve(
        self, problems: Problems, levels: Sequence[float] = (), start: Extremes | None = None
    ) -> Extremes:
        """Search. Where a proof reaches, a tail's bounds are on the true side of each of the `levels`.

        Given members to `start` from, that proof takes the place of the search, so only the sides are true.
        """
        count = len(problems.cases)
        found = start or Extremes(
            np.full(count, np.nan), np.zeros(count, np.intp), np.zeros((count, self._width))
        )
        is_proved = levels and self.needs_search(problems) and self.can_prove(problems)
        for search in self.searches:
            if not (start and is_proved and all(each.points for each in search.grids(problems).regions)):
                search.improve(problems, found)
        if is_proved:
            with np.errstate(all="ignore"), one_blas_thread():
                Prover(self.searches, problems, found).clear(levels)
        return found

    def needs_search(self, problems: Problems) -> bool:
        return any(search.grids(problems).is_searched for search in self.searches)

    @property
    def unsearched(self) -> Standing:
        """The standing of bounds that need no search."""
        return "single" if len(self.searches) == 1 and self.searches[0].family.is_single else "theorem"

    def can_prove(self, problems: Problems) -> bool:
        with np.errstate(all="ignore"):
            return is_in_reach(self.searches, problems)

    def members(self, problems: Problems, found: Extremes) -> list[Member]:
        """What attains each bound."""
        members, values = [], problems.values(found.loss).tolist()
        columns = (problems.cases, problems.sides, problems.arguments.T, found.part, found.coordinates)
        for value, case, side, arguments, part, padded in zip(
            values, *(column.tolist() for column in columns), strict=True
        ):
            family = self.searches[part].family
            at = tuple(padded[: len(family.ranges)])
            bound = Bound(problems.question, tuple(arguments), side, value)
            member = family.attaining(self.data[np.array([case])], at, bound)
            at = member.values + at[len(member.values) :]  # a family may restate the first of them
            members.append(Member(member.prior, member.table, member.heterogeneity, self.names[part], at))
        return members

    def _proved(self, problems: Problems, found: Extremes) -> tuple[list[Standing], list[float] | None]:
        """The standing of each pair of bounds, and the outer value of each bound."""
        pairs = len(problems.cases) // 2
        if problems.question.is_sampled and not all(each.family.is_single for each in self.searches):
            return ["searched"] * pairs, None
        if not self.needs_search(problems):
            return [self.unsearched] * pairs, problems.values(found.loss).tolist()
        if not self.can_prove(problems):
            return ["searched"] * pairs, None
        with np.errstate(all="ignore"):
            outer, closed = Prover(self.searches, problems, found).outer()
        return ["proved" if both else "bracketed" for both in closed[::2] & closed[1::2]], outer.tolist()

    def theorems(self, problems: Problems) -> str:
        """Why these problems need no search."""
        link, families = problems.question.link(problems.arguments), (each.family for each in self.searches)
        return "; ".join(
            dict.fromkeys(_EVALUATED if each.is_single else each.theorem(link) for each in families)
        )
