"""Any effect's distribution for two independent groups, by one adaptive integral along its level curve.

Along the curve each logit is a function of v, so each group's risk becomes a variable V on one line,
and the effect is beyond the curve's exactly when the leading group's V exceeds the other's.
"""

import numpy as np

from ..numerics.arrays import Floats, Mask, Rows, where_true
from ..numerics.density import Density
from ..numerics.quadrature import NEGLIGIBLE, TO_RIGHT_END, TOLERANCE, WEIGHTS, adapt, panel_error
from .curves import curve_edges, density_along, log_stretch, trace
from .links import Link

RELATIVE_TOLERANCE = 1e-8


class LevelIntegral:
    """A `pair` (2, row) of logits against each other, at the effects x.

    The first leads where `positive`, and the second elsewhere. At x = 0 either may.
    """

    def __init__(
        self, logits: Density, link: Link, pair: Rows, x: Floats, positive: Mask, deep: bool
    ) -> None:
        self.logits, self.link, self.x, self.positive = logits, link, x, positive
        self.groups = np.where(positive, pair, pair[::-1])  # the leader, then the follower
        # v follows the narrower logit, which could not bear the rounding of a shift by a huge effect.
        curve, (lead_width, follow_width) = link.curve(np.abs(x)), logits.width[self.groups]
        self.curve = curve.slid(-curve.first_shift * (lead_width < follow_width))
        edges = logits.edges(self.groups.ravel(), deep)
        self.edges = curve_edges(self.curve, edges[: len(x)], edges[len(x) :])

    def survival(self) -> tuple[Floats, Floats]:
        """P(X > x), within an absolute tolerance, and the density."""

        def assemble(rows: Rows, numbers: Floats) -> tuple[Floats, Floats]:
            wins, errors = _wins(*numbers[:5])
            return np.array([wins, numbers[5].sum(axis=1)]), errors / TOLERANCE

        wins, density = adapt(self.edges, self._summarise, assemble)
        return np.where(self.positive, wins, 1 - wins), density

    def small_tail(self, upper: Mask) -> tuple[Floats, Floats]:
        """P(X > x) or P(X ≤ x), within a relative tolerance, and the density."""
        losing = upper != self.positive
        behind, ahead = self._outside(where_true(losing))

        def assemble(rows: Rows, numbers: Floats) -> tuple[Floats, Floats]:
            lead, follow, lead_error, follow_error, within, density = numbers
            tail, errors = _wins(lead, follow, lead_error, follow_error, within)
            if (lost := losing[rows]).any():
                losses, unsure = _wins(follow, lead, follow_error, lead_error, lead * follow - within)
                tail[lost] = (losses + behind[rows] * follow.sum(axis=1) + ahead[rows])[lost]
                errors[lost] = (unsure + behind[rows, None] * follow_error)[lost]
            budget = RELATIVE_TOLERANCE * np.abs(tail) + NEGLIGIBLE
            return np.array([np.maximum(tail, 0), density.sum(axis=1)]), errors / budget[:, None]

        tail, density = adapt(self.edges, self._summarise, assemble)
        return tail, density

    def density(self, corner_rates: Floats) -> Floats:
        """The density, within a relative tolerance."""

        def integrand(rows: Rows, v: Floats) -> Floats:
            first, _, second, _ = trace(self.curve, rows, v)
            lead, follow = self._log_pdfs(rows, first, second)
            return np.exp(lead + follow + log_stretch(self.curve, self.link, rows, v))

        return density_along(self.link, self.x, self.edges, corner_rates, integrand)

    def _outside(self, rows: Rows) -> Floats:
        """The chances that the leader falls short of the panels, and that the follower is past them."""
        chances = np.zeros(self.groups.shape)
        if len(rows):
            lead, _, follow, _ = trace(self.curve, rows, self.edges[rows][:, [0, -1]].T)
            groups, upper = self.groups[:, rows].ravel(), np.repeat([False, True], len(rows))
            tails = self.logits.tail(groups, np.append(lead[0], follow[1]), upper, deep=True)
            chances[:, rows] = tails.reshape(2, -1)
        return chances

    def _log_pdfs(self, rows: Rows, first: Floats, second: Floats) -> tuple[Floats, Floats]:
        both = self.logits.log_pdf(self.groups[:, rows].ravel(), np.concatenate([first, second], axis=1))
        return both[:, : len(rows)], both[:, len(rows) :]

    def _summarise(self, rows: Rows, v: Floats, half: Floats) -> Floats:
        """Each panel's two masses, their errors, the chance of a win within it, and a rough density."""
        first, first_slope, second, second_slope = trace(self.curve, rows, v)
        lead, follow = self._log_pdfs(rows, first, second)
        follow = follow + second_slope
        density = np.exp(lead + follow - self.link.log_slope(first))
        lead, follow = np.exp(lead + first_slope) * half, np.exp(follow) * half
        masses = WEIGHTS @ lead, WEIGHTS @ follow
        errors = panel_error(lead, masses[0]), panel_error(follow, masses[1])
        return np.array(
            [*masses, *errors, WEIGHTS @ (follow * (TO_RIGHT_END @ lead)), WEIGHTS @ density * half]
        )


def _wins(
    winner: Floats, loser: Floats, winner_error: Floats, loser_error: Floats, within: Floats
) -> tuple[Floats, Floats]:
    """The chance that the winner is to the right of the loser, from panel masses; and each panel's error."""
    winner_on, loser_so_far = np.cumsum(winner[:, ::-1], axis=1)[:, ::-1], np.cumsum(loser, axis=1)
    chance = within.sum(axis=1) + (loser[:, :-1] * winner_on[:, 1:]).sum(axis=1)
    return chance, winner_error * loser_so_far + loser_error * winner_on
