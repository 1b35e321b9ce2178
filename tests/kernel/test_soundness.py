"""Attempts on the whole product: false or meaningless claims, forgeries and damaged files."""

import json
import subprocess
import sys

import corruption
import pytest

import exactnet as en
from exactnet.language import read_source
from exactnet.prover.certificates import checksum, verify

TRUTH = {"terms": [["true", None]], "steps": [["propagate", 0, []]]}


def certificate(claim, *definitions, given="", proof=TRUTH):
    content = {"format": 1, "given": given, "claim": claim, "definitions": list(definitions)}
    content |= {"assumptions": [], "lemmas": [], "proof": proof}
    return content | {"checksum": checksum(content)}


@pytest.mark.parametrize(
    "claim",
    [
        "0*(1/0) == 0",
        "x/x == x/x",
        "0^(-1) == 0",
        "(-8)^(1/3) == -2",
        "0*(choose n in Int, 0 <= n <= 1: n > 1) == 0",
        "max(repeat(1, 0)) == 1",
        "width(f, -1) >= 1",
        "depth(identity(3/2)) == 2",
        "dim([1, repeat(2, -1)]) == 0",
        "dim(vector(2, i -> 1/(i - 2))) == 2",
        "sum(0/j, j, 0, 3) == 0",
        "activate(log2, [0]) == activate(log2, [0])",
        "nonzeros(if n > 0 then shape(1, 2) else shape(1, 3)) == 0",
    ],
)
def test_an_undefined_claim_has_no_verdict(claim):
    with pytest.raises(en.Error):
        en.prove(claim)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("F(j) == 14", "j in Int, let F(k in Int) = sum(j*k, j, 1, 3)"),
        ("sum(1, j, 2, D - 1) == D - 2", "D in Int, D >= 1"),
        ("n >= 1", "n > 0"),
        ("floor(n^(-101)) == n^(-101)", "n in Int, n >= 1"),
        ("0^x == 0", "x >= 0"),
        ("(x^2)^(1/2) == x", ""),
        ("floor(log(2^31 - 1, 2) + 1) == 32", ""),
        ("ceil(exp(10^(-400))) == 1", ""),
    ],
)
def test_a_nearly_true_claim_is_refuted(claim, given):
    assert en.prove(claim, given).status == "refuted"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("F(log(4)) == F(2*log(2))", "F in Real -> Real"),
        ("F([log(4), 1]) == F([2*log(2), 2/2])", "F in Vec -> Real"),
        ("exists f in Net: depth(f) == 77", ""),
        ("exists x in Real, 0 < x < 1: x^2 == 1/2", ""),
        ("exists n in Int, n^2 - 100n <= 0: n == 77", ""),
    ],
)
def test_a_true_claim_that_evaluation_cannot_settle_is_not_refuted(claim, given):
    assert en.prove(claim, given, timeout=0.15).status != "refuted"


@pytest.mark.parametrize(
    ("definition", "claim"),
    [
        ("f(n in Int, a[1..n] in Real) = a[n + 1]", "f(1, j -> 1/(j - 2)) == 0"),
        ("f(a[1..n] in Real) = a[n + 1]", "f(1, 2) == 2"),
        ("f(x in Real) = 1/x", "f(0) == 0"),
        ("f(x in Real) in Int = x", "f(1/2) == 0"),
        ("f(n in Int) in Int decreasing n = f(n) + 1", "f(0) == f(0)"),
    ],
)
def test_nothing_rests_on_a_definition_that_leaves_a_domain(definition, claim, tmp_path):
    path = tmp_path / "a.proof"
    path.write_text(f"define {definition}\ntheorem t show {claim}\n")
    run = en.check(path, jobs=1, cache=False, timeout=0.2)
    assert [result.ok for result in run.entries] == [False, False]
    assert verify(certificate("true", f"define {definition}")).unchecked == ["f"]


def test_a_total_definition_needs_no_note():
    assert verify(certificate("true", "define f(x in Real) = x/2")).unchecked == []


def test_a_certificate_cannot_show_two_things_under_one_name():
    hiding = ["define f = 1", "let g = f", "define f = 2"]
    with pytest.raises(en.Error, match="one name stands for two things"):
        verify(certificate("g != f", *hiding))


@pytest.mark.parametrize("sign", "\f\x85\u2028\u202e\u2067")
def test_a_comment_cannot_pose_as_part_of_a_claim(sign):
    with pytest.raises(en.Error, match="line 2: a comment holds U"):
        read_source(f"theorem t\n  show 1 == 1 #{sign}  and 1 == 2\n")


def test_a_soft_hyphen_does_not_join_two_numbers():
    with pytest.raises(en.Error, match="unexpected character"):
        en.prove("2\u00ad1 == 21")


def test_a_forgery_is_refused_without_assertions(tmp_path):
    path = tmp_path / "forged.json"
    steps = {"terms": [["false", None]], "steps": [["propagate", 0, []]]}
    path.write_text(json.dumps(certificate("1 == 2", proof=steps)))
    command = [sys.executable, "-O", "-m", "exactnet", "verify", str(path)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and "does not follow" in done.stderr


def test_the_undamaged_inputs_are_accepted():
    corruption.read_whole(corruption.PROOF_FILE)
    assert corruption.nnet.read(corruption.NNET, True).architecture == (2, 2, 1)
    for text, _ in corruption.certificates():
        assert not verify(json.loads(text)).granted


@pytest.mark.parametrize("damage", corruption.DAMAGES, ids=lambda damage: damage.__name__)
def test_damage_gives_no_crash_and_no_false_theorem(damage):
    assert corruption.run(damage, 60)["refused"] >= 20
