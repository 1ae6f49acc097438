"""Verdicts in words."""

from collections.abc import Sequence

from ..analysis.claims import Claim, Comparison
from ..analysis.criterion import DEPENDS, GREATER, INCONCLUSIVE, LESS, Criterion
from ..bounds.answer import Bounds
from ..rounding import chances, percent
from ..text import capital, listed
from .blocks import Grid
from .journal import ALL, stated


def conclusion(
    effect: str, criterion: Criterion, verdict: str | None, greater: Bounds | None, every: str, doubted: str
) -> str:
    """`greater` bounds P(effect > threshold). It or the verdict is None if it could not be computed."""
    level, cut = f"the {percent(criterion.level)} level", criterion.cut
    if verdict is None:
        return f"There is no verdict on {effect} as it could not be computed."
    if verdict == INCONCLUSIVE:
        return f"{every}, {effect} may lie on either side of {cut} at {level}: {verdict}."
    if verdict == DEPENDS:
        chance = chances(greater.lower, greater.upper, criterion.ends) if greater else "not known"
        return (
            f"The conclusion at {level} depends on {doubted}: the probability that {effect} is greater than "
            f"{cut} {'runs from' if ' to ' in chance else 'is'} {chance}."
        )
    # The verdict gives this much, and the outer bounds may give more.
    least = criterion.ends[1]
    if greater:
        low, high = greater.outer or (greater.lower, greater.upper)
        least = max(least, low if verdict == GREATER else 1 - high)
    is_exact = greater is not None and greater.standing == "single" and greater.lower == greater.upper
    chance = chances(least, least if is_exact else 2, criterion.ends).partition(" to ")[0]
    words = chance.replace(">", "above") if is_exact or ">" in chance else f"at least {chance}"
    return f"{every}, {effect} is {verdict} than {cut}, with probability {words}."


def together(comparison: Comparison, about: str, doubted: str, is_single: bool) -> str:
    """The verdicts under all the sets at once. Thresholds that fare alike share a sentence."""
    found: dict[str | None, dict[Criterion, str]] = {}
    for criterion, side in comparison.claims:
        verdict = comparison.verdicts(criterion)[1]
        claim = Claim(criterion, side)
        if verdict not in (None, INCONCLUSIVE) and not comparison.is_ever_shown(claim):
            claim = Claim(criterion, LESS if side == GREATER else GREATER)
        found.setdefault(GREATER if verdict == LESS else verdict, {}).setdefault(criterion, stated(claim))
    sentences = {
        GREATER: f"{'the data show' if is_single else 'every prior shows'} that {{}}.",
        DEPENDS: f"it depends on {doubted} whether the data show that {{}}.",
        INCONCLUSIVE: f"under {'this' if is_single else 'every'} prior, it is inconclusive whether {{}}.",
        None: "not every prior gives a verdict on whether {}.",
    }
    first, *others = (
        words.format(listed(list(found[verdict].values()), "and" if verdict == GREATER else "or"))
        for verdict, words in sentences.items()
        if verdict in found
    )
    rule = f"To be shown, a claim needs a posterior probability of {criterion.ends[1]:.12g}."
    return " ".join([f"For {about}, {first}", *map(capital, others), rule])


def side_by_side(comparison: Comparison, criteria: Sequence[Criterion]) -> Grid:
    verdicts = map(comparison.verdicts, criteria)
    columns = [[each or "not defined" for each in (*parts.values(), whole)] for parts, whole in verdicts]
    rows = list(zip([*comparison.parts, ALL], *columns, strict=True))
    caption = f"The verdicts at the {percent(criteria[0].level)} level."
    return Grid(caption, ["verdict under", *map(against, criteria)], rows)


def against(criterion: Criterion) -> str:
    return stated(Claim(criterion), "against")
