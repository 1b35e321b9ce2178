"""Exact neural networks, and proofs of their counts and bounds for all sizes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .kernel.errors import Error as Error
from .kernel.errors import LimitError as LimitError

# A module is imported when one of its names is first used. Every other name is a network's.
_NAMES = {
    "checker.questions": ("prove", "query"),
    "checker.running": ("check",),
    "prover.best": ("best_constant",),
    "prover.certificates": ("verify",),
    "prover.verdict": ("Verdict",),
    "formats": ("load", "save"),
    "formats.coq": ("to_coq",),
    "geometry": (
        *("pieces", "regions", "bounds", "lipschitz", "sup_error", "equivalent"),
        *("restrict", "plot", "plot_architecture", "Cell", "Extremum", "Pieces"),
    ),
    "approximation": (
        *("approximate", "Approximation", "Construction", "Weight"),
        *("Catalog", "CatalogFunction", "catalog_function", "lipschitz_function"),
        *("lipschitz_catalog", "lipschitz_product_catalog", "product_catalog", "radial_catalog"),
        *("CatalogNetwork", "approximate_catalog_network", "to_catalog_network"),
        *(f"proposition_{number}" for number in range(28, 36)),
    ),
    "approximation.smooth": ("ridge_decomposition", "ridge_power"),
}

if TYPE_CHECKING:
    from .approximation import *  # noqa: F403
    from .approximation.smooth import ridge_decomposition as ridge_decomposition
    from .approximation.smooth import ridge_power as ridge_power
    from .checker.questions import prove as prove
    from .checker.questions import query as query
    from .checker.running import check as check
    from .formats import load as load
    from .formats import save as save
    from .formats.coq import to_coq as to_coq
    from .geometry import Cell as Cell
    from .geometry import Extremum as Extremum
    from .geometry import Pieces as Pieces
    from .geometry import bounds as bounds
    from .geometry import equivalent as equivalent
    from .geometry import lipschitz as lipschitz
    from .geometry import pieces as pieces
    from .geometry import plot as plot
    from .geometry import plot_architecture as plot_architecture
    from .geometry import regions as regions
    from .geometry import restrict as restrict
    from .geometry import sup_error as sup_error
    from .networks import *  # noqa: F403
    from .prover.best import best_constant as best_constant
    from .prover.certificates import verify as verify
    from .prover.verdict import Verdict as Verdict
else:

    def __getattr__(name: str) -> Any:
        if name == "__all__":
            return __dir__()
        home = next((module for module, names in _NAMES.items() if name in names), None)
        if home is None and not name.startswith("_") and name in _network_names():
            home = "networks"
        if home is None:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f".{home}", __name__), name)
        return globals()[name]


def _network_names() -> list[str]:
    return list(import_module(".networks", __name__).__all__)


def __dir__() -> list[str]:
    listed = [name for names in _NAMES.values() for name in names]
    return sorted(["Error", "LimitError", *listed, *_network_names()])
