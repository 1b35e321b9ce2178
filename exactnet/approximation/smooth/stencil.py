"""The compact construction: one bias, and one lattice of central differences for all degrees.

By Taylor's formula, the sum of c_v g(b + h v.u) has the coefficient
g^(k)(b)/k! * multinomial(a) * h^k * (sum of c_v v^a) at u^a, for k = |a|. So a polynomial
prescribes the moments of c, and a lattice point for each monomial is enough to meet them.
"""

from __future__ import annotations

from flint import arb, ctx, fmpq

from ...networks.activations import Activation
from .moments import moments_of, node, weights_with
from .numbers import Index, Polynomial, above, bits_of, coefficients, middle, multinomial, rounded
from .taylor import choose_bias, coefficient_bound, taylor
from .units import Unit, Units, check_neurons, shrink_step

# The error is expanded this far past the polynomial's degree, to see the cancellation in it.
EXTRA_ORDERS = 12


def lattice(polynomial: Polynomial) -> set[Index]:
    """The positions used. Odd powers count as the next even one, to keep differences central."""
    pending = [tuple(n + n % 2 for n in powers) for powers in coefficients(polynomial)]
    positions = set()
    while pending:
        a = pending.pop()
        if a not in positions:
            positions.add(a)
            pending += [(*a[:i], n - 1, *a[i + 1 :]) for i, n in enumerate(a) if n]
    return positions


def compact_units(polynomial: Polynomial, eps: fmpq, activation: Activation) -> Units:
    """Within eps of the polynomial on [-1, 1]^d."""
    wanted = coefficients(polynomial)
    constant = wanted.pop((0,) * polynomial.context().nvars(), fmpq())
    if not wanted:
        return Units([], constant, fmpq())
    positions = lattice(polynomial)
    check_neurons(len(positions) - 1)
    degree = max(map(sum, wanted))
    bits = bits_of(sum(map(abs, wanted.values())) / eps)
    with ctx.workprec(bits + 128 + 4 * degree):
        bias = choose_bias(activation, {sum(a) for a in wanted})
        stencil = _Stencil(wanted, constant, positions, activation, bias, eps)
        reach = max(map(_reach, positions))
        return shrink_step(stencil.at_step, eps, fmpq(reach), degree, order=2)


def _reach(position: Index) -> int:
    """The largest |v.u| on the cube."""
    return sum(abs(node(j)) for j in position)


class _Stencil:
    def __init__(
        self,
        wanted: dict[Index, fmpq],
        constant: fmpq,
        positions: set[Index],
        activation: Activation,
        bias: fmpq,
        eps: fmpq,
    ) -> None:
        self.wanted, self.constant, self.positions = wanted, constant, positions
        self.activation, self.bias = activation, bias
        self.order = max(map(sum, wanted)) + EXTRA_ORDERS
        self.g = taylor(activation, arb(bias), self.order) or []
        size = above(sum(map(abs, self.g[:3]), arb(1)))
        self.bits = bits_of(size * len(positions) / eps) + 8

    def at_step(self, step: fmpq) -> Units | None:
        reach = step * max(map(_reach, self.positions))
        last = coefficient_bound(self.activation, self.bias, reach, self.order + 1)
        if last is None:
            return None
        weights = self._weights(step)
        constant, error = self._constant(sum(weights.values(), fmpq()))
        error += self._mismatch(weights, step)
        for position, weight in weights.items():  # Lagrange's remainder
            error += abs(weight) * last * arb(step * _reach(position)) ** (self.order + 1)
        units = [
            Unit(weight, self.bias, tuple(step * node(j) for j in position))
            for position, weight in weights.items()
        ]
        return Units(units, constant, above(error))

    def _weights(self, step: fmpq) -> dict[Index, fmpq]:
        """Rounded, and without the centre, whose unit is a constant."""
        moments = {
            a: middle(value / (self.g[sum(a)] * multinomial(a))) / step ** sum(a)
            for a, value in self.wanted.items()
        }
        exact = weights_with(moments, self.positions)
        return {v: c for v in exact if any(v) and (c := rounded(exact[v], self.bits))}

    def _constant(self, total: fmpq) -> tuple[fmpq, arb]:
        """The output bias, and the error at u = 0."""
        with ctx.extraprec(bits_of(total) + bits_of(self.constant) + self.bits):
            exact = self.constant - total * self.activation.ball(arb(self.bias))
            constant = rounded(middle(exact), self.bits)
            return constant, abs(exact - constant)

    def _mismatch(self, weights: dict[Index, fmpq], step: fmpq) -> arb:
        """The sum of the differences between the Taylor coefficients and the wanted ones."""
        moments = moments_of(weights, self.order) if weights else {}
        scaled = [value * arb(step) ** k for k, value in enumerate(self.g)]
        differences = (
            scaled[sum(a)] * multinomial(a) * moments.get(a, 0) - self.wanted.get(a, 0)
            for a in sorted({*moments, *self.wanted})
            if any(a)
        )
        return sum(map(abs, differences), arb())
