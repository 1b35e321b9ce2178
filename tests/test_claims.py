import json
from pathlib import Path

import pytest

from exactnet.kernel.errors import Error
from exactnet.prover.decide import prove

LINES = Path(__file__).with_name("claims.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['group']}-{case['name']}")
def test_claim_gets_its_verdict(case):
    if case["expect"] == "error":
        with pytest.raises(Error):
            prove(case["claim"], case["given"])
    else:
        verdict = prove(case["claim"], case["given"])
        assert verdict.status == case["expect"], str(verdict)
