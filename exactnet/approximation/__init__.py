"""Networks that approximate a formula or a catalog network, with a certified error."""

from .catalog_network import CatalogNetwork
from .catalogs import (
    Catalog,
    lipschitz_catalog,
    lipschitz_product_catalog,
    product_catalog,
    radial_catalog,
)
from .compiler import approximate, to_catalog_network
from .functions import CatalogFunction, catalog_function, lipschitz_function
from .paper import Construction, approximate_catalog_network
from .propositions import (
    proposition_28,
    proposition_29,
    proposition_30,
    proposition_31,
    proposition_32,
    proposition_33,
    proposition_34,
    proposition_35,
)
from .result import Approximation
from .weights import Weight

__all__ = [
    "Approximation",
    "Catalog",
    "CatalogFunction",
    "CatalogNetwork",
    "Construction",
    "Weight",
    "approximate",
    "approximate_catalog_network",
    "catalog_function",
    "lipschitz_catalog",
    "lipschitz_function",
    "lipschitz_product_catalog",
    "product_catalog",
    "proposition_28",
    "proposition_29",
    "proposition_30",
    "proposition_31",
    "proposition_32",
    "proposition_33",
    "proposition_34",
    "proposition_35",
    "radial_catalog",
    "to_catalog_network",
]
