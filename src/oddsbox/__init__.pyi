from .errors import ConvergenceError as ConvergenceError
from .table import Table as Table

__version__: str
