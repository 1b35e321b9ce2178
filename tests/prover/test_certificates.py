import copy
import json
import random
from pathlib import Path

import pytest

import exactnet as en
from exactnet.kernel.rules import assume, propagate
from exactnet.kernel.terms import TRUE
from exactnet.kernel.theory import replay
from exactnet.language import parse_claim, read_source
from exactnet.prover.certificates import certify, checksum, verify
from exactnet.prover.encoding import encode, encode_term
from exactnet.prover.lemmas import Unproved
from exactnet.prover.search import establish

STORED = Path(__file__).parent / "stored"


def certificate_of(claim, given="", source=""):
    scope = read_source(source).scope
    parsed = parse_claim(claim, given, scope)
    made = certify(parsed, establish(parsed, (), scope), scope).certificate
    return json.loads(json.dumps(made))


def forged(certificate, **changes):
    """With a fresh checksum, so that only the kernel stands in the way."""
    changed = certificate | changes
    return changed | {"checksum": checksum(changed)}


@pytest.fixture(scope="module")
def certificate():
    return certificate_of("depth(compose(g, f)) >= depth(f) + n", "inputs(g) == outputs(f), n <= 0")


def test_it_carries_the_library_theorems_that_it_uses(certificate):
    assert certificate["lemmas"]
    assert {kind for _, kind in verify(certificate).assumptions} == {"rule"}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"claim": "depth(compose(g, f)) > depth(f) + n"}, "does not conclude"),
        ({"given": "inputs(g) == outputs(f), n <= 1"}, "does not conclude"),
        ({"given": "n <= 0"}, "does not conclude"),
        ({"lemmas": []}, "neither an axiom nor a result"),
        ({"assumptions": []}, "neither an axiom nor a result"),
        ({"definitions": ["define depth(f in Net) in Int = 0"]}, "does not conclude"),
        ({"definitions": ["axiom a show 1 == 2"]}, "not one definition"),
        ({"definitions": ['define a = 1\nimport "b.proof"']}, "not one definition"),
        ({"format": 2}, "format 1"),
        ({"format": True}, "format 1"),
    ],
)
def test_a_change_is_rejected_for_its_reason(certificate, changes, reason):
    with pytest.raises(en.Error, match=reason):
        verify(forged(certificate, **changes))


def test_an_edit_that_leaves_a_valid_proof_is_noticed(certificate):
    with pytest.raises(en.Error, match="checksum"):
        verify(certificate | {"claim": "depth(f) + n <= depth(compose(g, f))"})


def test_an_axiom_is_matched_by_statement_not_by_name(certificate):
    renamed = [item | {"name": "older_name"} for item in certificate["assumptions"][:1]]
    again = forged(certificate, assumptions=renamed + certificate["assumptions"][1:])
    assert verify(again).assumptions == verify(certificate).assumptions
    false = parse_claim("x > 0").statement
    lie = {"name": "depth_positive", "kind": "rule", "statement": encode_term(false)}
    changes = {"claim": "x > 0", "given": "", "lemmas": [], "proof": encode(assume(false))}
    with pytest.raises(en.Error, match="not the statement of any built-in"):
        verify(forged(certificate, assumptions=[lie], **changes))


def places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


def test_no_corruption_proves_a_false_claim_or_crashes():
    source = "define gap(x in Real) = abs(x) - x"
    honest = certificate_of("gap(x) + y^2 >= 0", source=source)
    false = honest | {"claim": "gap(x) + y^2 > 0"}
    junk = [None, True, -1, 0, 1, 7, 10**30, 0.5, "", "1/0", "-1", "le", "Int", [], [[]], {}]
    rng = random.Random(0)
    for _ in range(300):
        changed = copy.deepcopy(false)
        holder, key = rng.choice(list(places(changed)))
        holder[key] = rng.choice(junk)
        with pytest.raises(en.Error):
            verify(forged(changed))


@pytest.mark.parametrize("data", [None, [], "x", {}, {"format": 1}])
def test_other_json_is_no_certificate(data):
    with pytest.raises(en.Error, match="not a certificate"):
        verify(data)


def test_it_carries_the_users_definitions_and_axioms():
    source = (
        "let two = 2\ndefine unused = 3\ndefine twice(x in Real) = two*erf(x)  # doubled\n\n"
        "axiom small given x in Real show erf(x) <= 1\n  automatic on erf(x)\n"
    )
    found = verify(certificate_of("twice(y) <= 2", source=source))
    assert found.definitions == ["let two = 2", "define twice(x in Real) = two*erf(x)"]
    assert [(assumption.name, assumption.kind) for assumption, _ in found.granted] == [
        ("small", "user")
    ]
    assert found.redefined == []


def test_a_new_meaning_of_a_built_in_name_is_reported():
    made = certificate_of("params(f) == 0", "f in Net", "define params(f in Net) = 0")
    assert verify(made).redefined == ["params"]
    made = forged(certificate_of("3 == 3"), claim="pi == 3", given="let pi = 3")
    assert verify(made).redefined == ["pi"]


def test_a_theorem_that_does_not_go_through_certifies_nothing():
    source = "theorem small given x in Real show erf(x) <= 1\n  automatic on erf(x)\n  have true"
    with pytest.raises(Unproved, match="small"):
        certificate_of("erf(y) <= 2", source=source)


def test_a_deep_proof_is_encoded():
    theorem = propagate(TRUE, [])
    for _ in range(35_000):
        theorem = propagate(TRUE, [theorem])
    assert replay(encode(theorem)).conclusion is TRUE


@pytest.mark.parametrize("path", sorted(STORED.glob("*.json")), ids=lambda path: path.stem)
def test_stored_certificates_keep_verifying(path):
    found = verify(json.loads(path.read_text()))
    assert not found.granted and not found.redefined
