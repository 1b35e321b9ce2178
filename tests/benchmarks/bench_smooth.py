"""How time and size grow with degree, dimension and eps, for the two smooth constructions."""

import random
import resource
import time
from itertools import product

from exactnet.approximation import approximate
from exactnet.kernel.errors import LimitError


def dense(degree, inputs):
    rng = random.Random(degree)

    def horner(axis, room):
        if axis > inputs:
            return str(rng.randint(1, 99))
        return " + ".join(f"x{axis}^{n}*({horner(axis + 1, room - n)})" for n in range(room + 1))

    return f"dense, degree {degree}", horner(1, degree), inputs


def cases():
    for inputs, degree in product((1, 2, 3), (3, 6, 12)):
        yield *dense(degree, inputs), "1e-6"
    for text, inputs, tolerances in (
        ("x1^8", 1, ("1e-3", "1e-30", "1e-300")),
        ("sin(x1)*exp(x2)", 2, ("1e-3", "1e-6", "1e-12", "1e-24")),
        ("sin(x1*x2)*exp(x3)", 3, ("1e-3", "1e-6")),
        ("abs(x1)", 1, ("1e-1", "1e-2")),
        ("sqrt(x1^2 + x2^2)", 2, ("1/10", "1/20")),
    ):
        for eps in tolerances:
            yield text, text, inputs, eps


def measured(text, inputs, eps, method):
    start = time.process_time()
    try:
        result = approximate(text, [(-1, 1)] * inputs, eps, activation="tanh", method=method)
    except LimitError:
        return f"refused | | {time.process_time() - start:.3f}"
    seconds = time.process_time() - start
    return f"{result.network.width(1)} | {int(result.max_weight).bit_length()} | {seconds:.3f}"


def main():
    measured("abs(x1)", 1, "1/2", "compact")  # imports are not timed
    columns = "neurons | bits of the largest weight | seconds"
    print(f"| target | inputs | eps | compact: {columns} | paper: {columns} |")
    print("|---" * 9 + "|")
    for name, text, inputs, eps in cases():
        both = " | ".join(measured(text, inputs, eps, method) for method in ("compact", "paper"))
        print(f"| {name} | {inputs} | {eps} | {both} |", flush=True)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
