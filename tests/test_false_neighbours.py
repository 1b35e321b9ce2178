"""The suite's constants are sharp, and its proofs are about the real constructions."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from exactnet.language import read_file, read_source
from exactnet.prover.counterexamples.search import refute

ROOT = Path(__file__).parents[1]
LINES = Path(__file__).with_name("false_neighbours.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: case["theorem"])
def test_a_changed_statement_has_a_witness(case):
    entries = read_file(ROOT / case["file"], lazy=True).entries
    [entry] = [x for x in entries if x.name == case["theorem"] and x.kind == "theorem"]
    text = entry.text.replace(case["old"], case["new"], 1)
    [changed] = read_source(text, scope=entry.scope).facts
    assert changed.claim.statement is not entry.value.claim.statement
    verdict = refute(changed.claim, 20)
    assert verdict is not None and verdict.status == "refuted"
    assert verdict.witness or not changed.claim.variables


def test_one_identity_layer_fewer_in_diagonal_breaks_the_proofs(tmp_path):
    def check(*options):
        words = ["check", "depth_diagonal", "--json", *options]
        command = [sys.executable, "-m", "exactnet", *words]
        process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        results = json.loads(process.stdout)["results"]
        return process.returncode, {result["name"]: result["status"] for result in results}

    for folder in ("exactnet", "proofs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    assert check()[0] == 0

    prelude = tmp_path / "exactnet" / "kernel" / "prelude" / "definitions.proof"
    text = prelude.read_text(encoding="utf-8")
    # A network waits one layer less for each other one, so the rows' depths still agree.
    for others in ("j + 1, n", "1, j - 1"):
        waiting = f"sum(depth(f[i]), i, {others})"
        assert text.count(waiting) == 1
        text = text.replace(waiting, f"sum(depth(f[i]) - 1, i, {others})")
    prelude.write_text(text, encoding="utf-8")
    code, statuses = check("--timeout", "1")
    assert code == 1 and statuses["depth_diagonal"] != "proved"
    assert "refuted" in statuses.values()
