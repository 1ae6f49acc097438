from .analysis import write_analysis as write_analysis
from .screens import write_batch as write_batch
