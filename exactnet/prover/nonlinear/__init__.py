"""Refutation of nonlinear comparisons, with elementary functions. The kernel checks every step.

`context` keeps the facts in a canonical form, by the rules of `algebraic`, `extrema`, `rounding`,
`exponentials`, `powers` and `trigonometry`. `signs` settles the easy cases. `orders`, `tangents`
and `series` add what is known of the functions, `products` and `squares` choose the columns of a
linear program, `integers` rounds, and `splits` tells cases apart. `search` says what is tried when.
"""

from .search import refute

__all__ = ["refute"]
