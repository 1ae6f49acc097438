from .comparison import context as context
from .slices import sensitivity as sensitivity
