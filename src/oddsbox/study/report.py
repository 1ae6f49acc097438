"""The report of a study: its sets of priors side by side."""

import pandas as pd

from .. import plots
from ..analysis.criterion import GREATER, LESS
from ..analysis.screening import PROBLEM, triage, verdict_tally
from ..analysis.tipping import tipping_point
from ..data.columns import Layout
from ..data.table import Table
from ..plots import style
from ..plots.names import signs
from ..posterior.measures import Measure
from ..report import many_tables, methods, parts, sentences
from ..report.page import Block, Grid, Picture, Report, Text
from ..report.tipping import borrowing, tipping_for
from ..rounding import percent
from ..text import listed
from .cases import Case, agreement, questions
from .data import Tables
from .plan import Plan

Sections = dict[str, list[Block]]


def study_report(plan: Plan, every: list[Case], frame: pd.DataFrame) -> Report:
    data = plan.data
    described = [[name, priors.describe()] for name, priors in plan.priors.items()]
    priors = Grid("The sets of priors.", ["Name", "Priors"], described)
    if isinstance(data, Table):
        sections, subtitle = (
            _one_table(plan, every, data, priors),
            f"Event: {data.event}. Groups: {' against '.join(data.groups)}.",
        )
    else:
        sections, subtitle = _many_tables(plan, every, data, priors), f"The tables in {data.name}"
    introduction = (
        "Save this plan as study.toml, with any data file that it names, and run: oddsbox run study.toml"
    )
    sections |= {
        "Methods": [Text(paragraph, "quote") for paragraph in _methods(plan, every)],
        "To repeat this": parts.repeat(plan.text.strip(), introduction),
    }
    return Report(plan.title, subtitle, sections, {"results.csv": frame})


def _one_table(plan: Plan, every: list[Case], table: Table, priors: Grid) -> Sections:
    level = plan.level
    sections: Sections = {"Verdict": [], "Data and priors": [*parts.counts(table), priors]}
    for number, (heading, cases) in enumerate(questions(every).items(), 1):
        measure, cut = cases[0].measure, cases[0].threshold
        sections["Verdict"].append(Text(agreement(table, cases, level), "verdict"))
        rows = [
            [case.name, *([*parts.estimates(row), row["verdict"]] if case.analysis else [row["problem"]])]
            for case in cases
            for _, row in case.results.iterrows()
        ]
        headings = [
            "Priors",
            *parts.result_headings(measure.symbol, level, False),
            parts.exceeds(measure, cut),
        ]
        blocks: list[Block] = [
            Grid("Bounds over each set, rounded outwards.", [*headings, "Verdict"], rows, [1, 2, 3])
        ]
        if analyses := {case.name: case.analysis for case in cases if case.analysis}:
            ax = plots.forest(analyses, style.detached(), level=level, threshold=cut)
            blocks.append(Picture(f"forest-{number}", ax, f"The {measure.label} under each set of priors."))
        blocks += [
            Text(f"{name}: {note}", "note")
            for name, each in analyses.items()
            for note in sentences.notes(each)
        ]
        blocks.append(Text(sentences.tipping(tipping_point(table, measure.name, cut, level), table)))
        blocks += [
            Text(f"{name}: {tipping_for(each, level, cut).sentence}")
            for name, each in analyses.items()
            if borrowing(each.priors)
        ]
        sections[signs(heading)] = blocks
    return sections


def _many_tables(plan: Plan, every: list[Case], data: Tables, priors: Grid) -> Sections:
    level, layout = plan.level, data.layout
    sections: Sections = {
        "Verdict": [],
        "Data and priors": [Text(many_tables.data(data.frame, layout, data.name)), priors],
    }
    for number, (heading, cases) in enumerate(questions(every).items(), 1):
        tallies = pd.DataFrame({case.name: verdict_tally(case.results, layout) for case in cases})
        rows = [[str(name), *(f"{count:,}" for count in tally)] for name, tally in tallies.items()]
        caption = (
            f"{heading}, first group against second, at the {percent(level)} level: the tables by verdict."
        )
        sections["Verdict"].append(Text(_concord(cases, layout, level), "verdict"))
        sections["Verdict"].append(
            Grid(caption, ["Priors", *map(style.capital, tallies.index)], rows, range(1, 7))
        )
        for place, case in enumerate(cases, 1):
            sections[f"{signs(heading)}: {case.name}"] = [
                *many_tables.strongest(
                    case.results,
                    layout,
                    case.measure,
                    case.threshold,
                    level,
                    case.priors.is_single,
                    f"forest-{number}-{place}",
                ),
                *many_tables.problems(case.results, layout),
            ]
    return sections


def _concord(cases: list[Case], layout: Layout, level: float) -> str:
    verdicts = pd.DataFrame({case.name: triage(case.results, layout) for case in cases})
    agreed = (verdicts.isin([name]).all(axis=1).sum() for name in (GREATER, LESS))
    greater, less = (f"{count:,}" if count else "none" for count in agreed)
    return (
        f"Under every prior of every set, at the {percent(level)} level, the {cases[0].measure.label} of the "
        f"first group against the second is greater than {cases[0].threshold:.12g} in {greater} of the "
        f"{verdicts.ne(PROBLEM).any(axis=1).sum():,} tables analysed, and less in {less}."
    )


def _methods(plan: Plan, every: list[Case]) -> list[str]:
    measures = list(plan.thresholds)
    thresholds = "; ".join(
        f"{listed([f'{cut:.12g}' for cut in cuts])} for the {measure.label}"
        for measure, cuts in plan.thresholds.items()
    )
    table = plan.data if isinstance(plan.data, Table) else None
    opening = [
        methods.comparison(table, measures) if table else methods.separately(measures),
        methods.COMPUTATION,
        methods.reporting(plan.level, all(priors.is_single for priors in plan.priors.values())),
        parts.rule("the effect", f"the threshold ({thresholds})", plan.level),
        methods.TIPPING if table else methods.UNOBSERVED,
    ]
    return [" ".join(opening), *(_of_set(name, plan, every) for name in plan.priors)]


def _of_set(name: str, plan: Plan, every: list[Case]) -> str:
    priors = plan.priors[name]
    sentences = [f"Analysis “{name}”.", methods.model(priors)]
    ways: dict[Measure, dict[str, str]] = {}
    attaining = []
    for case in (case for case in every if case.name == name and case.results["problem"].isna().any()):
        known = ways.setdefault(case.measure, {})
        # With several thresholds, a bound counts as proved only if it is for all of them.
        for quantity, way in methods.routes(priors, case.measure, case.threshold).items():
            known[quantity] = "search" if known.get(quantity) == "search" else way
        if result := case.analysis:
            found = result.mean(), result.quantile(0.5), result.interval(plan.level)
            attaining += [prior for each in found for prior in (each.lower_prior, each.upper_prior)]
    if not priors.is_single:
        sentences += [
            methods.bounding(way, f"For the {each.label}, the bounds") for each, way in ways.items()
        ]
    if any(prior.is_limit for prior in attaining):
        sentences.append(methods.limits(priors.is_single))
    if isinstance(plan.data, Table) and borrowing(priors):
        sentences.append(methods.TIPPING_WEIGHT)
    return " ".join(sentences)
