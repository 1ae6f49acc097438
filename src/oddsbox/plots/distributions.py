"""The densities of the extremal posteriors, alone or with their priors and the likelihood."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..analysis.criterion import Criterion
from ..analysis.one_table import TableAnalysis
from ..analysis.result import Analysis
from ..data.table import Table
from ..numerics.arrays import Floats
from ..priors.beta import Beta
from ..priors.family import Member
from ..priors.normal import Normal
from . import layers, names, style
from .curves import IN_VIEW, Curve, log_profile
from .layers import Layer
from .scales import Window, near, plain_ticks

_PRIOR: dict[str, Any] = {"linestyle": ":", "linewidth": 1.3}


class _Likelihood(NamedTuple):
    """A table's profile likelihood, or else the posterior under a flat prior. `curve` says where it lies."""

    curve: Curve
    table: Table | None


class _End(NamedTuple):
    """The member at one end of the robust interval."""

    words: str
    posterior: Curve
    prior: Curve | None = None
    likelihood: _Likelihood | None = None


def densities(
    result: Analysis,
    ax: Axes | None = None,
    *,
    level: float = 0.95,
    threshold: float | None = None,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw the posteriors of the two priors that attain the ends of the robust interval.

    For a ratio the density is that of its log, so that areas on the log axis are probabilities.
    The arguments are as for `pbox`.
    """
    criterion = result.criterion(level, threshold)
    ends = [end for end, _ in _ends(result, criterion)]
    return layers.add(ax, _paint, Layer(ends, criterion, color, label, **names.of_layer(result)))


def triplot(
    result: Analysis,
    ax: Axes | None = None,
    *,
    level: float = 0.95,
    threshold: float | None = None,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw the prior, the likelihood and the posterior: for a set, at both ends of the robust interval.

    A table's likelihood is the profile likelihood. The arguments are as for `pbox`.
    """
    criterion = result.criterion(level, threshold)
    ends = [
        end._replace(prior=_prior(result, member, end.posterior), likelihood=_likelihood(result, member))
        for end, member in _ends(result, criterion)
    ]
    return layers.add(ax, _paint, Layer(ends, criterion, color, label, **names.of_layer(result)))


def _ends(result: Analysis, criterion: Criterion) -> list[tuple[_End, Member]]:
    interval = result.interval(criterion.level)
    own = [Curve.of(result, member, side) for side, member in enumerate(interval.members)]
    if interval.standing != "single":
        ends = zip(("Lower", "Upper"), interval.members, strict=True)
        words = [f"{end} end: {names.told(result, member)}" for end, member in ends]
    else:
        is_one = np.allclose(own[0].quantiles, own[1].quantiles, 1e-9, 0)
        words = ["Posterior"] if is_one else ["Least limit", "Greatest limit"]
    return [(_End(text, own[side]), interval.members[side]) for side, text in enumerate(words)]


def _prior(result: Analysis, member: Member, posterior: Curve) -> Curve | None:
    try:
        return Curve.of(result, member, posterior.side, posterior.result.before())
    except ValueError:  # flat priors on the margins give the risks no distribution
        return None


def _likelihood(result: Analysis, member: Member) -> _Likelihood | None:
    if table := member.table or (result.table if isinstance(result, TableAnalysis) else None):
        uniform = TableAnalysis(Beta(1, 1), result.measure, table)
        return _Likelihood(Curve(uniform, uniform.families[""].centred(), 0), table)
    if result.measure.symbol not in ("OR", "log OR"):  # a flat prior on the log OR is flat on nothing else
        return None
    return _Likelihood(Curve.of(result, member, 0, replace(result, priors=Normal(0, 1e4))), None)


def _paint(ax: Axes, drawn: list[Layer[list[_End]]]) -> None:
    ends = [end for layer in drawn for end in layer.content]
    likelihoods = [end.likelihood for end in ends if end.likelihood]
    own = np.concatenate([end.posterior.quantiles[IN_VIEW] for end in ends])
    priors = [near(own, end.prior.quantiles[IN_VIEW], 1) for end in ends if end.prior]
    data = [near(own, each.curve.quantiles[IN_VIEW], 3) for each in likelihoods]
    window = Window.of_links(drawn, np.concatenate([own, *priors, *data]))
    marks, entries = window.draw(ax), style.Entries()
    peaks, prior_peaks = _likelihoods(ax, window, likelihoods), []
    for layer in drawn:
        for end, look in zip(layer.content, style.pair(layer.color), strict=False):
            line, peak = _density(ax, window, end.posterior, look, is_shaded=not (likelihoods or priors))
            lead, point = f"{layer.label}: " * bool(layer.label), partial(names.at_point, window.measure)
            entries.append((line, lead + end.words + point(end.posterior.quantiles)))
            peaks.append(peak)
            if end.prior:
                line, peak = _density(ax, window, end.prior, look | _PRIOR)
                words = "Prior" if end.words == "Posterior" else "Its prior"
                entries.append((line, words + point(end.prior.quantiles)))
                prior_peaks.append(peak)
            elif likelihoods:
                entries.append(
                    (style.key(""), f"The prior gives the {window.measure.symbol} no distribution")
                )
    if len(drawn) > 1:
        entries = _brief_legend(drawn, bool(priors))
    if likelihoods:
        entries.append((Patch(facecolor=style.tint(style.GREY, 0.25)), "Likelihood (scaled)"))
    # A prior may have a pole, which must not flatten the rest.
    top = max(*peaks, min(max(prior_peaks, default=0), 2 * max(peaks)))
    ax.set_ylim(0, 1.05 * top or 1)
    if window.measure.scale != 1:  # so that areas, as the ticks read, are still probabilities
        plain_ticks(ax.yaxis, False, 1 / window.measure.scale)
    ax.yaxis.set_tick_params(left=bool(top), labelleft=bool(top))
    symbol = "log " * window.measure.is_ratio + window.measure.symbol
    ax.set_ylabel(f"{'Density' if likelihoods or priors else 'Posterior density'} of {symbol}")
    style.title(ax, layers.common_title(drawn))
    style.legend(ax, [*entries, *marks])


def _brief_legend(drawn: list[Layer[list[_End]]], has_priors: bool) -> style.Entries:
    """A colour for each result, and then what each kind of line means."""
    kinds = [(style.LOW, "Posterior")] * has_priors
    if any(len(layer.content) > 1 for layer in drawn):
        ends = zip((style.LOW, style.HIGH), ("lower", "upper"), strict=True)
        kinds = [(look, f"Posterior at the {end} end of the interval") for look, end in ends]
    looks = [(style.LOW | {"color": layer.ink}, str(layer.label)) for layer in drawn]
    looks += [
        (look | {"color": style.INK}, words) for look, words in kinds + [(_PRIOR, "Prior")] * has_priors
    ]
    return [(Line2D([], [], **look), words) for look, words in looks]


def _density(
    ax: Axes, window: Window, curve: Curve, look: dict[str, Any], is_shaded: bool = False
) -> tuple[Artist, float]:
    """Draw a density, and give its peak, spikes apart. A point gets a marker, or off the axis an arrow."""
    low, high = np.clip(curve.quantiles[[0, -1]], window.low, window.high)
    if low == high:
        marker = "^" if window.low < low < window.high else "<" if low == window.low else ">"
        y, face = (0.3, "white") if look["linestyle"] == _PRIOR["linestyle"] else (0.5, look["color"])
        at, place = window.beyond(np.array([low])), ax.get_xaxis_transform()
        return ax.plot(at, y, marker, c=look["color"], mfc=face, transform=place, clip_on=False)[0], 0
    x, height = curve.density(window.low, window.high)
    if is_shaded:
        ax.fill_between(window.beyond(x), height, color=look["color"], alpha=0.12, linewidth=0)
    return ax.plot(window.beyond(x), height, **look)[0], np.minimum(height[1:], height[:-1]).max()


def _likelihoods(ax: Axes, window: Window, likelihoods: list[_Likelihood]) -> list[float]:
    """Shade each distinct likelihood, and return their heights."""
    shaded: list[Floats] = []
    for curve, table in likelihoods:
        if table is None:
            x, height = curve.density(window.low, window.high)
        else:
            own = np.clip(curve.quantiles, window.low, window.high)
            x = np.union1d(np.linspace(window.low, window.high, 201), own[::4])
            logs = log_profile(table, window.measure.link, x)
            height = np.exp(logs - logs.max())
        height = height / (np.diff(x) @ (height[1:] + height[:-1]) / 2)
        if not any(np.array_equal(height, each) for each in shaded):
            ax.fill_between(window.beyond(x), height, color=style.GREY, alpha=0.25, linewidth=0, zorder=0.8)
            shaded.append(height)
    return [each.max() for each in shaded]
