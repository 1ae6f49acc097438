"""What one pool keeps between questions: its likelihood, and the grids on which priors are weighed."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...errors import ConvergenceError
from ...numerics.arrays import Floats, Rows, where_true
from ...numerics.batching import slices
from .mesh import Joint, Mesh, Priors, Weight
from .spreads import Fixed
from .surface import Surface

# A log likelihood beyond this size has rounding errors that reach the eighth digit of a probability.
MAX_CONFLICT = 1e9
KEPT_MESHES, VAGUE = 200, 16


class Cut(NamedTuple):
    """The part of a posterior above or below x: in "mean", in "tau", or in "new" study's effect."""

    of: str
    x: float
    upper: bool


class Weighed:
    """A batch of posteriors, in groups that each share a grid."""

    def __init__(self, joints: list[Joint], count: int) -> None:
        self.joints, self.log_mass = joints, np.empty(count)
        self._group, self._place = np.empty((2, count), dtype=np.intp)
        for number, joint in enumerate(joints):
            self.log_mass[joint.rows], self._group[joint.rows] = joint.log_mass, number
            self._place[joint.rows] = np.arange(len(joint.rows))

    def each(self, rows: Rows, answer: Callable[[Joint, Rows, Rows], Floats], *shape: int) -> Floats:
        """The answers (*shape, row), each given its group, its place there, and its place among the rows."""
        answers, groups = np.empty((*shape, len(rows))), self._group[rows]
        for number in set(groups.tolist()):
            own = where_true(groups == number)
            for at in (own[part] for part in slices(len(own), 1024)):
                answers[..., at] = answer(self.joints[number], self._place[rows[at]], at)
        return answers


class Evidence:
    def __init__(self, surface: Surface) -> None:
        self.surface, self.decay = surface, surface.decay
        self._mesh = lru_cache(KEPT_MESHES)(self._new_mesh)

    def weigh(
        self,
        priors: Priors,
        weight: Weight | None = None,
        cut: Cut | None = None,
        whole: Floats | None = None,
        deep: str = "",
    ) -> Weighed:
        """The posteriors, times a weight. For the part past a cut, give the log masses of the `whole`.

        The grids also resolve the tails of the quantity that `deep` names, as a cut would name it.
        """
        count, joints = len(priors.mean), []
        least = np.full(count, -np.inf) if whole is None else whole - 700
        centre, width = self.surface.peak
        # A prior much narrower than the common grid's panels shares a grid only with its like.
        is_firm = (priors.sd > 0) & (priors.sd < np.maximum(np.abs(priors.peak - centre) / 20, width / 4))
        sd = 4 ** np.round(np.log(np.where(is_firm, priors.sd, 1)) / np.log(4))
        keys = np.where(is_firm, np.round(priors.peak / (32 * sd)) * (32 * sd) + 1j * sd, 0)
        is_fixed = isinstance(priors.spreads, Fixed)
        finest = np.inf if is_fixed else priors.spreads.landmarks()[0].min(initial=np.inf)
        # Nor does a vague one widen the grid of those that come after it.
        kind = priors.order, deep, bool(priors.sd.all()), bool((priors.sd > VAGUE).any())
        for key in dict.fromkeys(keys.tolist()):
            unit = 4 ** np.floor(np.log(min(width, key.imag or np.inf, finest)) / np.log(4) + 1)
            mesh = self._mesh(float(unit), key, kind, cut)
            own = where_true(keys == key)
            for rows in (
                own[part] for part in slices(len(own), 128 if is_fixed or not priors.sd.all() else 1024)
            ):
                for joint in mesh.weigh(priors.take(rows), least[rows], weight, deep):
                    joint.rows = rows[joint.rows]
                    joints.append(joint)
        weighed = Weighed(joints, count)
        if weight is None and whole is None and priors.sd.all() and (weighed.log_mass < -MAX_CONFLICT).any():
            raise ConvergenceError(
                "The studies are thousands of standard deviations from each other or from a prior, which is "
                "more than double precision can integrate. Allow more heterogeneity, or widen the prior."
            )
        return weighed

    def _new_mesh(self, unit: float, firm: complex, kind: Hashable, cut: Cut | None) -> Mesh:
        if cut is None:
            return Mesh.about(self.surface, unit, firm)
        means, taus = (base := self._mesh(unit, firm, kind, None)).means, base.taus
        if cut.of == "new":
            place = means.place(np.array([cut.x]))
            means = means.covering(cut.x, cut.x).with_edges(
                place + np.outer([-1, 0, 1], 0.2 ** np.arange(1, 4))
            )
        elif cut.of == "mean":
            means = means.beyond(cut.x, cut.upper)
        else:
            taus = taus.beyond(cut.x, cut.upper)
        return Mesh(self.surface, means, taus)
