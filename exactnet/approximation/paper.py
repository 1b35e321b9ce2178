"""The construction of Lemma 18 and Theorems 19 and 26, with the repaired tolerance."""

from __future__ import annotations

from typing import Any

from flint import fmpq

from .. import networks
from ..geometry.intervals import NOUGHT, UNIT
from ..kernel.errors import Error, LimitError
from ..networks import Network
from .catalog_network import CatalogLayer, CatalogNetwork
from .circuit import check_nonzeros, count_params
from .dyadic import above, fraction, power_above, rational, root_above
from .norms import vector_norm
from .problem import Box, read_positive
from .result import Approximation
from .weights import CONSTANT

MAX_PAPER_DEPTH = 20_000


class Construction:
    """The paper's network for `xi` and `eps`, which can be measured without being built.

    For a decaying weight the printed tolerance is too large: it bounds the input of the last layer
    only. Here T_star bounds that of every layer.
    """

    def __init__(self, xi: CatalogNetwork, eps: Any) -> None:
        self.xi, self.eps = xi, read_positive(eps, "eps")
        catalog = xi.catalog
        s1, s2 = map(rational, catalog.weight.control)
        reach = 4 * catalog.kappa[0] * xi.D * rational(xi.B * xi.T_star) * root_above(fmpq(xi.W))
        loss = s1 * xi.D * rational(xi.T) * above(power_above(reach, s2))
        self.eta = min(self.eps, catalog.threshold) / loss

    def _tolerance(self, count: int) -> fmpq:
        """For each of `count` functions side by side. A weight may be as large as 1/floor."""
        share = root_above(fmpq(count)) if self.xi.euclidean else UNIT
        return self.eta / share * min(UNIT, rational(self.xi.catalog.weight.floor))

    @property
    def bound(self) -> int:
        """The theorem's bound on the parameters, or that of Remark 20 where it is smaller."""
        xi, (_, kappa1, kappa2, _) = self.xi, self.xi.catalog.kappa
        arity = max(max(f.inputs, f.outputs) for layer in xi.layers for f in layer.functions)
        size = power_above(xi.W, kappa2) * xi.W**4 * min(arity, xi.W) ** 2
        rate = xi.catalog.rate(self._tolerance(xi.W))
        return int((fmpq(81, 4) * kappa1 * xi.D * size * rate).floor())

    @property
    def architecture(self) -> list[int]:
        widths = [self.xi.inputs]
        for layer in self.xi.layers:
            delta = self._tolerance(len(layer.functions))
            waiting = 2 * layer.affine.rows
            widths.append(waiting)
            for f in layer.functions:
                waiting -= 2 * f.inputs
                widths += [waiting + width for width in f.architecture(delta)[1:-1]]
                waiting += 2 * f.outputs
                widths.append(waiting)
        return [*widths, self.xi.outputs]

    @property
    def params(self) -> int:
        return count_params(self.architecture)

    def build(self, box: Box | None = None) -> Approximation:
        """`box`, if given, is known to lie in the domain."""
        xi, architecture = self.xi, self.architecture
        check_nonzeros(3 * sum(architecture))
        if len(architecture) > MAX_PAPER_DEPTH:
            raise LimitError(f"the paper's network would have more than {MAX_PAPER_DEPTH:,} layers")
        maps, error = list(Network([xi.layers[0].affine]).affine_maps), NOUGHT
        for k, (layer, gain) in enumerate(zip(xi.layers, xi.gains, strict=True)):
            part, added = self._side_by_side(layer)
            joint = [layer.affine] if k else []
            parts = [networks.identity(layer.outputs), part, networks.identity(layer.affine.rows)]
            # Only the last map so far takes part, so each layer is composed once.
            ends = [Network([A]) for A in (*joint, maps.pop())]
            maps += networks.compose(*parts, *ends).affine_maps
            error = above(error * gain + added)
        network, weighted = Network(maps), xi.catalog.weight != CONSTANT
        return Approximation(
            network,
            fraction(self.eps if weighted else min(error, self.eps)),
            fraction(self.eps),
            None if weighted else box,
            "paper",
            lipschitz_bound=xi.Lip,
            paper_bound=self.bound,
            paper_params=network.params,
            assumptions=tuple({f.name: 0 for _, fs in xi.layers for f in fs if f.assumed}),
        )

    def _side_by_side(self, layer: CatalogLayer) -> tuple[Network, fmpq]:
        """Lemma 18: the network and its error."""
        delta = self._tolerance(len(layer.functions))
        built = {f: f.approximant(delta) for f in layer.functions}
        for f, (network, _) in built.items():
            if network.params > self.xi.catalog.cost(f, delta):
                raise Error(
                    f"the network for {f.name} has {network.params:,} parameters at the tolerance "
                    f"{delta}, more than the catalog's kappa allows"
                )
        error = vector_norm([built[f][1] for f in layer.functions], self.xi.euclidean)
        return networks.diagonal(*[built[f][0] for f in layer.functions]), error


def approximate_catalog_network(xi: CatalogNetwork, eps: Any) -> Approximation:
    """A ReLU network whose weighted error on the domain of `xi` is at most eps."""
    return Construction(xi, eps).build()
