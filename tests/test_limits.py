"""Small inputs that stand for enormous ones get a quick answer or refusal, in bounded memory."""

import json
import subprocess
import sys

import pytest

from exactnet.prover.certificates import checksum

resource = pytest.importorskip("resource")

MEMORY, SECONDS = 4 << 30, 20  # the system ends a process past these
TRUTH = {"terms": [["true", None]], "steps": [["propagate", 0, []]]}


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def tower(first, step, last):
    """Forty entries, each twice the one before."""
    return "\n".join([first, *[step.format(old=k, new=k + 1) for k in range(40)], last])


def doubled(op, first, times=60):
    return [first, *[[op, None, k, k] for k in range(times)]]


def certificate(proof=TRUTH, lemma=None):
    lemmas = [] if lemma is None else [{"name": "a", "statement": lemma, "proof": TRUTH}]
    content = {"format": 1, "given": "", "claim": "1 == 2", "definitions": [], "assumptions": []}
    content |= {"lemmas": lemmas, "proof": proof}
    return json.dumps(content | {"checksum": checksum(content)})


def squaring(first):
    return certificate({"terms": doubled("mul", first), "steps": [["square", 60]]})


CLAIMS = {
    "a tower of powers": (["query", "9^9^9^9"], 3, "unknown: 9^(9^(9^9))"),
    "brackets": (["prove", "(" * 20_000 + "1" + ")" * 20_000 + " == 1"], 2, "nested more than"),
    "a power of a sum": (["prove", "(a+b+c+d+1)^100000 == 1"], 1, "refuted"),
}
FILES = {
    "abbreviations.proof": (
        tower("let a0(x in Real) = x*x", "let a{new}(x in Real) = a{old}(a{old}(x))", ""),
        "written out, it has over",
    ),
    "sorts.proof": (
        tower(
            "sort A0 = Int", "sort A{new} = A{old} -> A{old}", "axiom a given f in A40 show f == f"
        ),
        "the sort has over",
    ),
    "numbers.proof": (
        tower("define a0 = 3", "define a{new} = a{old}*a{old}", "theorem t show a40 == 0"),
        "a number has more than",
    ),
    "networks.proof": (
        tower(
            "define f0 = identity(1)",
            "define f{new} = parallel(f{old}, f{old})",
            "theorem t show max_weight(f40) == 0",
        ),
        "FAILED",
    ),
    "numbers.json": (squaring(["num", "7/3"]), "a number has more than"),
    "degrees.json": (squaring(["var", ["x", "Real"]]), "too large to multiply out"),
    "sharing.json": (
        certificate(lemma=[*doubled("add", ["num", "1"]), ["eq", None, 60, 60]]),
        "too large to work out",
    ),
    "nested.json": ("[" * 100_000, "nested too deeply"),
    "cut.json": (certificate()[:100], "not JSON"),
    "cut.nnet": ("2,1,1,2,\n1,2,1,\n0,\n", "the file ends before"),
    "header.nnet": ("2,1,1,1000000000,\n1,1000000000,1,\n", "more than 10,000,000 weights"),
}
COMMANDS = {
    "proof": ["check", "--jobs", "1", "--no-cache", "--timeout", "0.5"],
    "json": ["verify"],
    "nnet": ["inspect"],
}


def run(*arguments):
    command = [sys.executable, "-m", "exactnet", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
    assert "Traceback" not in done.stdout + done.stderr
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("name", CLAIMS)
def test_a_claim(name):
    arguments, code, message = CLAIMS[name]
    found, output = run(*arguments)
    assert found == code and message in output


@pytest.mark.parametrize("name", FILES)
def test_a_file(name, tmp_path):
    text, message = FILES[name]
    (tmp_path / name).write_text(text)
    code, output = run(*COMMANDS[name.partition(".")[2]], str(tmp_path / name))
    assert code in (1, 2, 3) and message in output
