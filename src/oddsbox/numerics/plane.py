"""A batch of log-concave densities in the plane, integrated line by line."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Rows
from .density import Density
from .interpolation import Interpolant

PlaneFunction = Callable[[Rows, Floats, Floats], Floats]


class Axis(NamedTuple):
    """A linear function of the point. It has the value u on the line u·offset + t·direction."""

    offset: tuple[int, int]
    direction: tuple[int, int]


FIRST, SECOND, CONTRAST = Axis((1, 0), (0, 1)), Axis((0, 1), (1, 0)), Axis((1, 0), (1, 1))


class Plane:
    """Densities `log_kernel(rows, x, y)`, with a rough `centre` (row, 2) and `precision` (row, 2, 2).

    The rough normal shape only starts the searches for each peak: no result rests on it.
    """

    def __init__(self, log_kernel: PlaneFunction, centre: Floats, precision: Floats) -> None:
        self.log_kernel, self.centre, self.precision = log_kernel, centre, precision
        self._marginals: dict[Axis, Density] = {}

    def section(self, axis: Axis, rows: Rows, u: Floats) -> Density:
        """The kernels along the lines where the axis has the values u."""
        pull = self.precision[rows] @ axis.direction
        stiffness = pull @ axis.direction
        # t is the stiffer of the coordinates that move, as it could not bear the rounding of adding a huge u.
        stiffer = (np.diagonal(self.precision, axis1=1, axis2=2)[rows] * axis.direction).argmax(axis=1)
        origin = u * (
            np.array(axis.offset)[:, None] - np.outer(axis.direction, np.take(axis.offset, stiffer))
        )
        start = (pull * (self.centre[rows] - origin.T)).sum(axis=1) / stiffness

        def log_kernel(at: Rows, t: Floats) -> Floats:
            x, y = (
                base + t if moves else base for base, moves in zip(origin[:, at], axis.direction, strict=True)
            )
            return self.log_kernel(rows[at], x, y)

        anchors = -origin.T  # where a coordinate is 0
        return Density.near(log_kernel, start, stiffness**-0.5, anchors)

    def log_marginal(self, axis: Axis) -> Interpolant:
        """The log of the kernel's integral along each line."""

        def along_lines(rows: Rows, u: Floats) -> Floats:
            return self.section(axis, np.broadcast_to(rows, u.shape).ravel(), u.ravel()).log_mass.reshape(
                u.shape
            )

        across = np.linalg.inv(np.array([axis.offset, axis.direction]).T)[0]
        variance = self.precision @ axis.direction @ axis.direction / np.linalg.det(self.precision)
        return Interpolant(along_lines, self.centre @ across, np.sqrt(variance))

    def marginal(self, axis: Axis) -> Density:
        if axis not in self._marginals:
            table = self.log_marginal(axis)
            self._marginals[axis] = Density.near(
                table, table.centre, table.scale, np.zeros((len(self.centre), 1))
            )
        return self._marginals[axis]

    def expect(self, rows: Rows, functions: PlaneFunction) -> Floats:
        """The expectations (function, row) of functions that return (function, node, row)."""

        def given_second(at: Rows, second: Floats) -> Floats:
            lines, y = np.broadcast_to(at, second.shape).ravel(), second.ravel()
            section = self.section(SECOND, lines, y)
            means = section.expect(section.rows, lambda line, x: functions(lines[line], x, y[line]))
            return means.reshape(len(means), *second.shape)

        return self.marginal(SECOND).expect(rows, given_second)
