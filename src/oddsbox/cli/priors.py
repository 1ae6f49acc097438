"""`--prior`, and `oddsbox priors`, which lists what it takes."""

import inspect
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

from .options import flag, in_option_terms, options_under
from .terminal import show

if TYPE_CHECKING:
    from ..priors.base import PriorSet

_HELP = """A family and its keys, as in [bold]"beta alpha=0.5:2 beta=1"[/]. A key may also be an option of
its own: [bold]--prior beta --alpha 0.5:2 --beta 1[/]. A set within a set stands in parentheses.
Given more than once, it is the union. [bold]oddsbox priors[/] lists the families.""".replace("\n", " ")


@dataclass(frozen=True)
class PriorOptions:
    prior: Annotated[list[str] | None, options_under("Prior set")("SET", _HELP, "--prior")] = None
    keys: dict[str, str] = field(default_factory=dict)  # those typed as options of their own

    def chosen(self, default: str = "dirichlet") -> "PriorSet":
        """The set typed. Keys with no --prior belong to the default's family."""
        from ..priors.grammar import from_spec
        from ..priors.union import as_priors

        sets = [{"kind": text} for text in self.prior or [default.split()[0] if self.keys else default]]
        spec = sets[0] if len(sets) == 1 else {"kind": "any-of", "sets": sets}
        with in_option_terms(self.keys):
            return as_priors(
                from_spec({**spec, **self.keys}, lambda key: "--prior" if key == "kind" else flag(key))
            )


def priors() -> None:
    """List the families of priors, with their keys."""
    from ..priors.grammar import FAMILIES, keys

    for name, forms in FAMILIES.items():
        for form in forms:
            usage = [f"{key}=" if p.default is p.empty else f"[{key}=]" for key, p in keys(form).items()]
            about = re.split("\n\n", inspect.getdoc(getattr(form, "func", form)) or "")[0]
            show(f"{name} {' '.join(usage)}\n    {about}")
    show("\nA range is LOW:HIGH, and a list has commas. A key in brackets may be left out.")
