"""The verdicts of all tables from those beside the boundaries, where the tables are ordered.

Along a line of tables, both bounds on P(effect > threshold) rise with a. Each passes each end of the
level once, which makes four cuts. A cut is settled when the tables on either side of it have been judged;
guesses only choose which tables to try.
"""

import numpy as np
from scipy.special import ndtri

from ...numerics.arrays import Floats, Mask, Rows
from ...numerics.batching import slices
from ..criterion import GREATER, LESS, VERDICTS
from .judge import Judge
from .outcomes import Runs, Window

# The cuts: the lower bound leaves "less" and enters "greater", and then the upper bound does.
SIDE, END = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
CUTS = {None: [0, 1, 2, 3], GREATER: [1], LESS: [2]}
# Every 256th line is settled first, then every 16th, so that the rest start from a good guess.
STRIDES = (256, 16)
NEWTON_ROUNDS = 5


class Walk:
    """Lines of one c or, failing that order, of one total a + c. What is learnt is kept for later windows.

    The tables with no events and with nothing else belong to no line, as a set may refuse them.
    """

    def __init__(self, judge: Judge) -> None:
        self.judge, self.slant = judge, int(not judge.rises_with_events)
        first, second = judge.sizes
        lines = np.arange(second + self.slant * first + 1)
        self.least, self.most = self._span(lines, Window(0, first, 0, second))
        self.least[0], self.most[-1] = 1, first - 1
        # For each cut and line: the greatest a known to be short of it, and the least known to be past it.
        self.short, self.past = np.tile(self.least - 1, (4, 1)), np.tile(self.most + 1, (4, 1))
        # How far each settled cut lies from the normal approximation's.
        self.offset = np.full(self.past.shape, np.nan)

    def runs(self, window: Window, claim: str | None = None) -> Runs:
        """The window's verdicts. Given a `claim`, they only tell that verdict from the others."""
        lines = np.arange(
            window.c_low + self.slant * window.a_low, window.c_high + self.slant * window.a_high + 1
        )
        cuts = np.array(CUTS[claim])
        rough = self._rough(lines, cuts)
        unsettled = np.flatnonzero(self._open(lines, cuts, window).any(axis=0))
        for stride in STRIDES:
            if len(unsettled) > 2 * stride:
                self._settle(lines, np.append(unsettled[:-1:stride], unsettled[-1]), cuts, rough, window)
        for part in slices(len(unsettled), step := self.judge.tables_a_block // 2):
            self._settle(lines, unsettled[part], cuts, rough, window)
            self.judge.progress(min(part.start + step, len(unsettled)), len(unsettled))
        c, a = self._starts(lines, window)
        return Runs.joined(c, a, self._verdicts(a, c), window)

    def _span(self, lines: Rows, window: Window) -> tuple[Rows, Rows]:
        """The least and greatest a of each line within a window."""
        if not self.slant:
            return np.full(len(lines), window.a_low), np.full(len(lines), window.a_high)
        return np.maximum(window.a_low, lines - window.c_high), np.minimum(
            window.a_high, lines - window.c_low
        )

    def _open(self, lines: Rows, cuts: Rows, window: Window) -> Mask:
        """Whether each cut (cut, line) leaves a table of the window in doubt."""
        least, most = self._span(lines, window)
        short, past = self.short[cuts[:, None], lines], self.past[cuts[:, None], lines]
        return np.asarray(np.maximum(short + 1, least) <= np.minimum(past - 1, most))

    def _rough(self, lines: Rows, cuts: Rows) -> Floats:
        """Where the normal approximation puts the cuts (cut, line)."""
        targets = ndtri(self.judge.criterion.ends)[END[cuts], None]
        low, high = self.least[lines] - 0.4, self.most[lines] + 0.4
        for _ in range(int(self.judge.sizes[0]).bit_length() + 5):
            middle = (low + high) / 2
            past = self.judge.wald(middle, lines - self.slant * middle) > targets
            low, high = np.where(past, low, middle), np.where(past, middle, high)
        return np.asarray((low + high) / 2)

    def _settle(self, all_lines: Rows, chosen: Rows, cuts: Rows, rough: Floats, window: Window) -> None:
        """Newton's method on the normal scores of pairs of neighbours, and bisection where that fails."""
        which, place = self._open(all_lines[chosen], cuts, window).nonzero()
        cut, line, start = cuts[which], all_lines[chosen[place]], rough[which, chosen[place]]
        guess = start.copy()
        for each in cuts:
            if len(known := np.flatnonzero(~np.isnan(self.offset[each]))):
                guess[cut == each] += np.interp(line[cut == each], known, self.offset[each, known])
        rounds = 0
        while len(line):
            bracket = self.short[cut, line] + 1, self.past[cut, line] - 1
            pair = np.clip(np.floor(guess).astype(np.intp) + np.array([[0], [1]]), *bracket)
            scores = ndtri(self._judge(pair, line)[SIDE[cut], :, np.arange(len(line))].T)
            with np.errstate(all="ignore"):
                root = pair[0] + (ndtri(self.judge.criterion.ends)[END[cut]] - scores[0]) / (
                    scores[1] - scores[0]
                )
            short, past = self.short[cut, line], self.past[cut, line]
            rounds += 1
            trusted = (root > short - 1) & (root < past + 1) & (rounds <= NEWTON_ROUNDS)
            trusted &= np.isfinite(scores).all(axis=0)
            guess = np.where(trusted, root, (short + past) / 2)
            settled = past - short <= 1
            self.offset[cut[settled], line[settled]] = (np.clip(guess, short, past) - start)[settled]
            cut, line, start, guess = cut[~settled], line[~settled], start[~settled], guess[~settled]

    def _judge(self, a: Rows, line: Rows) -> Floats:
        """The bounds (side, *a.shape) of these tables, which also narrow every cut of their lines."""
        line = np.broadcast_to(line, a.shape)
        tails = self.judge.tails(a.ravel(), (line - self.slant * a).ravel()).reshape(2, *a.shape)
        alone = self.judge.criterion.verdict_codes(tails, tails)
        for cut, (side, end) in enumerate(zip(SIDE, END, strict=True)):
            past = alone[side] == VERDICTS.index(GREATER) if end else alone[side] != VERDICTS.index(LESS)
            np.minimum.at(self.past[cut], line[past], a[past])
            np.maximum.at(self.short[cut], line[~past], a[~past])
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

    def _verdicts(self, a: Rows, c: Rows) -> Rows:
        past = a >= self.past[:, c + self.slant * a]
        tails = np.where(past[END == 1], 1.0, np.where(past[END == 0], 0.5, 0.0))
        if (corner := (a + c == 0) | (a + c == sum(self.judge.sizes))).any():
            tails[:, corner] = self.judge.tails(a[corner], c[corner])
        return self.judge.criterion.verdict_codes(tails[0], tails[1])
