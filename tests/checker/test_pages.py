import shutil
import subprocess

import pytest

from exactnet.checker import pages
from exactnet.checker.running import check

PAPER = r"""
theorem as_printed source "Lemma 10" note "Fails for <small> x | y." given x in Real refute x^2 >= x
theorem repaired source "Lemma 10" given x in Real, x >= 1 show x^2 >= x
theorem odd_label source "[Lemma 2] 100% \\input{x} & _é_ ε 漢 `a|b`" given ε > 0 show 1/ε > 0
theorem family given n in Int, f[j] in Net, n >= 1 show sum(depth(f[j]), j, 1, 2) >= 2
theorem broken source "Lemma 9" show 1 > 2
"""


@pytest.fixture
def run(proof_file):
    return check(proof_file(PAPER), jobs=1, instances=0)


def test_tables_hold_checked_results_alone_and_repeat(run, proof_file, tmp_path):
    made = pages.user_pages(run, "paper")
    assert made == pages.user_pages(check(proof_file(PAPER), cache=False, instances=0), "paper")
    for text in made.values():
        assert "repaired" in text and "broken" not in text and str(tmp_path) not in text
    rows = [line for line in made["paper-results.md"].splitlines() if line.startswith("|")]
    assert {row.replace(r"\|", "").count("|") for row in rows} == {6}


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="needs pdflatex")
def test_the_latex_compiles(run, tmp_path):
    (tmp_path / "t.tex").write_text(pages.user_pages(run, "paper")["paper-results.tex"])
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "-no-shell-escape", "t.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=100)
    assert done.returncode == 0, done.stdout[-2000:]


def test_coverage_shows_gaps_and_errata_pair_repairs(run):
    made = pages.suite_pages(run)
    assert "| Lemma 9 | `broken` | OPEN |" in made["coverage.md"]
    assert made["coverage.md"].index("Lemma 9") < made["coverage.md"].index("Lemma 10")
    errata = made["errata.md"]
    assert errata.index("**False:** `as_printed`") < errata.index("**Proved:** `repaired`")
    assert "witness: x = 1/2" in errata and r"\<small\>" in errata and "broken" not in errata
