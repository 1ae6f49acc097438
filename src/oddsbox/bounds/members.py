"""A batch of precise priors, each with its data, and their answers to a question."""

from collections.abc import Callable

import numpy as np

from ..errors import ConvergenceError
from ..numerics.arrays import Floats, Rows, where_true
from ..numerics.batching import slices
from ..numerics.threads import one_blas_thread
from ..posterior.base import Parts
from ..posterior.links import Link
from ..posterior.questions import Question

AT_A_TIME = 8192

# A model, or the same by its natural parameters.
Posteriors = Callable[[Link, Rows, Floats], Parts]


class Members:
    """The posteriors are set up once, and serve any number of questions."""

    def __init__(self, model: Posteriors, link: Link, cases: Rows, values: Floats) -> None:
        self.values = values
        with np.errstate(all="ignore"), one_blas_thread():
            parts = model(link, cases, values)
        self._parts = []
        for members, posterior in parts:
            place = np.full(len(cases), -1)
            place[members] = np.arange(len(members))
            self._parts.append((place, posterior))

    def scores(self, question: Question, members: Rows, arguments: Floats) -> Floats:
        """The least and greatest scores (2, member), which differ only for a prior with several limits."""
        scores = np.array([[np.inf], [-np.inf]]).repeat(len(members), axis=1)
        # Overflow and underflow are expected far out in the tails. A NaN would reach the check below.
        with np.errstate(all="ignore"), one_blas_thread():
            for place, posterior in self._parts:
                held = where_true(place[members] >= 0)
                for at in (held[part] for part in slices(len(held), AT_A_TIME)):
                    score = question.score(posterior, place[members[at]], arguments[:, at])
                    scores[:, at] = np.minimum(scores[0, at], score), np.maximum(scores[1, at], score)
        if np.isnan(scores).any():
            raise ConvergenceError("A posterior quantity could not be computed in double precision.")
        return scores

    def answers(self, question: Question, *arguments: float) -> Floats:
        """Every member's least and greatest answer (2, member) to one question."""
        count = len(self.values)
        scores = self.scores(question, np.arange(count), np.outer(arguments, np.ones(count)))
        with np.errstate(over="ignore"):
            return question.value(scores)
