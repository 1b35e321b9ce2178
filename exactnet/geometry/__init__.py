"""Exact answers about concrete piecewise-linear networks.

`polyhedra` and `knots` cut the domain into `cells`. `ranges`, `suprema` and `equivalence` answer
questions cell by cell. `claims` and `questions` put them in the claim language.
"""

from .cells import Cell, regions
from .claims import decide_geometric
from .domains import restrict
from .equivalence import equivalent
from .extrema import Extremum
from .lines import Pieces, pieces
from .pictures import plot, plot_architecture
from .questions import QUESTIONS, geometric_query
from .ranges import bounds, lipschitz
from .suprema import sup_error

__all__ = [
    "QUESTIONS",
    "Cell",
    "Extremum",
    "Pieces",
    "bounds",
    "decide_geometric",
    "equivalent",
    "geometric_query",
    "lipschitz",
    "pieces",
    "plot",
    "plot_architecture",
    "regions",
    "restrict",
    "sup_error",
]
