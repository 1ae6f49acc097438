"""The options for missing outcomes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from .options import in_option_terms, options_under

if TYPE_CHECKING:
    from ..data.incomplete import Incomplete
    from ..data.table import Table

_missing = options_under("Missing outcomes")
_NUMBERS = "How many are missing beside those counted. All bounds are then over their completions too."
_SHARES = "The share of them that were events, as a number or LOW:HIGH; 0:1 by default."


@dataclass(frozen=True)
class Missing:
    missing: Annotated[tuple[float, float] | None, _missing("FIRST SECOND", _NUMBERS, "--missing")] = None
    missing_share: Annotated[tuple[str, str] | None, _missing("FIRST SECOND", _SHARES)] = None

    def added_to(self, table: "Table") -> "Table | Incomplete":
        from ..data.incomplete import Incomplete, checked_share
        from ..priors.grammar import from_data

        if self.missing is None and self.missing_share is None:
            return table
        with in_option_terms(vars(self)):
            shares = (from_data(each, "missing_share") for each in self.missing_share or ["0:1"] * 2)
            first, second = (checked_share("missing_share", each) for each in shares)
            return Incomplete(table, self.missing, first=first, second=second)
