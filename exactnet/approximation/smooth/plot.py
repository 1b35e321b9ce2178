"""How R_{k,h} converges to x^k as the step h shrinks."""

from __future__ import annotations

from hashlib import sha256
from io import BytesIO

from flint import arb, ctx, fmpq

from ...networks.activations import Activation, activation
from .ridges import Ridge, bias_for, forward_difference

DEGREES = (1, 2, 4, 8)
HALVINGS = range(10, 35, 3)
SAMPLES = [fmpq(j, 4) for j in range(-4, 5)]


def convergence(g: Activation, k: int) -> list[tuple[float, float, float]]:
    """For each step h: h, the largest error at the samples, and the certified bound on [-1, 1]."""
    rows, bias = [], bias_for(g, k)
    for halvings in HALVINGS:
        step = fmpq(1, 2**halvings)
        power = forward_difference(Ridge(fmpq(1), (fmpq(1),), k), fmpq(1), step, g, bias, 64)
        if power is not None:
            with ctx.workprec(128 + k * halvings):
                errors = [
                    sum(c * g.ball(arb(b + w * x)) for c, b, (w,) in power.units) - x**k
                    for x in SAMPLES
                ]
                rows.append((float(step), max(abs(float(e)) for e in errors), float(power.error)))
    return rows


def convergence_plot() -> bytes:
    """An SVG file, the same on every run."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    series = {k: convergence(activation("tanh"), k) for k in DEGREES}
    with rc_context({"svg.hashsalt": "exactnet", "svg.fonttype": "none"}):
        figure = Figure(figsize=(6.4, 4.2))
        axes = figure.subplots()
        for k, rows in series.items():
            steps, errors, bounds = zip(*rows, strict=True)
            (line,) = axes.loglog(steps, bounds, label=f"k = {k}")
            axes.loglog(steps, errors, "o", color=line.get_color(), markersize=4)
        axes.minorticks_off()
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_formatter("{x:.0e}")
        axes.set(xlabel="step h", ylabel="error of R(k, h) against x^k on [-1, 1]")
        axes.set_title("tanh: certified bounds (lines) and sampled errors (dots)")
        axes.legend()
        output = BytesIO()
        figure.savefig(output, format="svg", metadata={"Date": None, "Creator": None})
    # `tables --check` compares this digest, since matplotlib's releases draw differently.
    data = " ".join(f"{x:.3e}" for rows in series.values() for row in rows for x in row)
    return output.getvalue() + f"<!-- data {sha256(data.encode()).hexdigest()} -->\n".encode()
