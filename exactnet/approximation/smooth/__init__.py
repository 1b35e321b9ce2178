"""Networks with one hidden layer and a smooth activation, with certified errors."""

from .build import approximate_smooth, ridge_decomposition, ridge_power
from .plot import convergence_plot
from .rounding import rounding_error

__all__ = [
    "approximate_smooth",
    "convergence_plot",
    "ridge_decomposition",
    "ridge_power",
    "rounding_error",
]
