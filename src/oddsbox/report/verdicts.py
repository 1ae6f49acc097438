"""A verdict as a sentence."""

from ..analysis.criterion import DEPENDS, GREATER, INCONCLUSIVE, Criterion
from ..bounds.answer import Bounds
from ..rounding import chances, percent, signs


def conclusion(
    effect: str, criterion: Criterion, verdict: str | None, greater: Bounds | None, every: str, doubted: str
) -> str:
    """`greater` bounds P(effect > threshold). It or the verdict is None if it could not be computed."""
    level, cut = f"the {percent(criterion.level)} level", signs(f"{criterion.threshold:.12g}")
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
    # What is proved: the verdict always, and more where the outer bounds say so.
    least = criterion.ends[1]
    if greater:
        low, high = greater.outer or (greater.lower, greater.upper)
        least = max(least, low if verdict == GREATER else 1 - high)
    is_exact = greater is not None and greater.standing == "single" and greater.lower == greater.upper
    chance = chances(least, least if is_exact else 2, criterion.ends).partition(" to ")[0]
    words = chance.replace(">", "above") if is_exact or ">" in chance else f"at least {chance}"
    return f"{every}, {effect} is {verdict} than {cut}, with probability {words}."
