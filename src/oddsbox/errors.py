"""The one error that is oddsbox's own. Bad input raises ValueError or TypeError."""


class ConvergenceError(ArithmeticError):
    """A computation could not reach its tolerance, so no number is returned."""
