"""Every example of the manual runs. A page's examples share one folder and one set of names."""

import ast
import doctest
import io
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from pkgutil import resolve_name

import pytest

import exactnet
from exactnet import approximation
from exactnet.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console|proof)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def read(page):
    return page.read_text(encoding="utf-8")


def command(*words):
    output = io.StringIO()
    with redirect_stdout(output), redirect_stderr(output):
        return main(words), output.getvalue()


def run_python(text, names, place):
    test = doctest.DocTestParser().get_doctest(text, names, place, None, 0)
    report = io.StringIO()
    result = doctest.DocTestRunner(False, False, FLAGS).run(
        test, out=report.write, clear_globs=False
    )
    names |= test.globs
    assert result.attempted and not result.failed, f"{place}\n{report.getvalue()}"


def run_console(text, names, place):
    before, *examples = re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)
    assert examples and not before, place
    for example in examples:
        line, _, expected = example.partition("\n")
        program, *words = shlex.split(line)
        assert program == "exactnet", place
        output = command(*words)[1]
        matches = doctest.OutputChecker().check_output(expected, output, FLAGS)
        assert matches, f"{place}\n$ {line}\n{output}"


def run_proof(text, names, place):
    """Blocks with the same name in their first line are parts of one file."""
    named = re.match(r"# (\S+\.proof)", text)
    path = Path(named[1] if named else "example.proof")
    path.write_text((read(path) if named and path.exists() else "") + text, encoding="utf-8")
    code, output = command("check", str(path), "--jobs", "1")
    assert code == 0, f"{place}\n{output}"


RUNNERS = {"python": run_python, "console": run_console, "proof": run_proof}


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(read(p))], ids=lambda p: p.stem)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = read(page), {}
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start()) + 1
        RUNNERS[block[1]](block[2], names, f"{page.name}:{line}")


def links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", read(page), flags=re.DOTALL)
    targets = re.findall(r"(?<!\\)\]\((?!https?:)([^)#]+)", prose)
    return {(page.parent / target).resolve() for target in targets}


def test_links_lead_to_files():
    assert [(p.name, x.name) for p in PAGES for x in links(p) if not x.exists()] == []


def test_the_readme_links_to_every_page():
    assert {page.resolve() for page in PAGES[1:]} - links(PAGES[0]) == set()


def stated_limits():
    rows = re.findall(r"\| ([\d,; ]+) \| `([\w.]+)` \|", read(ROOT / "docs" / "limits.md"))
    return {name: tuple(map(int, text.replace(",", "").split(";"))) for text, name in rows}


def test_the_stated_limits_are_the_constants():
    limits = stated_limits()
    assert limits
    for name, stated in limits.items():
        value = resolve_name(f"exactnet.{name}")
        assert stated == (value if isinstance(value, tuple) else (value,)), name


def test_every_limit_that_a_refusal_names_is_stated():
    named = {
        part.id
        for path in (ROOT / "exactnet").rglob("*.py")
        for statement in ast.walk(ast.parse(read(path)))
        if isinstance(statement, ast.Raise)
        for part in ast.walk(statement)
        if isinstance(part, ast.Name) and part.id.startswith("MAX_")
    }
    assert named and named - {name.rpartition(".")[2] for name in stated_limits()} == set()


def test_the_catalog_names_are_public():
    assert set(approximation.__all__) <= set(dir(exactnet))
    assert [name for name in dir(exactnet) if not hasattr(exactnet, name)] == []
