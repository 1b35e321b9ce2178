"""The sizes for Propositions 28 to 35, as a table and a plot for the docs."""

from __future__ import annotations

import re
from collections.abc import Callable
from hashlib import sha256
from io import StringIO

from . import propositions as p

DIMENSIONS = (2, 4, 8)
# The proposition: its constructor, the function, the domain and eps
FAMILIES: dict[int, tuple[Callable[[int, str], p.Instance], str, str, str]] = {
    28: (p.proposition_28, "sum of sin(x_i)", "[-1, 1]^d", "1/10"),
    29: (p.proposition_29, "tanh of that sum", "[-1, 1]^d", "1/10"),
    30: (p.proposition_30, "nested tanh(max(., sin(x_i)))", "[-1, 1]^d", "1/10"),
    31: (p.proposition_31, "sum of sin(x_i)", "R^d, weighted, q = 2", "1/2"),
    32: (p.proposition_32, "nested tanh(. sin(x_i))", "[-r, r]^d, r = 1/sqrt(8)", "1/16"),
    33: (p.proposition_33, "product of the x_i", "[-1, 1]^d", "1/10"),
    34: (p.proposition_34, "sin of the sum of the x_i", "[-1, 1]^d", "1/10"),
    35: (p.proposition_35, "exp(-sum of x_i^2)", "[-4, 4]^d", "1/125"),
}
COLUMNS = ("Printed bound", "Paper's construction", "Compact")
Sizes = dict[int, list[tuple[int, int, int]]]

HEAD = """# Sizes of approximating networks

`exactnet tables` writes this page. It counts parameters for K = S = 1. The paper's construction
uses the repaired tolerance, which matters for Proposition 31 alone. The methods are described in
[approximation.md](approximation.md).

![Parameters against the dimension](approximation-sizes.svg)

| Proposition | Function | Domain | eps | d | Printed bound | Paper's construction | Compact |
|---|---|---|---|--:|--:|--:|--:|
"""


def files() -> dict[str, str]:
    """The content of each file, by its name under docs/."""
    sizes: Sizes = {}
    lines = []
    for number, (family, *setting) in FAMILIES.items():
        for d in DIMENSIONS:
            instance = family(d, setting[-1])
            row = (
                instance.printed_bound,
                instance.paper_params,
                instance.approximate().network.params,
            )
            sizes.setdefault(number, []).append(row)
            counts = [f"{n:,}" if n < 10**7 else f"{n:.1e}".replace("e+0", "e") for n in row]
            cells = [str(number), *setting, str(d), *[text.replace("+", "") for text in counts]]
            lines.append(f"| {' | '.join(cells)} |\n")
    return {
        "approximation-sizes.md": HEAD + "".join(lines),
        "approximation-sizes.svg": _plot(sizes),
    }


def fingerprint(text: str) -> str:
    """What identifies a plot: the digest of its data if it has one, else all of it."""
    found = re.search(r"<!-- data \w+ -->", text)
    return text if found is None else found[0]


def _plot(sizes: Sizes) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"svg.hashsalt": "exactnet", "svg.fonttype": "none"}):
        figure = Figure(figsize=(11, 5.5))
        grid = figure.subplots(2, 4, gridspec_kw={"hspace": 0.45, "wspace": 0.35})
        for axes, (number, rows) in zip(grid.flat, sizes.items(), strict=True):
            for label, counts in zip(COLUMNS, zip(*rows, strict=True), strict=True):
                axes.loglog(DIMENSIONS, list(map(float, counts)), "o-", label=label)
            axes.minorticks_off()
            axes.yaxis.set_major_formatter("{x:.0e}")
            axes.set_xticks(DIMENSIONS, list(map(str, DIMENSIONS)))
            axes.set(title=f"Proposition {number}", xlabel="d")
        figure.supylabel("parameters")
        figure.legend(*axes.get_legend_handles_labels(), loc="upper center", ncols=3)
        output = StringIO()
        figure.savefig(output, format="svg", metadata={"Date": None, "Creator": None})
    return f"{output.getvalue()}<!-- data {sha256(repr(sizes).encode()).hexdigest()} -->\n"
