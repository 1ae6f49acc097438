"""The verdict of every table that some unknown outcomes can make, by the quickest route that is proved."""

import numpy as np
from scipy.special import ndtri

from ...numerics.arrays import Floats, Mask, Rows
from ...numerics.batching import slices
from .judge import Judge
from .outcomes import Runs, Window

# Every 256th line is settled first, then every 16th, so that the rest start from a good guess.
STRIDES = (256, 16)
NEWTON_ROUNDS = 5


class Walk:
    """The verdicts of all tables from those beside the boundaries. What is learnt is kept for later windows.

    Along a line of one c or, failing that order, of one total a + c, both bounds rise with a. So a cut is
    settled when the tables on either side of it have been judged; guesses only choose which to try.

    The tables with no events and with nothing else belong to no line, as a set may refuse them. A walk
    `like` this one, for other sizes, lends it first guesses.
    """

    def __init__(self, judge: Judge, like: "Walk | Census | None" = None) -> None:
        self.judge, self.slant = judge, int(not judge.rises_with_events)
        first, second = judge.sizes
        lines = np.arange(second + self.slant * first + 1)
        self.least, self.most = self._span(lines, Window(0, first, 0, second))
        self.least[0], self.most[-1] = 1, first - 1
        # For each cut and line: the greatest a known to be short of it, and the least known to be past it.
        self.short, self.past = np.tile(self.least - 1, (4, 1)), np.tile(self.most + 1, (4, 1))
        # How far each settled cut lies from the normal approximation's.
        self.offset = np.full(self.past.shape, np.nan)
        if isinstance(like, Walk) and not np.isnan(like.offset).all():
            self.offset[judge.cuts] = like.offsets(np.linspace(0, len(like.least) - 1, len(lines)))

    def runs(self, window: Window) -> Runs:
        lines = np.arange(
            window.c_low + self.slant * window.a_low, window.c_high + self.slant * window.a_high + 1
        )
        unsettled = lines[self._open(lines, window).any(axis=0)]
        for stride in STRIDES:
            if len(unsettled) > 2 * stride and np.isnan(self.offset[self.judge.cuts[0], unsettled]).any():
                self._settle(np.append(unsettled[:-1:stride], unsettled[-1]), window)
        for part in slices(len(unsettled), step := self.judge.tables_a_block // 2):
            self._settle(unsettled[part], window)
            self.judge.progress(min(part.start + step, len(unsettled)), len(unsettled))
        c, a = self._starts(lines, window)
        past = a >= self.past[:, c + self.slant * a]
        if (corner := (a + c == 0) | (a + c == sum(self.judge.sizes))).any():
            past[:, corner] = self.judge.passed(a[corner], c[corner])
        return Runs.joined(c, a, self.judge.verdicts(past), window)

    def offsets(self, lines: Floats | Rows) -> Floats:
        """Guesses (cut, line) between those that are known."""
        guesses = np.zeros((len(self.judge.cuts), len(lines)))
        for guess, offset in zip(guesses, self.offset[self.judge.cuts], strict=True):
            if len(known := np.flatnonzero(~np.isnan(offset))):
                guess[:] = np.interp(lines, known, offset[known])
        return guesses

    def _span(self, lines: Rows, window: Window) -> tuple[Rows, Rows]:
        """The least and greatest a of each line within a window."""
        if not self.slant:
            return np.full(len(lines), window.a_low), np.full(len(lines), window.a_high)
        least, most = lines - window.c_high, lines - window.c_low
        return np.maximum(least, window.a_low), np.minimum(most, window.a_high)

    def _open(self, lines: Rows, window: Window) -> Mask:
        """Whether each cut (cut, line) leaves a table that matters in doubt."""
        (least, most), at = self._span(lines, window), (self.judge.cuts[:, None], lines)
        matters = (window.totals[0] <= lines) & (lines <= window.totals[1]) if self.slant else True
        doubted = np.maximum(self.short[at] + 1, least) <= np.minimum(self.past[at] - 1, most)
        return np.asarray(matters & doubted)

    def _rough(self, line: Rows, target: Floats) -> Floats:
        """Where the normal approximation reaches these scores."""
        low, high = self.least[line] - 0.4, self.most[line] + 0.4
        for _ in range(int(self.judge.sizes[0]).bit_length() + 5):
            middle = (low + high) / 2
            past = self.judge.wald(middle, line - self.slant * middle) > target
            low, high = np.where(past, low, middle), np.where(past, middle, high)
        return np.asarray((low + high) / 2)

    def _settle(self, lines: Rows, window: Window) -> None:
        """Newton's method on the normal scores of pairs of neighbours, and bisection where that fails."""
        which, place = self._open(lines, window).nonzero()
        cut, line, targets = self.judge.cuts[which], lines[place], ndtri(self.judge.levels)
        start = self._rough(line, targets[cut])
        guess, rounds = start + self.offsets(lines)[which, place], 0
        while len(line):
            bracket = self.short[cut, line] + 1, self.past[cut, line] - 1
            pair = np.clip(np.floor(guess).astype(np.intp) + np.array([[0], [1]]), *bracket)
            scores = ndtri(self._judge(pair, line, cut))
            with np.errstate(all="ignore"):
                root = pair[0] + (targets[cut] - scores[0]) / (scores[1] - scores[0])
            short, past = self.short[cut, line], self.past[cut, line]
            rounds += 1
            trusted = (root > short - 1) & (root < past + 1) & (rounds <= NEWTON_ROUNDS)
            trusted &= np.isfinite(scores).all(axis=0)
            guess = np.where(trusted, root, (short + past) / 2)
            settled = past - short <= 1
            self.offset[cut[settled], line[settled]] = (np.clip(guess, short, past) - start)[settled]
            cut, line, start, guess = cut[~settled], line[~settled], start[~settled], guess[~settled]

    def _judge(self, a: Rows, line: Rows, cut: Rows) -> Floats:
        """The judge's tails for these tables, which narrow these cuts of their lines."""
        a, line, cut = np.broadcast_arrays(a, line, cut)
        tails = self.judge.tails(a.ravel(), (line - self.slant * a).ravel(), cut.ravel()).reshape(a.shape)
        past = self.judge.is_past(tails, cut)
        np.minimum.at(self.past, (cut[past], line[past]), a[past])
        np.maximum.at(self.short, (cut[~past], line[~past]), a[~past])
        if not self.slant:  # the bounds fall with c too
            inner = np.s_[:, max(line.min(), 1) : min(line.max() + 1, self.judge.sizes[1])]
            self.short[inner] = np.maximum.accumulate(self.short[inner], axis=1)
            self.past[inner] = np.minimum.accumulate(self.past[inner][:, ::-1], axis=1)[:, ::-1]
        return tails

    def _starts(self, lines: Rows, window: Window) -> tuple[Rows, Rows]:
        """The c and a of every table in the window at which a run may start, in order."""
        least, most = self._span(lines, window)
        past = np.clip(self.past[:, lines], least, most + 1)
        if self.slant:
            # A step in a at one c crosses from a line to the next.
            low, high = np.sort([past[:, :-1].ravel() + 1, past[:, 1:].ravel()], axis=0)
            a = np.arange((high - low).sum()) + np.repeat(high - (high - low).cumsum(), high - low)
            c = np.repeat(np.tile(lines[1:], 4), high - low) - a
        else:
            a, c = past.ravel(), np.tile(lines, 4)
        (first, second), columns = self.judge.sizes, np.arange(window.c_low, window.c_high + 1)
        a = np.concatenate([a, [1, first], np.full(len(columns), window.a_low)])
        c = np.concatenate([c, [0, second], columns])
        inside = (window.a_low <= a) & (a <= window.a_high) & (window.c_low <= c) & (c <= window.c_high)
        return np.divmod(np.unique(c[inside] * (first + 1) + a[inside]), first + 1)


class Census:
    """Judges each table that has no proved order. It answers as a `Walk` does, and likewise remembers."""

    def __init__(self, judge: Judge, blocks: int) -> None:
        self.judge, self.limit = judge, blocks * judge.tables_a_block
        self._known: dict[tuple[int, int], int] = {}

    def refuse_beyond_limit(self, tables: int) -> None:
        if tables > self.limit:
            raise ValueError(
                f"Under this set, verdicts on the {self.judge.criterion.measure.label} at a margin have no "
                f"proved order, so every likely table must be judged: {tables:,} here, and the limit is "
                f"{self.limit:,}. State the margin as an odds ratio, ask about fewer patients or a narrower "
                "range of risks, or use a set with a prior for each group."
            )

    def runs(self, window: Window) -> Runs:
        self.refuse_beyond_limit(window.shape[0] * window.shape[1])
        c, a = np.indices(window.shape).reshape(2, -1) + np.array([[window.c_low], [window.a_low]])
        tables = list(zip(a.tolist(), c.tolist(), strict=True))
        new = [table for table in tables if table not in self._known]
        for part in slices(len(new), step := self.judge.tables_a_block):
            verdicts = self.judge.verdicts(self.judge.passed(*np.array(new[part]).T))
            self._known.update(zip(new[part], verdicts, strict=True))
            self.judge.progress(min(part.start + step, len(new)), len(new))
        return Runs.joined(c, a, np.array([self._known[table] for table in tables]), window)


def boundary_of(judge: Judge, blocks: int = 100, like: Walk | Census | None = None) -> Walk | Census:
    """Tables with no order are judged up to this many `blocks`."""
    return Walk(judge, like) if judge.rises_at_fixed_total else Census(judge, blocks)
