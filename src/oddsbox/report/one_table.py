"""The report of one table under one set of priors."""

from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase

import pandas as pd

from .. import plots
from ..analysis.comparison import BEFORE_DATA, COLUMNS, OWN, context
from ..analysis.frames import summary, sweep
from ..analysis.one_table import TableAnalysis as Analysis
from ..analysis.sensitivity import sensitivity
from ..plots import names, style
from ..priors.family import Member
from ..rounding import percent, rounded
from . import methods, parts, sentences
from .page import Block, Grid, Picture, Report, Text
from .tipping import Tipping, tipping_for


def write_analysis(
    result: Analysis,
    folder: str | Path,
    level: float = 0.95,
    threshold: float | None = None,
    n_jobs: int | None = None,
    source: str | Path | None = None,
) -> list[Path]:
    """Write an analysis's report, with its tables as CSV and its figures as PNG, SVG and PDF.

    Parameters
    ----------
    result
        From `analyze`.
    folder
        It is made if need be. Its files are replaced only once everything has been computed.
    level, threshold
        As for `Analysis.verdict`.
    n_jobs
        As for `Analysis.sweep`.
    source
        The data file, if there is one, which is never overwritten; "-" is standard input.

    Returns
    -------
    The files written, with `report.html` last.
    """
    report, box = analysis_report(result, level, threshold), result.pbox()
    is_coarse = result.is_costly
    chances = [0.025, 0.25, 0.5, 0.75, 0.975] if is_coarse else [step / 200 for step in range(1, 200)]
    lower, upper = box.quantiles(chances)
    tables = {
        "sweep.csv": sweep(result, result.criterion(level, threshold), 32 if is_coarse else 256, n_jobs),
        "pbox.csv": pd.DataFrame({"probability": chances, "lower_quantile": lower, "upper_quantile": upper}),
    }
    return replace(report, tables=report.tables | tables).write(folder, [source] if source else [])


def analysis_report(result: Analysis, level: float = 0.95, threshold: float | None = None) -> Report:
    """Put together the report of an analysis, without writing it. The arguments are `write_analysis`'s."""
    table, measure, cut = result.table, result.measure, result.measure.threshold(threshold)
    beside, moved = (
        context(result, result.criterion(level, cut)),
        sensitivity(result, result.criterion(level, cut), "median"),
    )
    tip = tipping_for(result, level, cut)
    code = (
        f"import oddsbox as ob\n\ntable = ob.{table!r}\npriors = {parts.call(result.priors)}\n"
        f"result = ob.analyze(table, priors, measure={measure.name!r})\n"
        f'result.report("report.html", level={float(level)!r}, threshold={cut!r})'
    )
    sections: dict[str, list[Block]] = {
        "Verdict": [
            Text(sentences.conclusion(result, cut, level), "verdict"),
            Text(f"{_estimates(result, level)} {tip.sentence}"),
            *(Text(note, "note") for note in sentences.notes(result)),
        ],
        "Data and priors": [*parts.counts(table), Text(result.priors.describe())],
        "Posterior" if result.priors.is_single else "Bounds": [
            *_quantities(result, level, cut),
            *_distributions(result, level, cut),
        ],
        "Context": [_context(result, beside, level, cut)],
        "Sensitivity": _sensitivity(result, len(moved), tip, level, cut),
        "Methods": [Text(methods.of_analysis(result, level, cut), "quote")],
        "To repeat this": parts.repeat(code),
    }
    tables = {
        "summary.csv": summary(result.quantities(level, cut)),
        "counts.csv": table.to_frame().rename_axis("group"),
        "context.csv": beside,
        "sensitivity.csv": moved,
    }
    subtitle = f"{style.capital(measure.label)} for {table.event}: {' against '.join(table.groups)}"
    return Report("Prior sensitivity report", subtitle, sections, tables)


def _estimates(result: Analysis, level: float) -> str:
    median, interval = result.quantile(0.5), result.interval(level)
    middle, ends = parts.between(median.lower, median.upper), parts.between(interval.lower, interval.upper)
    if result.priors.is_single:
        return f"The posterior median is {middle}, and the {percent(level)} credible interval is {ends}."
    return (
        f"Across the set, the posterior median is {middle}. The robust {percent(level)} interval, which "
        f"holds every prior's own, is {ends}."
    )


def _quantities(result: Analysis, level: float, cut: float) -> list[Block]:
    shown = sentences.quantity_names(result.measure, level, cut)
    # For the log odds ratio two quantities have one name, and so one row.
    found = {style.capital(shown[name]): each for name, each in result.quantities(level, cut).items()}
    if result.priors.is_single:
        rows = [
            [name.removeprefix("Robust "), parts.between(each.lower, each.upper, 6)]
            for name, each in found.items()
        ]
        return [Grid("Posterior quantities.", ["Quantity", "Value"], rows, [1])]
    letters: dict[str, str] = {}

    def letter(member: Member) -> str:
        return letters.setdefault(names.told(result, member), ascii_uppercase[len(letters)])

    rows = [
        [
            name,
            names.signs(rounded(each.lower, -1)),
            names.signs(rounded(each.upper, 1)),
            f"{letter(each.members[0])}, {letter(each.members[1])}",
            each.method,
        ]
        for name, each in found.items()
    ]
    caption = "The least and greatest values over the set, rounded outwards, and the priors that give them."
    key = " ".join(f"{mark}:\xa0{words}." for words, mark in letters.items())
    headings = ["Quantity", "Lower", "Upper", "Priors", "Found by"]
    return [Grid(caption, headings, rows, [1, 2], key)]


def _distributions(result: Analysis, level: float, cut: float) -> list[Block]:
    band = "The p-box: the posterior distribution function (CDF) of every prior in the set lies in the band."
    curves = "The posteriors of the two priors that give the ends of the robust interval."
    if result.priors.is_single:
        band, curves = "The posterior distribution function (CDF).", "The posterior density."
    return [
        Picture("pbox", plots.pbox(result, style.detached(), level=level, threshold=cut), band),
        Picture("densities", plots.densities(result, style.detached(), level=level, threshold=cut), curves),
    ]


def _context(result: Analysis, frame: pd.DataFrame, level: float, cut: float) -> Grid:
    rows = []
    for name, row in frame.iterrows():
        cells = [row["note"]]
        if not row["note"]:
            ends, show = (
                row[COLUMNS].dropna().tolist(),
                parts.between if name in (OWN, BEFORE_DATA) else parts.nearest,
            )
            cells = [show(*ends[:2]), show(*ends[2:4]), parts.chances(*ends[4:]) if ends[4:] else ""]
        rows.append([style.capital(str(name)), *cells])
    footnote = (
        "Under a prior, the estimate is the median and the interval is equal-tailed. The uniform and "
        "Jeffreys priors are on each group's risk. The conventional estimates use no prior, and have "
        "confidence intervals. The last row is what the priors of this analysis say by themselves."
    )
    measure = result.measure
    headings = ["Analysis", f"Estimate of {measure.symbol}", f"{percent(level)} interval"]
    return Grid(
        "This analysis beside familiar ones.",
        [*headings, parts.exceeds(measure, cut)],
        rows,
        [1, 2, 3],
        footnote,
    )


def _sensitivity(result: Analysis, free: int, tip: Tipping, level: float, cut: float) -> list[Block]:
    pictures: list[Block] = []
    if free:
        ax = plots.tornado(result, style.detached(), level=level, threshold=cut)
        caption = (
            "The posterior median as each hyperparameter crosses its range, with any others at their centres."
        )
        pictures.append(Picture("tornado", ax, caption))
    if free > 1:
        ax = plots.contour(result, style.detached(), level=level, threshold=cut)
        caption = (
            "A slice through the set, along the two hyperparameters that move this quantity most, with any "
            "others at their centres. The verdict here is each single prior's."
        )
        pictures.append(Picture("contour", ax, caption))
    caption = (
        "The robust interval under the imprecise Dirichlet model, which adds s pseudo-observations to the "
        "four cells in every possible way. It depends on the data alone, not on the priors chosen above."
    )
    ax = plots.strength(result, style.detached(), level=level, threshold=cut, **tip.growth)
    if tip.growth:
        ax.set_xlabel("Greatest weight of the historical data")
        caption = (
            "The robust interval as the range of weights for the historical data grows from its low end."
        )
    return [*pictures, Picture("strength", ax, caption)]
