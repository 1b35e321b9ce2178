"""Operations on networks. Each runs the prelude's definition of the same name."""

from __future__ import annotations

from typing import Any

from ..kernel.errors import Error
from . import activations
from .building import construct, identity_for
from .network import Network


def affine_net(matrix: Any, bias: Any) -> Network:
    """x -> matrix x + bias, with no hidden layer."""
    return Network([(matrix, bias)])


def affine_identity(d: int) -> Network:
    return construct("affine_identity", d)


def shape(*widths: int) -> Network:
    """The network with this architecture whose weights are all 0."""
    return construct("shape", widths)


def copy_net(d: int, n: int) -> Network:
    """x -> (x, ..., x), n times, for x of dimension d."""
    return construct("copy_net", d, n)


def sum_net(d: int, n: int) -> Network:
    """The sum of n vectors of dimension d."""
    return construct("sum_net", d, n)


def activation_net(d: int, *, activation: Any = "relu") -> Network:
    """The activation, applied to each of d inputs."""
    return construct("activation_net", d, activation=activation)


def identity(d: int, *, activation: Any = "relu") -> Network:
    """The identity with architecture (d, 2d, d), under ReLU or a generalized ReLU."""
    return construct("identity", d, activation=activation)


def generalized_identity(r: Any, s: Any) -> Network:
    """The identity on one input, under the generalized ReLU with slopes r and s."""
    return construct("generalized_identity", r, s, activation=activations.generalized_relu(r, s))


def tunnel(d: int, L: int, *, activation: Any = "relu") -> Network:
    """The identity at depth L, as a power of `identity(d)`."""
    return construct("tunnel", d, L, activation=activation)


def deep_identity(d: int, L: int) -> Network:
    """The identity at depth L, with identity matrices as its middle layers."""
    return construct("deep_identity", d, L)


def compose(*networks: Network) -> Network:
    """The first after the second, and so on. The layers that meet are fused."""
    if len(networks) == 2:
        return construct("compose", *networks)
    return construct("compose_all", networks)


def sparse_compose(g: Network, f: Network) -> Network:
    """g after f with an identity network between them, so that no weights multiply."""
    return construct("sparse_compose", g, f)


def power(f: Network, n: int) -> Network:
    """f composed with itself n times."""
    return construct("power", f, n)


def parallel(*networks: Network) -> Network:
    """Networks of equal depth, side by side."""
    return construct("parallel", networks)


def padded_parallel(*networks: Network) -> Network:
    """Networks side by side, each padded to the greatest depth."""
    return construct("padded_parallel", networks)


def diagonal(*networks: Network, identity: Network | None = None) -> Network:
    """Networks side by side that take turns, waiting behind copies of an identity network.

    That is the activation's own, unless one is given.
    """
    if identity is None:
        if not networks:
            raise Error("diagonal needs at least one network")
        identity = identity_for("diagonal", networks)
    return construct("diagonal", networks, identity)


def pad(f: Network, L: int) -> Network:
    """The same function at depth L, through powers of the identity network."""
    return construct("pad", f, L)


def sparse_pad(f: Network, L: int) -> Network:
    """The same function at depth L, through `deep_identity`."""
    return construct("sparse_pad", f, L)


def fork(*networks: Network) -> Network:
    """Networks of equal depth on one shared input."""
    return construct("fork", networks)


def add(*networks: Network) -> Network:
    """The sum of the outputs on one shared input. Shorter networks are padded."""
    return construct("add", networks)


def scale(c: Any, f: Network) -> Network:
    """x -> c f(x)"""
    return construct("scale", c, f)


def scale_input(f: Network, c: Any) -> Network:
    """x -> f(c x)"""
    return construct("scale_input", f, c)


def shift_input(f: Network, v: Any) -> Network:
    """x -> f(x + v)"""
    return construct("shift_input", f, v)


def euler_step(f: Network, h: Any) -> Network:
    """x -> x + h f(x)"""
    return construct("euler_step", f, h)


def euler_net(f: Network, h: Any, n: int) -> Network:
    """n steps of Euler's scheme for x' = f(x)."""
    return construct("euler_net", f, h, n)


def euler_scheme(h: Any, *fields: Network) -> Network:
    """One Euler step for each field in turn."""
    return construct("euler_scheme", h, fields)
