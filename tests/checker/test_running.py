import json
import os
import signal

import pytest

import exactnet as en
from exactnet.checker import attempts
from exactnet.checker.running import check
from exactnet.language import builtin, prelude, standard
from exactnet.prover.clock import time_limit
from exactnet.prover.search import check_definition

RESTING = """
theorem wrong given x in Real show erf(x) >= 1 + erf(x)^2
theorem above given y in Real show erf(y) >= 1
  by wrong
theorem top given z in Real show erf(z) >= 0
  by above
"""
GRANTED = RESTING.replace("theorem wrong", "axiom wrong")


@pytest.fixture(autouse=True)
def brief_counterexample_searches(monkeypatch):
    monkeypatch.setattr(attempts, "COUNTEREXAMPLE", 0.5)


def test_one_failure_hides_no_other(checked):
    results = checked(
        "theorem typo show 1 +\n"
        "theorem false_one given x in Real show x^2 >= x\n"
        "theorem undefined given x in Real show x/x == 1\n"
        "theorem good given x in Real show x^2 + 1 >= 2x\n"
    )
    statuses = {name: result.status for name, result in results.items()}
    assert statuses == {
        "typo": "error",
        "false_one": "refuted",
        "undefined": "error",
        "good": "proved",
    }
    assert "paper.proof:1:" in results["typo"].finding.message
    assert "x != 0" in results["undefined"].finding.message
    assert results["false_one"].finding.witness == {"x": "1/2"}


def test_a_false_step_has_its_line_goal_and_witness(checked):
    result = checked("theorem t given n in Int, n >= 0 show n + 1 > 0\n  have n >= 1\n")["t"]
    step = result.finding.step
    assert result.status == "unknown"
    assert (step["line"], step["goal"], step["witness"]) == (2, "n >= 1", {"n": "0"})


@pytest.mark.parametrize("jobs", [1, 2])
def test_nothing_above_a_failure_is_proved(checked, jobs, monkeypatch):
    monkeypatch.setattr(attempts, "COUNTEREXAMPLE", 0.05)
    results = checked(RESTING, jobs=jobs, cache=False)
    assert not any(result.ok or result.certified for result in results.values())
    assert "not proved: wrong" in results["top"].finding.message


def test_a_name_checks_what_it_needs_unless_trusted(checked, monkeypatch):
    monkeypatch.setattr(attempts, "COUNTEREXAMPLE", 0.05)
    assert set(checked(RESTING, "above")) == {"wrong", "above"}
    [draft] = checked(RESTING, "top", trust=True).values()
    assert (draft.status, draft.trusted, draft.certified) == ("unknown", ["above"], None)


def test_an_axiom_is_flagged_all_the_way_up(checked):
    top = checked(GRANTED)["top"]
    assert top.status == "proved"
    assert top.to_json()["assumed"] == [{"name": "wrong", "kind": "user"}]
    assert "USER'S AXIOM" in top.axioms_text


def test_a_theorem_cannot_use_itself_through_the_cache(checked, tmp_path, monkeypatch):
    monkeypatch.setenv("EXACTNET_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(attempts, "COUNTEREXAMPLE", 0.05)
    theorem = "theorem t given x in Real show erf(x) >= 2\n  by a\n"
    assert checked("axiom a given x in Real show erf(x) >= 2\n" + theorem)["t"].ok
    [stored] = (tmp_path / "cache").iterdir()
    stored.write_text(json.dumps(json.loads(stored.read_text()) | {"uses": ["a", "t"]}))
    assert not checked("axiom a show erf(0) == 0\n" + theorem)["t"].ok


@pytest.mark.parametrize("damage", ["", "[]", '{"uses": [[]], "proof": 1}', "[" * 100_000])
def test_the_cache_is_replayed_and_not_needed(proof_file, tmp_path, monkeypatch, damage):
    monkeypatch.setenv("EXACTNET_CACHE", str(tmp_path / "cache"))
    path = proof_file("theorem t given x in Real show x^2 + 1 >= 2x")
    assert [check(path).cached, check(path).cached, check(path, cache=False).cached] == [0, 1, 0]
    [stored] = (tmp_path / "cache").iterdir()
    stored.write_text(damage)
    again = check(path)
    assert again and again.cached == 0
    monkeypatch.setenv("EXACTNET_CACHE", str(path / "not a folder"))
    assert check(path)


def test_refute_entries(checked):
    results = checked(
        "theorem by_witness given n in Int refute n^2 > n\n"
        "theorem by_proof given x in Real refute x > 0\n  take 0\n"
        "theorem is_true given x in Real refute x^2 >= 0\n"
        "theorem undefined given x in Real refute 1/x > 0\n  take -1\n"
    )
    assert results["by_witness"].finding.witness["n"] in ("0", "1")
    assert results["by_proof"].ok
    assert en.verify(results["by_proof"].certified.certificate).claim.conclusion.op == "exists"
    assert (results["is_true"].status, results["is_true"].ok) == ("proved", False)
    assert results["undefined"].status == "error"


def test_bad_definitions_fail_with_all_that_speaks_of_them(checked):
    results = checked(
        "define inverse(x in Real) = 1/x\n"
        "define twice(x in Real) = 2*inverse(x)\n"
        "define up(n in Int) in Int decreasing n = up(n + 1)\n"
        "define fine(x in Real) requires x > 0 = 1/x\n"
        "theorem t show twice(2) == 1\n"
    )
    statuses = [result.status for result in results.values()]
    assert statuses == ["error", "unknown", "error", "defined", "unknown"]


@pytest.mark.parametrize("outputs", [1, 2])
def test_a_later_theorem_shows_that_a_recursive_call_fits(checked, outputs):
    results = checked(
        "define chain(n in Int) in Net decreasing n\n"
        f"  = if n <= 0 then identity({outputs}) else compose(identity(1), chain(n - 1))\n"
        "theorem ends given n in Int show outputs(chain(n)) == 1\n  automatic rewrite\n"
        "  case n <= 0\n    use chain\n  have forall k in Int, k >= 0: outputs(chain(k)) == 1\n"
        "    induction k from 0\n    use chain\n"
    )
    assert [results["chain"].ok, results["ends"].ok] == [outputs == 1] * 2


def test_the_built_in_definitions_are_defined():
    names = {entry.name for entry in prelude().entries() if entry.kind == "define"}
    assert len(names) > 40
    for name in sorted(names):
        with time_limit(30):
            check_definition(builtin(name), standard())


def test_hypotheses_need_an_instance(checked):
    results = checked(
        "theorem absurd given x > 1, x < 0 show x == 7\n"
        "theorem doubtful given erf(x) > 2 show erf(x) > 1\n"
        "theorem met given x > 1 show x > 0\n",
        instances=0.2,
    )
    assert "contradict" in results["absurd"].finding.message
    assert results["doubtful"].ok and "no instance" in results["doubtful"].finding.notes[0]
    assert results["met"].ok and not results["met"].finding.notes


def test_a_geometric_fact_is_flagged_above_it(checked, monkeypatch):
    monkeypatch.setattr(attempts, "COUNTEREXAMPLE", 0.05)
    results = checked(
        "theorem near given 0 <= x <= 1 show abs(realize(square_net(5), [x])[1] - x^2) <= 1/4096\n"
    )
    assert results["near"].to_json()["assumed"] == [{"name": "near", "kind": "geometry"}]


def test_source_labels(checked):
    text = "".join(
        f'theorem t{i} source "{label}" show {i} == {i}\n'
        for i, label in enumerate(["Proposition 1(5)", "Proposition 16", "Proposition 1"])
    )
    assert set(checked(text, "proposition 1")) == {"t0", "t2"}
    assert set(checked(text, "Proposition 1(5)")) == {"t0"}
    with pytest.raises(en.Error, match="did you mean t"):
        checked(text, "t11")


def test_an_unreadable_file_hides_no_other(proof_file, tmp_path):
    proof_file("lemma t show 1 == 1", "a.proof")
    proof_file("theorem t show 1 == 1", "b.proof")
    run = check(tmp_path, jobs=1)
    assert not run and sorted(result.status for result in run.results) == ["error", "proved"]


def test_a_worker_that_dies_loses_one_result(checked, monkeypatch):
    search, parent = attempts.search, os.getpid()

    def fatal(fact):
        if fact.name == "a" and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return search(fact)

    monkeypatch.setattr(attempts, "search", fatal)
    results = checked("".join(f"theorem {x} show 1 < 2\n" for x in "abcd"), jobs=2, cache=False)
    assert [result.status for result in results.values()] == ["crash", *["proved"] * 3]
