"""Random claims, each verdict held to an evaluator that shares no code with exactnet.

python tests/random_claims.py 100000 [--seed N] [--timeout S]
"""

import argparse
import math
import operator
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import NamedTuple

import mpmath

from exactnet.kernel.errors import Error
from exactnet.prover.decide import prove

DIGITS, TIE = 400, "1e-300"
INTEGERS, REALS, NETS = ("n", "m"), ("x", "y"), ("f", "g")
RELATIONS = {
    **{"<=": operator.le, "<": operator.lt, ">=": operator.ge},
    **{">": operator.gt, "==": operator.eq, "!=": operator.ne},
}


class Undefined(Exception):
    pass


class Unsure(Exception):
    """Too large, or too close to a tie, for this evaluator."""


class Node(NamedTuple):
    text: str
    value: object  # from the variables' values to the node's


def need(condition):
    if not condition:
        raise Undefined


def approximate(x):
    return mpmath.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def arithmetic(operation):
    def run(x, y):
        exact = isinstance(x, Fraction) and isinstance(y, Fraction)
        return operation(x, y) if exact else operation(approximate(x), approximate(y))

    return run


add, sub, mul = map(arithmetic, (operator.add, operator.sub, operator.mul))


def sign(x, scale=1):
    if not isinstance(x, Fraction) and abs(x) < mpmath.mpf(TIE) * scale:
        raise Unsure
    return (x > 0) - (x < 0)


def compare(x, y):
    return sign(sub(x, y), max(1, abs(approximate(x))))


def floor(x):
    if isinstance(x, Fraction):
        return Fraction(math.floor(x))
    sign(x - mpmath.nint(x), max(1, abs(x)))
    return Fraction(int(mpmath.floor(x)))


def divide(x, y):
    need(sign(y))
    return arithmetic(operator.truediv)(x, y)


def small(x, limit=300):
    if abs(x) > limit:
        raise Unsure
    return x


def power(x, y):
    whole = compare(floor(small(y)), y) == 0 if sign(x) < 0 or isinstance(y, Fraction) else False
    need(sign(x) > 0 or (sign(x) == 0 and sign(y) >= 0) or (sign(x) < 0 and whole))
    if whole and isinstance(x, Fraction):
        small(x.numerator.bit_length() + x.denominator.bit_length(), 5000)
        return x ** int(y)
    return Fraction(0) if sign(x) == 0 else approximate(x) ** approximate(small(y))


def log(x):
    need(sign(x) > 0)
    return Fraction(0) if x == 1 else mpmath.log(approximate(x))


def binomial(n, k):
    need(n >= 0)
    return Fraction(math.comb(int(small(n)), int(k)) if k >= 0 else 0)


def factorial(n):
    need(n >= 0)
    return Fraction(math.factorial(int(small(n))))


def larger(x, y):
    return x if approximate(sub(x, y)) >= 0 else y


def compose(g, f):
    need(g[0] == f[-1])
    return f[:-1] + g[1:]


def parallel(f, g):
    need(len(f) == len(g))
    return [a + b for a, b in zip(f, g, strict=True)]


def identity(d):
    need(d >= 1)
    return [int(d), 2 * int(d), int(d)]


def max_net(d):
    need(d >= 1)
    return [int(small(d)), *range(2 * int(d) - 1, 0, -2)]


def width(f, k):
    need(0 <= k < len(f))
    return Fraction(f[int(k)])


# The sort of the result: (template, the sorts of the arguments, the meaning)
RING = [("({} + {})", add), ("({} - {})", sub), ("({}*{})", mul), ("max({}, {})", larger)]
FORMS = {
    "int": [
        *[(text, ("int", "int"), meaning) for text, meaning in RING * 2],
        ("({})^2", ("int",), lambda x: x * x),
        ("floor({})", ("real",), floor),
        ("ceil({})", ("real",), lambda x: -floor(-x)),
        ("binomial({}, {})", ("int", "int"), binomial),
        ("params({})", ("net",), lambda f: Fraction(sum(b * (a + 1) for a, b in pairwise(f)))),
        ("depth({})", ("net",), lambda f: Fraction(len(f) - 1)),
        ("neurons({})", ("net",), lambda f: Fraction(sum(f))),
        ("width({}, {})", ("net", "int"), width),
    ],
    "real": [
        *[(text, ("real", "real"), meaning) for text, meaning in RING * 3],
        ("min({}, {})", ("real", "real"), lambda x, y: -larger(-x, -y)),
        ("({}/{})", ("real", "real"), divide),
        ("({}/2)", ("int",), lambda x: x / 2),
        ("({})^2", ("real",), lambda x: x * x),
        ("(({})^({}))", ("real", "int"), power),
        ("(({})^({}))", ("real", "real"), power),
        ("abs({})", ("real",), abs),
        ("sqrt({})", ("real",), lambda x: power(x, Fraction(1, 2))),
        ("exp({})", ("real",), lambda x: mpmath.exp(approximate(small(x))) if x else Fraction(1)),
        ("log({})", ("real",), log),
        ("factorial({})", ("int",), factorial),
    ],
    "net": [
        ("compose({}, {})", ("net", "net"), compose),
        ("parallel({}, {})", ("net", "net"), parallel),
        ("identity({})", ("int",), identity),
        ("max_net({})", ("int",), max_net),
    ],
}


def combined(template, meaning, *parts):
    text = template.format(*[part.text for part in parts])
    return Node(text, lambda env: meaning(*[part.value(env) for part in parts]))


def constant(value):
    return Node(f"({value})", lambda _: Fraction(value))


def name(text):
    return Node(text, lambda env: env[text])


def expression(random, sort, depth, indices=()):
    if depth <= 0 or random.random() < 0.15:
        if sort != "net" and random.random() < 0.3:
            denominator = random.choice((1, 1, 2, 3)) if sort == "real" else 1
            return constant(Fraction(random.randint(-1, 4), denominator))
        names = {"int": INTEGERS + indices * 3, "real": REALS * 2 + INTEGERS + indices * 3}
        return name(random.choice(names.get(sort, NETS)))
    if sort != "net" and random.random() < 0.1:
        return big_operator(random, sort, depth, indices)
    template, sorts, meaning = random.choice(FORMS[sort])
    parts = [expression(random, part, depth - 1, indices) for part in sorts]
    return combined(template, meaning, *parts)


def big_operator(random, sort, depth, indices):
    index = "jkl"[len(indices)]
    op, step, start = random.choice([("sum", add, 0), ("sum", add, 0), ("prod", mul, 1)])
    lo, hi = constant(random.randint(0, 2)), expression(random, "int", 0, indices)
    body = expression(random, sort, depth - 1, (*indices, index))

    def value(env):
        total = Fraction(start)
        for j in range(int(lo.value(env)), int(small(hi.value(env), 60)) + 1):
            total = step(total, body.value({**env, index: Fraction(j)}))
        return total

    return Node(f"{op}({body.text}, {index}, {lo.text}, {hi.text})", value)


def relation(symbol, left, right):
    holds = RELATIONS[symbol]
    return combined(f"{{}} {symbol} {{}}", lambda x, y: holds(compare(x, y), 0), left, right)


def formula(random, depth):
    """Often one side is a slight change of the other, so that many claims are true or nearly."""
    sort = random.choice(("int", "real", "real"))
    left, right = expression(random, sort, depth), expression(random, sort, random.randint(0, 2))
    if random.random() < 0.6:
        template, _, meaning = random.choice([f for f in FORMS[sort] if f[1] == (sort, sort)])
        right = combined(template, meaning, left, right)
    first = relation(random.choice(["<=", "<=", *RELATIONS]), left, right)
    if depth < 2 or random.random() > 0.2:
        return first
    second = formula(random, 1)
    if random.random() < 0.7:
        return Node(f"{first.text} or {second.text}", lambda e: first.value(e) or second.value(e))
    return Node(f"{first.text} and {second.text}", lambda e: first.value(e) and second.value(e))


def random_claim(random):
    hypotheses = [
        relation(random.choice((">=", ">")), name(var), constant(random.choice((0, 0, 1, 2, -1))))
        for var in INTEGERS + REALS
        if random.random() < 0.75
    ]
    if random.random() < 0.3:
        hypotheses.append(formula(random, 1))
    return hypotheses, formula(random, random.randint(1, 3))


def random_point(random):
    top = random.choice((2, 4, 12))
    point = {var: Fraction(random.randint(-top // 2, top)) for var in INTEGERS}
    for var in REALS:
        point[var] = Fraction(random.randint(-top, 3 * top), random.choice((1, 2, 3, 10, 100)))
    for var in NETS:
        point[var] = [random.randint(1, top) for _ in range(random.randint(2, 4))]
    return point


def outcome(hypotheses, conclusion, point):
    try:
        if not all(hypothesis.value(point) for hypothesis in hypotheses):
            return "excluded"
        return "holds" if conclusion.value(point) else "fails"
    except Undefined:
        return "undefined"
    except Unsure:
        return "unsure"


def read_witness(value):
    if isinstance(value, dict):
        return value["architecture"]
    return (
        Fraction(value) if isinstance(value, int | Fraction) else value._to_mpmath(mpmath.mp.prec)
    )


def judge(seed, timeout):
    """The status of this seed's claim. Raises AssertionError if the evaluator disagrees."""
    random = Random(seed)
    hypotheses, conclusion = random_claim(random)
    declarations = "n in Int, m in Int, x in Real, y in Real, f in Net, g in Net"
    given = ", ".join([declarations, *[hypothesis.text for hypothesis in hypotheses]])
    context = f"seed {seed}: {conclusion.text} given {given}"
    try:
        verdict = prove(conclusion.text, given, timeout)
        status = verdict.status
    except Error as error:
        status = "contradictory" if "contradict" in str(error) else "error"
    with mpmath.workdps(DIGITS):
        if status == "refuted" and verdict.witness is not None:
            point = {var: read_witness(value) for var, value in verdict.witness.items()}
            found = outcome(hypotheses, conclusion, point)
            assert found in ("fails", "unsure"), f"{context}: the witness {point} is {found}"
            return "refuted" if found == "fails" else "refuted, beyond the evaluator"
        for _ in range(60 if status in ("proved", "contradictory") else 0):
            point = random_point(random)
            found = outcome(hypotheses, conclusion, point)
            wrong = ("fails", "undefined") if status == "proved" else ("fails", "holds")
            assert found not in wrong, f"{context}: {status}, but {found} at {point}"
    return status


def summary(counts):
    decided = 1 - counts["unknown"] / counts.total()
    return f"{decided:.1%} of {counts.total()} decided: {dict(counts.most_common())}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=0, help="of the first claim")
    parser.add_argument("--timeout", type=float, default=0.5)
    args = parser.parse_args()
    counts = Counter()
    for seed in range(args.seed, args.seed + args.count):
        counts[judge(seed, args.timeout)] += 1
        if counts.total() % 1000 == 0 or counts.total() == args.count:
            print(summary(counts), flush=True)


if __name__ == "__main__":
    main()
