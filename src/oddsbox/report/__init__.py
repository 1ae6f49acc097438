"""Self-contained HTML reports, with their tables and figures as files beside them."""

from .many_tables import write_batch
from .one_table import analysis_report, write_analysis

__all__ = ["analysis_report", "write_analysis", "write_batch"]
