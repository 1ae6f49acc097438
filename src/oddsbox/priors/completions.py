"""Missing outcomes as two more coordinates of any family: the share of each group's that were events."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ..data.incomplete import Incomplete
from ..numerics.arrays import Floats, Mask, Rows
from ..posterior.base import Exponential, Model, Parts
from ..posterior.conjugate import ShapesModel
from ..posterior.links import Link
from ..posterior.normal import is_silent
from .extended import Extended
from .family import Bound, Member
from .overlap import without_overlap
from .ranges import Range, Region, corners

NAMES = ("missing_share_1", "missing_share_2")


@dataclass(frozen=True)
class Completions(Extended):
    """Each member of `base` with each completion. The data are the observed counts, as a batch of one."""

    incomplete: Incomplete

    @cached_property
    def shares(self) -> list[Range]:
        """A share of no patients is held at its low end."""
        ranges = []
        for group, (share, missing) in enumerate(
            zip(self.incomplete.shares, self.incomplete.missing, strict=True)
        ):
            each = Range.share(share, missing).named("share of events among the missing", group)
            # So few move a posterior by two standard deviations at most, and nearly in a straight line.
            if missing <= 2 * min(self.incomplete.table.counts[2 * group :][:2]) ** 0.5:
                each = each._replace(points=3)
            ranges.append(each if missing else each.fixed(-1))
        return ranges

    @property
    def own(self) -> dict[str, Range]:
        return dict(zip(NAMES, self.shares, strict=True))

    @property
    def proof_limit(self) -> float:
        # Each completion is then a model to set up, and an empty cell hides the probes that close a proof.
        is_hard = self.is_costly and self.incomplete.counts_at(corners(self.shares)).min() == 0
        return 200 if is_hard and any(each.is_free for each in self.shares) else np.inf

    def data_at(self, data: Floats, own: Floats) -> Floats:
        return self.incomplete.counts_at(own)

    def model(self, data: Floats) -> Model:
        observed = self.base.model(data)
        return (_ExponentialModel if isinstance(observed, Exponential) else _Model)(self, observed)

    def attaining(self, data: Floats, values: tuple[float, ...], bound: Bound) -> Member:
        table = self.incomplete.completed(*values[-2:])
        return replace(self.base.attaining(np.array([table.counts]), values[:-2], bound), table=table)

    def refusals(self, data: Floats, link: Link) -> list[tuple[int, str]]:
        # A cell can be empty only at an end of its group's share.
        for shares in corners(self.shares):
            for _, reason in self.base.refusals(self.incomplete.counts_at(shares[None]), link):
                return [(0, f"The table can be completed to {self.incomplete.completed(*shares)}. {reason}")]
        return []

    def regions(self) -> list[Region]:
        return without_overlap(self.base, self.shares) or super().regions()

    def extreme_regions(self, link: Link, direction: int) -> list[Region] | None:
        (first, second), own = self.shares, self.base.extreme_regions(link, direction)
        if self.base.rises_with_events(link):
            parts = [[first.fixed(direction), second.fixed(-direction)]]
        elif self.base.rises_at_fixed_total(link) and first.is_free and second.is_free:
            # Events can move from one group to the other until a share reaches its end.
            parts = [[first.fixed(direction), second], [first, second.fixed(-direction)]]
        elif own:
            parts = [self.shares]
        else:
            return None
        return [self.product(region, shares) for region in own or self.base.regions() for shares in parts]

    def theorem(self, link: Link) -> str:
        reasons = [] if self.base.is_single else [self.base.theorem(link)]
        if any(each.is_free for each in self.shares):
            reasons.append(
                "the effect is ordered by each group's events, so opposite completions are extreme"
            )
        return "; and ".join(reasons)

    def check(self, values: Sequence[float]) -> None:
        self.base.check(values[:-2])
        for name, share in zip(NAMES, values[-2:], strict=True):
            if not 0 <= share <= 1:
                raise ValueError(f"{name} must be from 0 to 1; got {share:g}.")


class _Model(Model):
    """The base's model, with a case for each distinct completion."""

    def __init__(self, family: Completions, observed: Model) -> None:
        self.family, self.has_shapes = family, isinstance(observed, ShapesModel)
        # A proof looks a little past the shares' ends. Only a prior's shape can offset a negative count.
        self.least_count = -np.inf if self.has_shapes else 0.0
        # A search returns to the same few completions, and a model may be dear to set up.
        self._of_tables = lru_cache(4)(lambda key: family.base.model(np.frombuffer(key).reshape(-1, 4)))

    def __call__(self, link: Link, cases: Rows, values: Floats) -> Parts:
        model, own = self._completed(values)
        return model(link, own, values[:, :-2])

    def log_marginal(self, cases: Rows, values: Floats) -> Floats:
        model, own = self._completed(values)
        return model.log_marginal(own, values[:, :-2])

    def _completed(self, values: Floats) -> tuple[Model, Rows]:
        """The model, and each member's case in it."""
        shares, cases = np.unique(values[:, -2] + 1j * values[:, -1], return_inverse=True)
        counts = self.family.incomplete.counts_at(np.column_stack([shares.real, shares.imag]))
        return self._of_tables(np.maximum(counts, self.least_count).tobytes()), cases


class _ExponentialModel(_Model, Exponential):
    """The log likelihood is linear in the shares, so they are two more natural parameters."""

    def natural(self, cases: Rows, values: Floats) -> Floats:
        model, own = self._exponential(values)
        return np.column_stack([model.natural(own, values[:, :-2]), values[:, -2:]])

    def at_natural(self, link: Link, cases: Rows, eta: Floats) -> Parts:
        model, own = self._exponential(eta)
        return model.at_natural(link, own, eta[:, :-2])

    def log_normaliser(self, cases: Rows, eta: Floats) -> Floats:
        model, own = self._exponential(eta)
        exists = self.family.incomplete.counts_at(eta[:, -2:]).min(axis=1) >= self.least_count
        return np.where(exists, model.log_normaliser(own, eta[:, :-2]), np.nan)

    def is_steep(self, cases: Rows, low: Floats, high: Floats) -> Mask:
        # Each cell is least at one end of its group's share.
        ends = (
            model.is_steep(own, low[:, :-2], high[:, :-2])
            for model, own in map(self._exponential, (low, high))
        )
        return np.column_stack([np.logical_or(*ends), np.zeros((len(low), 2), dtype=bool)])

    def at_limit(self, cases: Rows, eta: Floats) -> Mask:
        model, own = self._exponential(eta)
        # With an empty margin, a flat prior on the baseline risk has no posterior.
        on, counts = self.family.base.prior_link, self.family.incomplete.counts_at(eta[:, -2:])
        improper = is_silent(counts, on) if on else np.zeros(len(eta), dtype=bool)
        return np.column_stack([model.at_limit(own, eta[:, :-2]), improper, improper])

    @cached_property
    def curved(self) -> list[int]:
        model, eta = self._at_vertices
        # Where η depends on the counts, as with a clipped tilt, a cell may leave its corners' hull.
        is_bent = (eta != eta[:, :1]).any()
        return model.curved + [eta.shape[2], eta.shape[2] + 1] * bool(is_bent)

    def order(self, link: Link) -> Floats | None:
        model, eta = self._at_vertices
        own, rises = model.order(link), self.has_shapes or self.family.base.rises_with_events(link)
        return np.append(np.zeros(eta.shape[2]) if own is None else own, [rises, -1.0 * rises])

    @cached_property
    def _at_vertices(self) -> tuple[Exponential, Floats]:
        """The base's model, and its η (vertex, corner of the shares, parameter)."""
        values = self.family.vertices()
        model, own = self._exponential(values)
        eta = model.natural(own, values[:, :-2])
        return model, eta.reshape(-1, len(corners(self.family.shares)), eta.shape[1])

    def _exponential(self, values: Floats) -> tuple[Exponential, Rows]:
        model, cases = self._completed(values)
        assert isinstance(model, Exponential)
        return model, cases
