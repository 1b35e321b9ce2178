"""Whether two networks compute the same function."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any

from flint import fmpq

from ..evaluation.layers import is_sympy
from ..evaluation.reals import Undecided
from ..kernel.errors import Error
from ..kernel.theory import Assumption
from ..networks.network import Network
from ..networks.values import exact
from ..prover.verdict import Verdict
from .cells import cells
from .domains import Domain, affine_value, checked, read_domain
from .forms import Forms, has_form
from .numbers import compare, public, shown
from .progress import MAX_REGIONS

PROBES = 12
BY_STRUCTURE = Assumption("equal_normal_forms", "geometry")
BY_REGIONS = Assumption("exact_regions", "geometry")


def equivalent(
    f: Network, g: Network, box: Any = None, *, constraints: Any = None, limit: int = MAX_REGIONS
) -> Verdict:
    """Proved, or refuted with a point `witness["x"]` where the outputs differ."""
    sizes = [(checked(h).inputs, h.outputs) for h in (f, g)]
    if sizes[0] != sizes[1]:
        raise Error(f"the networks' inputs and outputs differ: {sizes[0]} and {sizes[1]}")
    domain = read_domain(f.inputs, box, constraints)
    given = "" if box is None else "x in " + " x ".join(f"[{shown(s)[1:-1]}]" for s in domain.box)
    given = ", ".join(filter(None, [given, "the constraints" * bool(domain.walls)]))

    def verdict(status: Any, **details: Any) -> Verdict:
        return Verdict(status, "f(x) == g(x) for all x", given, **details)

    def refutation(point: list[Any]) -> Verdict | None:
        left, right = f(point), g(point)
        if not any(compare(exact(a), exact(b)) for a, b in zip(left, right, strict=True)):
            return None
        sides = (("f(x)", shown(left)), ("g(x)", shown(right)))
        return verdict("refuted", witness={"x": tuple(map(public, point))}, sides=sides)

    def probed(points: list[list[Any]]) -> Verdict | None:
        for point in points:
            with suppress(Undecided):
                if (refuted := refutation(point)) is not None:
                    return refuted
        return None

    # One probe is cheaper than the forms, and tells most different networks apart.
    points = list(probes(domain))
    if has_form(f) and has_form(g) and (refuted := probed(points[:1])) is not None:
        return refuted
    if f == g or _same_forms(f, g, domain):
        return verdict("proved", assumptions=(BY_STRUCTURE,))
    if (refuted := probed(points)) is not None:
        return refuted
    if any(h.depth > 1 and h.activation.slopes is None for h in (f, g)):
        return verdict("unknown", notes=("only piecewise-linear networks can be compared fully",))
    for cell in cells([f, g], domain, limit):
        pairs = zip(cell.affine[: f.outputs], cell.affine[f.outputs :], strict=True)
        if any(a != b and any(map(compare, a, b)) for a, b in pairs):
            # Affine maps that differ do so at one of the points that span the cell.
            start = cell.corners[0]
            steps = [
                [affine_value([1, d], [x]) for x, d in zip(start, way, strict=True)]
                for way in cell.directions
            ]
            found = (refutation(domain.lift(t)) for t in cell.corners + steps)
            return next(refuted for refuted in found if refuted is not None)
    return verdict("proved", assumptions=(BY_REGIONS,))


def _same_forms(f: Network, g: Network, domain: Domain) -> bool:
    if not (has_form(f) and has_form(g)):
        return False
    ends = [end for side in domain.sides for end in side]
    trials = [(f, g, Forms(f.inputs))]
    if not any(map(is_sympy, ends)) and not all(isinstance(end, float) for end in ends):
        trials.append((domain.reduce(f), domain.reduce(g), Forms(domain.dimension, domain.sides)))
    return any(own.realize(a, own.inputs) == own.realize(b, own.inputs) for a, b, own in trials)


def probes(domain: Domain) -> Iterator[list[Any]]:
    """A few seeded points of the domain, the simplest first."""
    if any(is_sympy(end) for side in domain.sides for end in side):
        return
    random = Random(0)
    for k in range(1, PROBES + 1):
        t = []
        for lo, hi in domain.sides:
            lo = (-(k**2) if isinstance(hi, float) else hi - k**2) if isinstance(lo, float) else lo
            hi = lo + 2 * k**2 if isinstance(hi, float) else hi
            t.append(lo + (hi - lo) * fmpq(random.randint(0, 2**k), 2**k))
        if all(affine_value(wall, t) >= 0 for wall in domain.walls):
            yield domain.lift(t)
