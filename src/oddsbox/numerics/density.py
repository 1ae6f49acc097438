"""A batch of smooth unimodal densities on the line, each known by its log up to a constant."""

from functools import cached_property

import numpy as np

from .arrays import Floats, Mask, Rows, where_true
from .batching import by_size
from .quadrature import NEGLIGIBLE, TOLERANCE, between, graded, integrate
from .roots import Function, climb, solve

# Panel edges lie where the log density has fallen by these amounts. The first three hold all but
# 1e-13 of the mass; the rest go on until doubles underflow.
DROPS = np.array([3.4, 13.5, 30, 55, 90, 140, 210, 300, 410, 540, 700])
BULK = 3
MAX_LATTICE = 512
# For this few cheap densities, finding all the edges at once costs less than a second call would.
FEW = 4
_WAVES = np.array([wave(0.985 * np.pi * np.arange(2 * MAX_LATTICE)) for wave in (np.cos, np.sin)])
_TOWARDS_KINK = np.array([0, 1e-3, -1e-3, 0.05, -0.05])


class Density:
    """Densities given by `log_kernel(rows, x)`, with points near their modes and the peaks' widths.

    `anchors` are the points, a few a row, near which a wide density may bend sharply.
    """

    def __init__(
        self, log_kernel: Function, mode: Floats, width: Floats, anchors: Floats, is_cheap: bool = False
    ) -> None:
        self.log_kernel, self.mode, self.width, self.anchors = log_kernel, mode, width, anchors
        self.rows, self._is_eager = np.arange(len(mode)), is_cheap and len(mode) <= FEW
        self.top = log_kernel(self.rows, mode)
        # A kernel of great magnitude carries rounding noise that no refinement removes.
        self.tolerance = np.maximum(TOLERANCE, 1e-15 * np.abs(self.top))
        self._reaches = np.full((2, len(DROPS), len(mode)), np.nan)

    @classmethod
    def near(cls, log_kernel: Function, start: Floats, scale: Floats, anchors: Floats) -> "Density":
        """Densities whose modes are still to be found, from a guess."""
        return cls(log_kernel, *climb(log_kernel, start, scale), anchors)

    def log_height(self, rows: Rows, x: Floats) -> Floats:
        """The log density relative to its value at the mode."""
        return self.log_kernel(rows, x) - self.top[rows]

    @cached_property
    def area(self) -> Floats:
        """The integral of the height."""
        return np.asarray(self._integrals(self.rows, lambda rows, x: np.ones((1, 1, 1)))[0])

    @cached_property
    def log_mass(self) -> Floats:
        """The log of the kernel's integral."""
        return self.top + np.log(self.area)

    def log_pdf(self, rows: Rows, x: Floats) -> Floats:
        return self.log_kernel(rows, x) - self.log_mass[rows]

    def pdf(self, rows: Rows, x: Floats) -> Floats:
        """The density at any x, however far out."""
        near = self._within_range(rows, x)
        return np.where(near == x, np.exp(self.log_pdf(rows, near)), 0)

    def expect(self, rows: Rows, functions: Function, slack: float = 0.0) -> Floats:
        """The expectations (function, row) of functions that return (function, node, row).

        They have a small error beside the functions' mean size, or beside the `slack` if that is more.
        """
        return self._integrals(rows, functions, slack) / self.area[rows]

    def partial_area(self, rows: Rows, x: Floats, upper: Mask, deep: bool) -> Floats:
        """The integral of the height above or below x. With `deep`, small ones keep their digits."""
        edges = self._edges(rows, slice(BULK), [self._further(rows, x, upper)] if deep else [])
        edges = between(edges, np.where(upper, x, -np.inf), np.where(upper, np.inf, x))

        def height(at: Rows, points: Floats) -> Floats:
            return np.exp(self.log_height(rows[at], points))[None]

        return np.asarray(integrate(height, edges, self.tolerance[rows])[0])

    def tail(self, rows: Rows, x: Floats, upper: Mask, deep: bool) -> Floats:
        """The probability above or below x."""
        return self.partial_area(rows, x, upper, deep) / self.area[rows]

    def edges(self, rows: Rows, deep: bool) -> Floats:
        """Panel edges (row, edge) that span the bulk of each density or, with `deep`, all of it."""
        return self._edges(rows, slice(None if deep else BULK), [])

    @cached_property
    def window(self) -> tuple[Floats, Floats]:
        """The ends of the bulk."""
        left, right = self._reach(self.rows, slice(BULK - 1, BULK))[:, 0]
        return self.mode - left, self.mode + right

    @cached_property
    def bandwidth(self) -> Floats:
        """A frequency past which the characteristic function should be under 1e-10.

        It is that of a log-gamma density of the same width. Whoever relies on it checks it.
        """
        return np.sqrt(50 / self.width**2 + 280)

    @cached_property
    def lattice_size(self) -> Rows:
        """How many equally spaced points carry that bandwidth; over MAX_LATTICE where too many do."""
        low, high = self.window
        return np.minimum((high - low) * self.bandwidth / np.pi + 2, MAX_LATTICE + 1).astype(np.intp)

    def lattice(self, rows: Rows, size: int) -> tuple[Floats, Floats]:
        """Equally spaced points (point, row) across the bulk, and the heights there."""
        low, high = self.window[0][rows], self.window[1][rows]
        points = low + np.arange(size)[:, None] * ((high - low) / (size - 1))
        return points, np.exp(self.log_height(rows, points))

    def on_lattice(self, rows: Rows, functions: Function, slack: float = 0.0) -> tuple[Floats, Mask]:
        """Integrals against the height by the trapezoid rule, and the rows for which that proves enough."""
        count = len(functions(rows[:0], np.empty((1, 0))))
        sums, settled = np.empty((count, len(rows))), np.zeros(len(rows), dtype=bool)
        easy = where_true(self.lattice_size[rows] <= MAX_LATTICE)
        for part, size in by_size(self.lattice_size[rows[easy]]):
            at = easy[part]
            points, heights = self.lattice(rows[at], size)
            values = functions(rows[at], points) * heights
            sums[:, at] = values.sum(axis=1) * ((points[-1] - points[0]) / (size - 1))
            scale = np.abs(values).sum(axis=1) + slack
            cut_off = (np.abs(values[:, 0]) + np.abs(values[:, -1])) * size
            settled[at] = ((cut_off <= 3e-9 * scale) & (ripple(values) <= 1e-7 * scale)).all(axis=0)
        return sums, settled

    def _integrals(self, rows: Rows, functions: Function, slack: float = 0.0) -> Floats:
        """On the lattice, or else on panels: across all of the range only if the functions grow fast."""
        sums, settled = self.on_lattice(rows, functions, slack)
        for levels in (slice(BULK + 1), slice(None)):
            if not len(hard := rows[~settled]):
                break

            def weighted(at: Rows, x: Floats, hard: Rows = hard) -> Floats:
                return functions(hard[at], x) * np.exp(self.log_height(hard[at], x))

            edges, floor = self._edges(hard, levels, []), slack * self.width[hard] + NEGLIGIBLE
            sums[:, ~settled] = found = integrate(weighted, edges, self.tolerance[hard], TOLERANCE * floor)
            cut_off = np.abs(weighted(np.arange(len(hard)), edges.T[[0, -1]])).sum(axis=1) * np.ptp(
                edges, axis=1
            )
            settled[~settled] = (cut_off <= 1e-14 * (np.abs(found) + floor)).all(axis=0)
        return sums

    def _edges(self, rows: Rows, levels: slice, more: list[Floats]) -> Floats:
        left, right = self._reach(rows, levels)
        mode = self.mode[rows]
        return graded(np.sort(np.vstack([mode - left, mode, mode + right, *more]).T), self.anchors[rows])

    def _within_range(self, rows: Rows, x: Floats) -> Floats:
        """The points, held where the density underflows: a kernel may not bear a visit from further out."""
        (left, right), mode = self._reach(rows, slice(BULK - 1, BULK))[:, 0], self.mode[rows]
        if len(far := where_true((x < mode - 6 * left) | (x > mode + 6 * right))):
            (left, right), x = self._reach(rows[far], slice(-1, None))[:, 0], x.copy()
            x[far] = np.clip(x[far], mode[far] - left, mode[far] + right)
        return x

    def _further(self, rows: Rows, x: Floats, upper: Mask) -> Floats:
        """Edges (edge, row) across the whole of the tail beyond x."""
        sign, mode = 2.0 * upper - 1, self.mode[rows]
        start = self._within_range(rows, np.where(sign * (x - mode) > 0, x, mode))
        length = self._distance(rows, start, sign, np.full(len(rows), 40.0))
        return np.asarray(start + sign * length * np.array([[0], [0.3], [1]]))

    def _reach(self, rows: Rows, levels: slice) -> Floats:
        """The distances (side, level, row) from the mode to the given drops, found once."""
        known = self._reaches[:, levels]
        if np.isnan(known[:, :, rows]).any():
            wanted = np.zeros(self._reaches.shape, dtype=bool)
            if self._is_eager:
                wanted[:] = True
            else:
                wanted[:, levels, rows] = True
            side, level, row = (wanted & np.isnan(self._reaches)).nonzero()
            self._reaches[side, level, row] = self._distance(
                row, self.mode[row], 2.0 * side - 1, DROPS[level]
            )
        return known[:, :, rows]

    def _distance(self, rows: Rows, start: Floats, sign: Floats, drop: Floats) -> Floats:
        """How far on from the start the log density has fallen by a further drop."""
        top = self.top[rows] if (start == self.mode[rows]).all() else self.log_kernel(rows, start)
        fallen = np.maximum(self.top[rows] - top, 0)

        def log_height(at: Rows, distance: Floats) -> Floats:
            return self.log_kernel(rows[at], start[at] + sign[at] * distance) - top[at]

        return _distance(
            log_height, self.width[rows] * (np.sqrt(2 * (fallen + drop)) - np.sqrt(2 * fallen)), drop
        )


class Kinked(Density):
    """Densities that are not smooth at 0."""

    def _edges(self, rows: Rows, levels: slice, more: list[Floats]) -> Floats:
        edges = super()._edges(rows, levels, more)
        return between(np.hstack([edges, self.width[rows, None] * _TOWARDS_KINK]), edges[:, 0], edges[:, -1])

    @cached_property
    def lattice_size(self) -> Rows:
        low, high = self.window
        return np.where((low < 0) & (high > 0), MAX_LATTICE + 1, super().lattice_size)


def area_beyond(
    log_height: Function, slope: Floats, curvature: Floats, drop: Floats, anchors: Floats
) -> Floats:
    """The integrals of unimodal heights from 0, where they are 1, to a relative error of about e^−drop.

    The log heights' `slope` downwards and `curvature` at 0 need only be rough.
    """
    drop = np.maximum(drop, 3)
    length = _distance(log_height, 2 * drop / (slope + np.sqrt(slope**2 + 2 * curvature * drop)), drop)
    edges = graded(np.array([0 * length, 0.45 * length * (drop > 18), length]).T, anchors)
    tolerance = np.maximum(np.exp(-drop), TOLERANCE)
    return np.asarray(integrate(lambda at, x: np.exp(log_height(at, x))[None], edges, tolerance)[0])


def _distance(log_height: Function, start: Floats, drop: Floats) -> Floats:
    """About how far from 0 each log height has fallen by its drop."""

    # In logs of both, the drop is nearly linear in the distance, for normal and exponential tails alike.
    def gap(at: Rows, log_distance: Floats) -> tuple[Floats, Floats]:
        fall = -log_height(at, np.exp(log_distance) * np.array([[1], [1.01]]))
        here, beyond = np.log(np.maximum(fall, 1e-300) / drop[at])
        slope = (beyond - here) * 100
        # Just past a cliff is near enough: a last step back could end on top of it.
        return np.where((slope > 6) & (here > 0) & (here <= 0.5), 0, here), slope

    return np.exp(solve(gap, np.log(start), np.full_like(start, 0.5), (-60, 300), tolerance=0.5))


def ripple(values: Floats) -> Floats:
    """The content of lattice values (…, point, row) near the highest frequency that the lattice holds."""
    return np.asarray(np.abs(_WAVES[:, : values.shape[-2]] @ values).sum(axis=-2))
