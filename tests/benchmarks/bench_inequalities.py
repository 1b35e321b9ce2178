"""The paper's 48 arithmetic steps, decided by exactnet and by z3 in one warm process.

exactnet's time includes reading the claim, its side conditions, and the kernel's replay of the
certificate or the exact check of the witness. z3's time is that of solving alone. It gets each
claim over the integers and, if that does not settle it, with the integers relaxed to reals; only
the attempt that settles it is counted. Its own limit is not reliable, so it runs in a child.
"""

import json
import multiprocessing
import os
import re
import time
from functools import reduce
from operator import mul
from pathlib import Path

import z3

from exactnet.kernel.sorts import INT
from exactnet.kernel.terms import called
from exactnet.language import parse_claim
from exactnet.prover.decide import prove

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads would count as CPU time

CLAIMS = Path(__file__).parents[1] / "claims.jsonl"
PEER_SECONDS = 2

TRANSLATIONS = {
    "add": lambda *args: z3.Sum(args),
    "mul": lambda *args: reduce(mul, args),
    "sub": lambda a, b: a - b,
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    "pow": lambda a, b: a**b,
    "sqrt": lambda a: a ** z3.Q(1, 2),
    "max": lambda a, b: z3.If(a >= b, a, b),
    "ceil": lambda a: -z3.ToReal(z3.ToInt(-a)),
    "le": lambda a, b: a <= b,
    "lt": lambda a, b: a < b,
    "ge": lambda a, b: a >= b,
    "gt": lambda a, b: a > b,
    "eq": lambda a, b: a == b,
    "and": z3.And,
}


def translated(term, relaxed):
    """Raises KeyError for what z3 has no word for: logarithms and sums."""
    if term.op == "num":
        return z3.Q(int(term.value.p), int(term.value.q))
    if term.op == "var":
        name = term.value[0]
        return z3.ToReal(z3.Int(name)) if term.sort == INT and not relaxed else z3.Real(name)
    operation = TRANSLATIONS[term.op if called(term) is None else "call"]
    return operation(*[translated(arg, relaxed) for arg in term.args])


def solve(case, relaxed, results):
    claim = parse_claim(case["claim"], case["given"])
    formulas = [translated(hypothesis, relaxed) for hypothesis in claim.hypotheses]
    formulas.append(z3.Not(translated(claim.conclusion, relaxed)))
    z3.Solver().check(z3.Real("warm") ** 2 > 2)
    solver = z3.Solver()
    solver.add(formulas)
    start = time.process_time()
    answer = str(solver.check())
    results.put((answer, time.process_time() - start))


def peer_seconds(case):
    """z3's time, or None if it does not reach the right verdict."""
    try:
        translated(parse_claim(case["claim"], case["given"]).conclusion, False)
    except KeyError:
        return None
    processes = multiprocessing.get_context("fork")
    for relaxed in (False, True):
        results = processes.SimpleQueue()
        child = processes.Process(target=solve, args=(case, relaxed, results))
        child.start()
        child.join(PEER_SECONDS)
        child.kill()
        child.join()
        if not results.empty():
            answer, seconds = results.get()
            if answer == {"proved": "unsat", "refuted": "sat"}[case["expect"]]:
                return seconds
    return None


def own_seconds(case):
    start = time.process_time()
    verdict = prove(case["claim"], case["given"], timeout=30)
    seconds = time.process_time() - start
    return seconds if verdict.status == case["expect"] else None


def renamed(case):
    """The claim in other letters: it warms the process, yet leaves no term of the claim cached."""
    names = "|".join(re.findall(r"(\w+) in ", case["given"]))
    return case | {key: re.sub(rf"\b({names})\b", r"\1_", case[key]) for key in ("given", "claim")}


def shown(seconds):
    return "undecided" if seconds is None else f"{1000 * seconds:.1f}"


def main():
    lines = CLAIMS.read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if case["group"] == "paper"]
    peers = [peer_seconds(case) for case in cases]
    for case in cases:
        own_seconds(renamed(case))
    ours = [own_seconds(case) for case in cases]
    print(f"{'claim':32}{'exactnet ms':>14}{'z3 ms':>14}")
    for case, own, peer in zip(cases, ours, peers, strict=True):
        print(f"{case['name']:32}{shown(own):>14}{shown(peer):>14}")
    both = [(own, peer) for own, peer in zip(ours, peers, strict=True) if None not in (own, peer)]
    own_total, peer_total = map(sum, zip(*both, strict=True))
    decided = [own for own in ours if own is not None]
    print(f"{f'the {len(both)} that both decide':32}{shown(own_total):>14}{shown(peer_total):>14}")
    print(f"{f'the {len(decided)} that exactnet decides':32}{shown(sum(decided)):>14}")


if __name__ == "__main__":
    main()
