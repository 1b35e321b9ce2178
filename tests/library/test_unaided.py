"""Claims that a plain `prove` decides, with no hints. Their verdicts are model-labelled."""

import json
import os
from pathlib import Path

import pytest

import exactnet as en

CASES = [
    pytest.param(json.loads(line), id=f"{name}-{number}")
    for name in ("identities", "lemmas", "analysis", "realizations")
    for number, line in enumerate((Path(__file__).parent / f"{name}.jsonl").open(), 1)
]


@pytest.mark.parametrize("case", CASES)
def test_claim_gets_its_verdict(case):
    if case.get("open"):
        pytest.skip("true, but the search does not find a proof")
    if case.get("extra") and not os.environ.get("EXACTNET_ALL_CLAIMS"):
        pytest.skip("set EXACTNET_ALL_CLAIMS=1 to run these too")
    assert en.prove(case["claim"], given=case["given"], timeout=60).status == case["expect"]
