"""What the source itself must be like."""

import ast
import sys
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import exactnet

PACKAGE = Path(exactnet.__file__).parent
KERNEL = sorted((PACKAGE / "kernel").glob("*.py"))
LAYOUT = (
    "kernel files language evaluation prover networks geometry approximation formats checker cli"
)


@cache
def nodes(path):
    return list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def imported(path):
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for part in nodes(path):
        if isinstance(part, ast.Import):
            yield from [alias.name for alias in part.names]
        elif isinstance(part, ast.ImportFrom):
            module = resolve_name("." * part.level + (part.module or ""), package)
            yield from [f"{module}.{alias.name}" for alias in part.names]


def test_the_kernel_is_short():
    assert 0 < sum(len(path.read_text(encoding="utf-8").splitlines()) for path in KERNEL) < 1500


def test_the_kernel_imports_the_standard_library_and_flint_only():
    names = {name for path in KERNEL for name in imported(path)}
    outside = {name.split(".")[0] for name in names if not name.startswith("exactnet.kernel.")}
    assert outside - sys.stdlib_module_names == {"flint"}
    assert {name for name in names if name.startswith("math")} <= {"math.comb"}


def test_the_kernel_has_no_assert_no_float_and_runs_no_text():
    for path in KERNEL:
        for part in nodes(path):
            assert not isinstance(part, ast.Assert), path
            assert not (isinstance(part, ast.Constant) and type(part.value) is float), path
            banned = ("float", "eval", "exec", "__import__", "__debug__")
            assert not (isinstance(part, ast.Name) and part.id in banned), path


def test_only_the_kernel_makes_a_theorem():
    for path in set(PACKAGE.rglob("*.py")) - set(KERNEL):
        calls = [part.func for part in nodes(path) if isinstance(part, ast.Call)]
        assert "Theorem" not in [getattr(f, "id", getattr(f, "attr", "")) for f in calls], path


def test_imports_run_one_way():
    rank = {name: position for position, name in enumerate(LAYOUT.split())}
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for name in () if own.startswith("__") else imported(path):
            top, _, rest = name.partition(".")
            if top == "exactnet":
                assert rank[rest.split(".")[0]] <= rank[own], f"{path} imports {name}"
