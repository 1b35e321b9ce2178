"""Claims that a plain `prove` decides, with no hints. Their verdicts are model-labelled.

A seeded sample runs by default; EXACTNET_ALL_CLAIMS=1 runs them all.
"""

import json
import os
from pathlib import Path
from random import Random

import pytest

import exactnet as en

SAMPLE = 70
CASES = {
    f"{name}-{number}": json.loads(line)
    for name in ("identities", "lemmas", "analysis", "realizations")
    for number, line in enumerate(
        (Path(__file__).parent / f"{name}.jsonl").read_text().splitlines(), 1
    )
}
QUICK = [name for name, case in CASES.items() if not case.get("open") and not case.get("extra")]
SAMPLED = [name for name in Random(0).sample(QUICK, SAMPLE) if not CASES[name].get("slow")]
CHOSEN = CASES if os.environ.get("EXACTNET_ALL_CLAIMS") else SAMPLED


@pytest.mark.parametrize("name", CHOSEN)
def test_claim_gets_its_verdict(name):
    case = CASES[name]
    if case.get("open"):
        pytest.skip("true, but the search does not find a proof")
    assert en.prove(case["claim"], given=case["given"], timeout=60).status == case["expect"]
