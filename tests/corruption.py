"""Damaged certificates and files. `python tests/corruption.py [COUNT]` runs many of each.

A corrupted certificate gets a fresh checksum, so only the kernel stands in its way. Each has a
twin whose claim is false, and which no corruption may get accepted.
"""

import json
import re
import sys
from collections import Counter
from functools import cache
from random import Random

from exactnet.formats import nnet
from exactnet.kernel.errors import Error
from exactnet.kernel.terms import SIGNATURES
from exactnet.kernel.theory import RULES
from exactnet.language import parse_claim, read_source, show
from exactnet.prover.certificates import certify, checksum, verify
from exactnet.prover.search import establish

SOURCE = """\
structure Pair(count in Int, size in Real)
sort Set = Real -> Bool
let two = 2
define gap(x in Real) = abs(x) - x
define steps(n in Int) in Int
  requires n >= 0
  decreasing n
  = if n <= 0 then 0 else steps(n - 1) + 1
define first(a[1..n] in Real, c in Real = 1) requires n >= 1 = c*a[1]
"""
PROOF_FILE = f"""{SOURCE}
axiom small given x in Real show erf(x) <= 1  # a comment
  automatic on erf(x)

theorem counted
  source "Lemma 1"
  given n in Int, h: n >= 0, f[j] in Net, p in Pair
  show exists m in Int, m <= n: steps(n) == m and depth(parallel(repeat(f[1], 2))) >= p.count*0
  induction n from 0
  case n == 0
    take 0
  have earlier: forall k in Int, k >= 1: 2^k > first(1, each(j, j, 1, k), c=two) by ih(n - 1), h
  obtain x in Real where x > sum(j, j, 1, n) by only small(_)
  let y = realize(layers(dense([[1, -1/2]], [0.5])), [x, 1e-3])[1]
  use steps
"""
NNET = "//net 2,2,1,2, 2,2,1, 0, -1,-1, 1,1, 0,0,0, 1,2,1, 1,-2.5, 3e-2,4, 0, 1, 1,1, 0,"
NNET = NNET.replace(" ", "\n")

CLAIMS = [  # hypotheses, a true claim, and a false one near it
    ("", "gap(x) + y^2 >= 0", "gap(x) + y^2 > 0"),
    ("n in Int, n > 0", "n^2 >= n", "n^2 > n"),
    ("x > 0", "x + 1/x >= 2", "x + 1/x >= 3"),
    ("n >= 0", "sum(j, j, 1, n) == n*(n + 1)/2", "sum(j, j, 1, n) == n*(n - 1)/2"),
    ("", "exp(1) < 2.72", "exp(1) < 2.71"),
    ("", "steps(2) == two", "steps(2) == 1"),
    ("", "exists k in Int: k > x", "forall k in Int: k > x"),
    (
        "inputs(g) == outputs(f)",
        "depth(compose(g, f)) >= depth(f)",
        "depth(compose(g, f)) > depth(f)",
    ),
]
JUNK = [None, True, -1, 0, 1, 10**30, 0.5, "", "1/0", "0", "-1", "1/2", [], [[]], {}, "\ud800"]
NAMES = [*SIGNATURES, *RULES, "Int", "Real", "Bool", "forall", "exists", "lambda", "eq", "sum"]
SIGNS = [*'()[],:=^*-."#\n\t\0²√∀\u2028', "  ", "->", "..", "1e999999", "9" * 5000, " in ", "nan"]


@cache
def certificates():
    scope, found = read_source(SOURCE).scope, []
    for given, true, false in CLAIMS:
        claim = parse_claim(true, given, scope)
        made = certify(claim, establish(claim, (), scope), scope).certificate
        found.append((json.dumps(made), false))
    return found


def places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


def corrupt(certificate, random):
    """Mostly small changes that keep the form, since those reach the rules."""
    part = random.choice(["proof"] * 4 + ["lemmas", "assumptions"])
    spots = list(places(certificate[part] or certificate["proof"]))
    for holder, key in random.sample(spots, random.choice([1, 1, 1, 2, 3])):
        if isinstance(holder, list) and key >= len(holder):
            continue
        old, (other, at), kind = holder[key], random.choice(spots), random.random()
        if kind < 0.1:
            holder[key] = json.loads(json.dumps(random.choice(JUNK)))
        elif kind < 0.2 and (isinstance(other, dict) or at < len(other)):
            holder[key] = json.loads(json.dumps(other[at]))
        elif type(old) is int:
            holder[key] = random.choice([old - 1, old + 1, random.randint(0, abs(old))])
        elif isinstance(old, str):
            is_number = old[-1:].isdigit()
            holder[key] = str(random.randint(-3, 3)) if is_number else random.choice(NAMES)
        elif isinstance(old, list) and old:
            del old[random.randrange(len(old))]


def outcome(read, *args):
    """Any exception but an Error escapes."""
    try:
        read(*args)
    except Error:
        return "refused"
    return "accepted"


def corrupted_certificate(random):
    """The outcome for the true claim, whose proof may have survived."""
    text, false = random.choice(certificates())
    changed = json.loads(text)
    corrupt(changed, random)
    twin = changed | {"claim": false}
    assert outcome(verify, twin | {"checksum": checksum(twin)}) == "refused", twin
    return outcome(verify, changed | {"checksum": checksum(changed)})


def garbled(text, random):
    words = re.findall(r"\w+|\s+|.", text)
    for own in random.choices(words, k=random.choice([1, 1, 2, 4])):
        at = random.randint(0, len(words))
        new = random.choice([[], [own], [random.choice(SIGNS)]])
        words[at : at + random.choice([0, 1, 1, 3])] = new
    text = "".join(words)
    return text[: random.randint(0, len(text))] if random.random() < 0.1 else text


def read_whole(text):
    for fact in read_source(text, imports=False).facts:
        _ = fact.steps, show(fact.goal)


def garbled_proof_file(random):
    return outcome(read_whole, garbled(PROOF_FILE, random))


def garbled_nnet(random):
    return outcome(nnet.read, garbled(NNET, random), random.random() < 0.5)


def garbled_certificate(random):
    changed = json.loads(random.choice(certificates())[0])
    key = random.choice(["claim", "given", "definitions"])
    if key == "definitions":
        changed[key] = [garbled(source, random) for source in changed[key]]
    else:
        changed[key] = garbled(changed[key] or "true", random)
    return outcome(verify, changed | {"checksum": checksum(changed)})


DAMAGES = [corrupted_certificate, garbled_certificate, garbled_proof_file, garbled_nnet]


def run(damage, count):
    return Counter(damage(Random(seed)) for seed in range(count))


if __name__ == "__main__":
    for damage in DAMAGES:
        print(damage.__name__, dict(run(damage, int([*sys.argv, 10_000][1]))), flush=True)
