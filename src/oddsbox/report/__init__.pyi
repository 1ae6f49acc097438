from .many_tables import write_batch as write_batch
from .one_table import analysis_report as analysis_report
from .one_table import write_analysis as write_analysis
