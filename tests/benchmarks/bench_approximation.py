"""Time and memory of `approximate` against the nonzero weights. Each case has its own process."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor

SINES, PRODUCT = "sum(sin(x[i]), i, 1, d)", "prod(x[i], i, 1, d)"
CASES = [
    *[(SINES, d, "1/100") for d in (100, 300, 1000)],
    *[("sum(sin(x[i] + i), i, 1, d)", d, "1/100") for d in (100, 1000)],
    *[(PRODUCT, d, "1/1000") for d in (10, 30, 100, 1000)],
]


def measure(target, d, eps):
    from exactnet import approximate

    approximate("sin(x1)*x2", [(-1, 1)] * 2, 1)  # loads the prelude
    start = time.process_time()
    a = approximate(target, [(-1, 1)] * d, eps)
    seconds = time.process_time() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    nonzeros = a.network.nonzeros
    return (
        f"| {target} | {d} | {eps} | {a.network.params:,} | {a.paper_params or 0:.1e} "
        f"| {nonzeros:,} | {seconds:.2f} | {1e6 * seconds / nonzeros:.1f} | {megabytes:.0f} |"
    )


def main():
    print(
        "| Target | d | eps | Parameters | The paper's | Nonzeros | CPU s | us/nonzero | Peak MB |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for case in CASES:
        with ProcessPoolExecutor(1) as pool:
            print(pool.submit(measure, *case).result(), flush=True)


if __name__ == "__main__":
    main()
