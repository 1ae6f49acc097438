from .analysis import write_analysis as write_analysis
from .many_tables import write_batch as write_batch
