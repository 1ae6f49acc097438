from . import plots as plots
from .analysis.batch import analyze_many as analyze_many
from .analysis.tipping import TippingPoint as TippingPoint
from .analysis.tipping import tipping_point as tipping_point
from .api.results import Analysis as Analysis
from .api.results import PBox as PBox
from .api.tables import analyze as analyze
from .bounds.answer import Bounds as Bounds
from .data.table import Table as Table
from .errors import ConvergenceError as ConvergenceError
from .priors.arms import Arms as Arms
from .priors.base import PriorSet as PriorSet
from .priors.beta import Beta as Beta
from .priors.dirichlet import Dirichlet as Dirichlet
from .priors.ignorance import NearIgnorance as NearIgnorance
from .priors.kumaraswamy import Kumaraswamy as Kumaraswamy
from .priors.loglinear import LogLinear as LogLinear
from .priors.mixture import Mixture as Mixture
from .priors.normal import Normal as Normal
from .study import run_study as run_study

__version__: str
from .api.trials import Design as Design
from .api.trials import design as design
from .api.trials import sample_size as sample_size
from .data.incomplete import Incomplete as Incomplete
from .priors.union import AnyOf as AnyOf
