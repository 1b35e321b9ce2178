import pytest
from flint import fmpq
from kernel_terms import F, G, P, call, const, free, lam, n, t, x, y

from exactnet.kernel import arithmetic, rules
from exactnet.kernel.errors import Refusal
from exactnet.kernel.rules import assume, propagate
from exactnet.kernel.sorts import BOOL, INT, REAL, Arrow, Structure
from exactnet.kernel.terms import TRUE, make, number
from exactnet.kernel.theory import RULES, Assumption, Theory, read_terms, replay
from exactnet.prover.encoding import encode, encode_term

A, B = t("exp(1) > 2"), t("exp(2) > 7")
AXIOM, OTHER = Assumption("a", "axiom"), Assumption("b", "user")


def proof(goal, *used):
    return encode(propagate(goal, [assume(formula) for formula in used]))


def test_a_result_lists_exactly_what_is_beneath_it():
    theory, both = Theory(), t("exp(1) > 2 and exp(2) > 7")
    theory.assume(A, AXIOM)
    theory.assume(B, OTHER)
    theory.assume(A, OTHER)
    assert A in theory and both not in theory
    assert theory.prove(A, proof(A, A)) == {AXIOM}
    assert theory.prove(both, proof(both, A, B)) == {AXIOM, OTHER}
    assert theory.prove(A, proof(both, both)) == {AXIOM, OTHER}
    assert theory.prove(TRUE, proof(TRUE)) == set()


@pytest.mark.parametrize(
    ("statement", "steps", "reason"),
    [
        (B, proof(B, B), "neither an axiom nor a result"),
        (B, proof(A, A), "does not conclude"),
        (t("false"), proof(TRUE), "does not conclude"),
        (t("1/0 == 0"), proof(TRUE), "does not conclude"),
        (t("forall u in Real: u/u == u/u"), proof(TRUE), "does not conclude"),
        (t("x == x"), proof(TRUE), "without free variables"),
        (t("1"), proof(TRUE), "must be a formula"),
        (make("bound", (), (0, BOOL)), proof(TRUE), "without free variables"),
    ],
)
def test_a_statement_is_refused_and_forgotten(statement, steps, reason):
    theory = Theory()
    theory.assume(A, AXIOM)
    with pytest.raises(Refusal, match=reason):
        theory.prove(statement, steps)
    assert statement not in theory


def test_an_assumption_is_closed():
    with pytest.raises(Refusal, match="without free variables"):
        Theory().assume(P, AXIOM)


def test_every_rule_replays():
    same, everywhere = assume(t("x == y")), assume(t("forall k in Int: F(k) == G(k)"))
    theorems = [
        same,
        rules.discharge(P, same),
        propagate(t("P or x == y"), [same]),
        rules.congruence(t("abs(x)"), [[(x, y, same)]]),
        rules.rewrite(assume(t("x > 0")), [[(x, y, same)]]),
        rules.generalize(n, same),
        rules.specialize(everywhere, [n]),
        rules.extensionality(F, G, n, rules.specialize(everywhere, [n])),
        rules.choice(t("choose k in Int: k > x")),
        rules.unfold(const("f", [REAL], REAL, lam(x, x)), [y]),
        arithmetic.contradict([(t("1"), [assume(t("x < 0"))])], [assume(t("x >= 0"))]),
        arithmetic.square(x),
        arithmetic.trichotomy(x),
        arithmetic.enclose(t("pi - 3"), 20),
    ]
    assert [theorem.step[0] for theorem in theorems] == list(RULES)
    for theorem in theorems:
        again = replay(encode(theorem))
        assert (again.conclusion, again.hypotheses) == (theorem.conclusion, theorem.hypotheses)


def test_every_kind_of_term_is_read_back():
    pair = Structure("Pair", (("count", INT), ("at", Arrow(INT, REAL))))
    record = make("record", [n, F], pair)
    for term in [
        number(fmpq(-22, 7)),
        call(make("field", [record], 1), make("field", [free("p", pair)], 0)),
        t("forall u in Real: exists k in Int: stack([u, 1])[k] > binomial(k, 2)"),
    ]:
        assert read_terms(encode_term(term))[-1] is term


@pytest.mark.parametrize(
    "data", [None, [], {"terms": []}, {"terms": [], "steps": []}, {"terms": {}, "steps": [[]]}]
)
def test_what_is_no_proof(data):
    with pytest.raises(Refusal, match="a proof needs"):
        Theory().prove(TRUE, data)


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (["Theorem", 0], "names no rule"),
        ([["assume"], 0], "names no rule"),
        ([], "names no rule"),
        (["assume"], "malformed"),
        (["assume", 0, 0], "malformed"),
        (["assume", 2], "not to an earlier"),
        (["assume", -1], "not to an earlier"),
        (["assume", False], "not to an earlier"),
        (["assume", 0.0], "not to an earlier"),
        (["discharge", 0, 1], "not to an earlier"),
        (["propagate", 0, 0], "malformed"),
        (["propagate", 0, {}], "malformed"),
        (["rewrite", 0, [[[0, 0]]]], "malformed"),
        (["rewrite", 0, [["abc"]]], "malformed"),
        (["enclose", 1, 20.0], "malformed"),
        (["enclose", 1, True], "malformed"),
        (["enclose", 1, [20]], "malformed"),
    ],
)
def test_a_malformed_step_is_refused_with_its_number(step, reason):
    with pytest.raises(Refusal, match=f"step 1: .*{reason}"):
        replay({"terms": [["true", None], ["num", "1"]], "steps": [["assume", 0], step]})


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("true", "term 1 is malformed"),
        (["true"], "term 1 is malformed"),
        (["not", None, 1], "not to an earlier"),
        (["num", None], "malformed value"),
        (["num", 1], "malformed value"),
        (["num", "1/0"], "malformed value"),
        (["num", "1.5"], "malformed value"),
        (["num", "1\n"], "malformed value"),
        (["num", "٣"], "malformed value"),
        (["true", ["u", "Int"]], "malformed value"),
        (["var", None], "malformed term"),
        (["var", ["u", "Empty"]], "a sort is malformed"),
        (["var", ["u", ["->", "Int"]]], "a sort is malformed"),
        (["record", "Int"], "malformed term"),
        (["const", ["c", [], "Bool", 1, None, None, []]], "not to an earlier"),
        (["const", ["c", [], "Int", 0, None, None, []]], "expected Int"),
        (["const", ["c", [], "Int", None, None, None, [0]]], "families of c are malformed"),
        (["const", ["c", [], "Int", None, None, None, [["a"]]]], "families of c are malformed"),
        (["const", ["c", [], "Int", None, None, None, [[0, 7]]]], "not among its parameters"),
    ],
)
def test_a_malformed_term_is_refused(line, reason):
    with pytest.raises(Refusal, match=reason):
        read_terms([["true", None], line])
