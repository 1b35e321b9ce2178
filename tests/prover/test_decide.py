import json
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
import sympy

from exactnet.kernel.errors import Error
from exactnet.language import read_source
from exactnet.prover import decide
from exactnet.prover.best import best_constant
from exactnet.prover.certificates import verify
from exactnet.prover.decide import prove
from exactnet.prover.queries import answer, query

FERMAT = "a^7 + b^7 != c^7", "a in Int, b in Int, c in Int, a >= 1, b >= 1, c >= 1"


def test_a_proof_shows_inferred_sorts_and_has_a_certificate():
    verdict = prove("params(identity(d)) == 4d^2 + 3d", "d >= 1")
    assert verdict and verdict.exit_code == 0 and verdict.given == "d in Int, d >= 1"
    assert verify(json.loads(json.dumps(verdict.certificate))).claim.hypotheses


def test_a_refutation_in_every_form():
    verdict = prove("params(f) >= n", "n in Int, n >= 3")
    assert not verdict and verdict.exit_code == 1
    assert verdict.to_json()["witness"] == {"n": "3", "f": {"architecture": [1, 1]}}
    assert "f = shape(1, 1)" in str(verdict) and "params(f) is 2" in str(verdict)
    assert r"max\_width" in prove("max_width(f) < 1")._repr_latex_()


def test_sympy_is_accepted():
    x = sympy.Symbol("x", positive=True)
    assert prove(x + 1 / x >= 2)


@pytest.mark.parametrize(
    ("claim", "given", "message"),
    [
        ("x/x == 1", "", "add the hypothesis x != 0"),
        ("log(x) > 0", "", "add the hypothesis x > 0"),
        ("1/(x^2 - 2) != 0", "", r"fails at x = sqrt\(2\)"),
        ("x > 0", "log(x) > 1", "before the one that uses it"),
        ("width(f, 2) >= 1", "", r"add the hypothesis 2 <= depth\(f\)"),
        ("sum(1/(j - k), j, 1, n) > 0", "k in Int", "add the hypothesis forall j"),
        ("x == 1", "x^2 < 0", "contradict each other"),
    ],
)
def test_errors_say_what_to_do(claim, given, message):
    with pytest.raises(Error, match=message):
        prove(claim, given)


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), "3", None])
def test_a_bad_timeout_is_refused(timeout):
    with pytest.raises(Error, match="timeout"):
        prove("1 < 2", timeout=timeout)


def test_a_proof_without_an_instance_says_so():
    verdict = prove("a >= 0", FERMAT[1] + ", a^7 + b^7 == c^7", timeout=0.5)
    assert verdict and "no instance" in str(verdict)
    assert not prove("a >= 0", FERMAT[1]).notes


def test_unknown_says_what_is_left_also_outside_the_main_thread():
    with ThreadPoolExecutor(1) as pool:
        verdict = pool.submit(prove, *FERMAT, timeout=0.5).result()
    assert verdict.status == "unknown" and verdict.exit_code == 3
    assert verdict.goal and verdict.instances > 0


def test_the_timeout_holds_in_code_that_ignores_the_clock(monkeypatch):
    monkeypatch.setattr(decide, "establish", lambda *_: time.sleep(600))
    assert prove("x^2 >= 0", timeout=0.05).status == "unknown"


def test_a_users_axiom_is_flagged():
    source = """
define big(x in Real) = exp(exp(x))
axiom wish given x in Real show big(x) >= x^3 + 2 automatic on big(x)
"""
    verdict = prove("big(y) > y^3 + 1", scope=read_source(source).scope)
    assert verdict.to_json()["assumed"] == [{"name": "wish", "kind": "user"}]
    assert "a user's axiom: wish" in str(verdict)


def test_a_witness_too_large_to_build_is_put_to_the_kernel():
    verdict = prove("params(identity(d)) <= 3d^2 + 10^8*d", "d >= 1", timeout=30)
    d = 10**8 - 2
    assert verdict.witness == {"d": d} and verdict.certificate is not None
    assert verdict.sides[0] == ("params(identity(d))", str(4 * d * d + 3 * d))


def test_a_claim_over_an_infinite_range_is_refuted_by_proof():
    verdict = prove("exists n in Int: n^2 == m", "m in Int", timeout=30)
    assert verdict.status == "refuted" and verdict.certificate is not None


def test_queries():
    found = query("params(identity(d))", "d >= 1")
    (d,) = found.free_symbols
    assert found == 4 * d**2 + 3 * d
    assert query("sqrt(8) + log(4, 2)") == 2 + 2 * sympy.sqrt(2)
    assert query("max_net(4)") == (4, 7, 5, 3, 1)
    with pytest.raises(Error, match="x != 0"):
        query("1/x")


def test_an_exact_value_without_a_certificate_is_not_called_proved(monkeypatch):
    monkeypatch.setattr(decide.Decision, "_proof", lambda *_: None)
    value, verdict = answer("nonzeros(max_net(20))")
    assert value.value == 817 and verdict.status == "evaluated" and not verdict


def test_the_constant_of_corollary_6_is_sharp():
    claim = "5c*P/6 + c^2*m^2 + 7c*m*(m + 1)/6 + m <= 5c*m*P/6 + C*c^2*m^2"
    best = best_constant(claim, "C", "m in Int, P in Int, c >= 2, m >= 1, P >= 2")
    assert best.sharp and best.lower == best.upper == Fraction(29, 12)
    assert best.proof and best.refutation.status == "refuted"


def test_a_greatest_constant_and_an_integer_one():
    best = best_constant("x^2 + y^2 >= C*x*y", "C", "x > 0, y > 0")
    assert (best.least, best.value, best.sharp) == (False, 2, True)
    best = best_constant("n^2 >= 10n", "N", "N in Int, n in Int, N >= 1, n >= N")
    assert (best.least, best.value, best.sharp) == (True, 10, True)


def test_a_constant_over_all_networks():
    claim = "params(f) <= C*depth(f)*max_width(f)^2"
    best = best_constant(claim, "C", timeout=3)
    assert best.refutation.status == "refuted" and Fraction(199, 100) < best.lower <= 2


def test_no_constant_is_invented():
    assert best_constant("n^2 <= C*n", "C", "n in Int, n >= 1").value is None
    with pytest.raises(Error, match="no number called K"):
        best_constant("x <= C", "K")
