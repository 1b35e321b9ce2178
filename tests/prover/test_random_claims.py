from collections import Counter

import pytest
import random_claims

from exactnet.prover.verdict import Verdict


def test_no_verdict_contradicts_the_independent_evaluator(record_property):
    counts = Counter(random_claims.judge(seed, timeout=0.5) for seed in range(80))
    record_property("decided", random_claims.summary(counts))
    print(random_claims.summary(counts))
    assert counts["proved"] >= 5 and counts["refuted"] >= 20


@pytest.mark.parametrize("status", ["proved", "refuted"])
def test_a_lying_prover_is_caught(monkeypatch, status):
    net = {"architecture": [1, 1]}
    lie = Verdict(status, "", witness={"n": 3, "m": 3, "x": 3, "y": 3, "f": net, "g": net})
    monkeypatch.setattr(random_claims, "prove", lambda *_: lie)
    with pytest.raises(AssertionError):
        for seed in range(20):
            random_claims.judge(seed, timeout=1)
