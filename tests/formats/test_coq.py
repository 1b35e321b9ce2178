"""Coq is the reference: it must accept what we export, and refuse what is false."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest
from kernel_terms import F, G, P, call, const, free, lam, n, t, x
from random_claims import formula

import exactnet as en
from exactnet.cli import main
from exactnet.formats.coq import Export, document, syntax
from exactnet.formats.coq.document import Document
from exactnet.formats.coq.preamble import library
from exactnet.formats.coq.steps import Replay
from exactnet.kernel import arithmetic, rules
from exactnet.kernel.sorts import INT, Arrow, Structure
from exactnet.kernel.terms import bind, make, node
from exactnet.language import prelude
from exactnet.language.scope import FACT

CLAIMS = map(json.loads, (Path(__file__).parents[1] / "claims.jsonl").read_text().splitlines())
PAPER = [row for row in CLAIMS if row["group"] == "paper" and row["expect"] == "proved"]
FILES = 2
STANDARD_AXIOMS = {
    *("sig_not_dec", "sig_forall_dec", "functional_extensionality_dep", "classic"),
    *("propositional_extensionality", "constructive_indefinite_description"),
}


def needs_coq(test):
    return pytest.mark.coq(pytest.mark.skipif(not shutil.which("coqc"), reason="no coqc")(test))


def coqc(text, folder):
    (folder / "Claim.v").write_text(text)
    command = ["coqc", "-noglob", "Claim.v"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)


def accepted(text, folder):
    """The axioms that Coq lists."""
    run = coqc(text, folder)
    assert run.returncode == 0, run.stderr
    return {name.split(".")[-1] for name in re.findall(r"^([\w.']+)\s+:", run.stdout, re.MULTILINE)}


def certificate(claim, given=""):
    verdict = en.prove(claim, given, timeout=60)
    assert verdict, verdict
    return verdict.certificate


@needs_coq
@pytest.mark.parametrize("part", range(FILES))
def test_coq_accepts_the_claims_of_the_paper(part, tmp_path):
    assert len(PAPER) == 42
    exported = Export(*[certificate(row["claim"], row["given"]) for row in PAPER[part::FILES]])
    text = exported.text()
    assert exported.assumed == [] and text.count("\nTheorem ") == len(PAPER[part::FILES])
    assert not re.search(r"^(Hypothesis|Variable|Axiom|Parameter)|Admitted", text, re.MULTILINE)
    assert "classic" in (axioms := accepted(text, tmp_path)) and axioms <= STANDARD_AXIOMS


@needs_coq
def test_coq_rejects_a_tampered_statement(tmp_path):
    text = en.to_coq(certificate("(4d^3 + 3d^2 - 4d + 3)/3 <= 2d^3", "d in Int, d >= 1"))
    proof, theorem = text.split("Theorem claim")
    assert "<= 2 * IZR d ^ 3." in theorem
    run = coqc(f"{proof}Theorem claim{theorem.replace('<= 2 *', '<= 1 *')}", tmp_path)
    assert run.returncode and "is expected to have type" in " ".join(run.stderr.split())


@needs_coq
def test_coq_rejects_what_a_faulty_kernel_lets_through(tmp_path, monkeypatch):
    at_least_one = rules.assume(t("x >= 1"))
    with monkeypatch.context() as faulty:
        faulty.setattr(arithmetic, "combination", lambda _: {(): -1})
        absurd = arithmetic.contradict([(t("1"), [at_least_one])], [at_least_one])
    written = Document()
    claim = rules.generalize(x, rules.discharge(t("x >= 1"), absurd))
    Replay(written).closed(claim.conclusion, claim, {})
    run = coqc(written.text(), tmp_path)
    assert run.returncode and '"0 <= a0 + -1" while it is expected' in " ".join(run.stderr.split())


@needs_coq
def test_coq_proves_the_rules_and_axioms_about_numbers(tmp_path):
    facts = {entry.name: entry.value.goal for entry in prelude().entries(FACT)}
    exported = Export(certificate("1 < 2"))
    scripts = [name[6:] for name in library() if name.startswith("prove_")]
    for name in scripts:
        exported.rule(name, facts[name])
    elementary = Path(en.__file__).parent / "kernel" / "prelude" / "elementary.proof"
    assert set(re.findall(r"^axiom (\w+)", elementary.read_text(), re.MULTILINE)) < set(scripts)
    assert exported.assumed == [] and "Admitted" not in "".join(library().values())
    accepted(exported.text(), tmp_path)


TERMS = [
    "1/(2x + 4y) + 1/(x*y) + 1/x^2 + 1/(1/x) + 1/0 + (x + 1)^-2 + 0^0 + (2/3)^-3 + 1/(x + x) - -0",
    "floor(7/2) + ceil(-7/2) + floor(n) + ceil(n*m) + abs(-2/3) + max(x, x + 1) + min(x + 1, x)",
    "max(x, y) - max(y, x) + min(x, y) - min(y, x) + max(1, 2)",
    "2n == 1 or 3n <= 2m + 1/2 or -2n > 3 or x - x < 1/2 or n != m",
    "(P == Q) and (Q == P or P == (1 < 2)) and ((not P) == (1 > 2)) and (F == G or G == F)",
    "(if not P then x else y) + (if P then x else x) + (if 1 < 2 then x else y) > 0",
    "(if P then Q else not R) or (P and Q and not P) or (Q and 1 > 2) or (P == P)",
    "sum(x*F(j) + 2j^2 - 3, j, 1, n) + sum(F(j), j, n, n + 2) + sum(0, j, 1, n) + sum(j, j, 3, 1)",
    "prod(F(j), j, 1, 3) + prod(j + j, j, 1, n) + largest(F(j), j, m, m + 2) + prod(x, j, 1, 0)",
    "sum(sum(i*F(j + i), i, 1, j), j, 1, n) + floor(sum(j, j, 1, n) + largest(j^2, j, 1, m))",
    "forall k in Int: exists z in Real: z + k > k - 1/2 and (forall i in Int: 2i != 1)",
    "floor(abs(n) + max(n, m) - (if P then n else 2) + prod(j, j, 1, n))",
]


@needs_coq
def test_coq_follows_every_normal_form_and_step(tmp_path):
    written = Document()
    replay = Replay(written)
    H, pair = free("H", Arrow(INT, INT)), Structure("pair", (("a", INT), ("b", Arrow(INT, INT))))
    record = make("record", [t("n + 1"), lam(n, t("2n"))], pair)
    chosen = bind("choose", [n], t("n + n > x"))
    terms = [*map(t, TERMS), make("field", [record], 0), call(make("field", [record], 1), n)]
    terms += [call(node("if", P, F, G), n), call(lam(H, call(H, n)), lam(n, t("n*m"))), chosen]
    terms += [t(formula(Random(seed), 2)[0]) for seed in range(8)]
    for term in terms:
        replay.normalizer.proof(term)

    double = const("double", [INT], INT, lam(n, t("2n")))
    same = rules.congruence(call(F, n), [])
    positive = rules.discharge(node("gt", call(H, n), x), rules.assume(node("gt", call(H, n), x)))
    theorems = [
        rules.unfold(double, [t("m + 1")]),
        rules.choice(chosen),
        rules.extensionality(F, F, n, same),
        rules.specialize(rules.generalize(H, arithmetic.square(call(H, n))), [lam(n, t("n*n"))]),
        positive,
        arithmetic.trichotomy(t("2n - 1")),
        arithmetic.enclose(t("pi - 3.14159 + sin(-3) + cos(7) - 0.6127"), 64),
        arithmetic.enclose(t("2^(1/3) - sqrt(3)/log(4) - 1/(1 - exp(-3)) + 1.042"), 64),
    ]
    for theorem in theorems:
        replay.closed(theorem.conclusion, theorem, {})
    assert written.assumed == []
    accepted(written.text(), tmp_path)


@needs_coq
def test_networks_and_a_users_axioms_are_listed_hypotheses(tmp_path, capsys):
    proofs, output = tmp_path / "own.proof", tmp_path / "Own.v"
    proofs.write_text(
        "define conj(x in Real) = x + 1\n"
        "axiom grows given f in Net show depth(f) <= conj(width(f, 1))\n"
        "theorem deep given f in Net show 1 <= depth(f) <= width(f, 1) + 1 by grows\n"
    )
    assert main(["check", str(proofs), "--jobs", "1", "--certificates", str(tmp_path)]) == 0
    (saved,) = tmp_path.glob("*deep*.json")
    capsys.readouterr()
    assert main(["coq", str(saved), "-o", str(output), "--json"]) == 0
    assumed, text = json.loads(capsys.readouterr().out)["assumed"], output.read_text()
    assert [line.split()[-1] for line in assumed] == ["grows", "depth_positive"]
    assert all(line in text.split("*)")[0] for line in assumed)
    assert text.count("\nHypothesis ") == 2
    assert accepted(text, tmp_path) <= STANDARD_AXIOMS


@needs_coq
def test_names_and_text_stay_text(tmp_path):
    names = ["R", "Z", "IZR", "ln", "fun", "end", "ε", "x'", "x_", "t1", "pow", "Rle", "I"]
    proved = certificate(f"({' + '.join(names)})^2 >= 0", "Z in Int")
    hostile = syntax.comment('*) Axiom a : False. (* "', "(*)", "((**))", "\n*", ") é")
    assert accepted(f"{hostile}\n{en.to_coq(proved)}\nFail Check a.", tmp_path) <= STANDARD_AXIOMS


def test_a_statement_reads_like_the_claim():
    text = en.to_coq(certificate("x^2 - 2x + n >= 0", "x in Real, n in Int, n >= 1"))
    assert "forall (x : R) (n : Z),\n  IZR n >= 1 -> x ^ 2 - 2 * x + IZR n >= 0." in text
    assert "exp_below" not in text and "Fixpoint fold" not in text


def test_a_constant_past_the_limits_is_a_listed_hypothesis():
    written, theorem = Document(), arithmetic.enclose(t("exp(-5000)"), 64)
    Replay(written).closed(theorem.conclusion, theorem, {})
    assert ["exp(-5000)" in line for line in written.assumed] == [True]


def test_the_commands_write_one_file_or_none(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["prove", "x^2 + 1 >= 2x", "--certificate", "c.json", "--coq", "A.v"]) == 0
    capsys.readouterr()
    assert main(["coq", "c.json"]) == 0
    assert capsys.readouterr().out == Path("A.v").read_text()
    Path("c.json").write_text(Path("c.json").read_text().replace(">=", ">"))
    assert main(["coq", "c.json", "-o", "B.v"]) == 2
    assert "c.json is rejected" in capsys.readouterr().err
    assert main(["prove", "x >= 1", "--coq", "B.v"]) == 1
    assert not Path("B.v").exists()


def test_too_large_a_file_is_refused(monkeypatch):
    monkeypatch.setattr(document, "MAX_CHARACTERS", 100)
    with pytest.raises(en.LimitError, match="Coq file"):
        en.to_coq(certificate("x^2 + 1 >= 2x"))
