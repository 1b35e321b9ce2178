import io
import json
import subprocess
import sys

import pytest

import exactnet as en
from exactnet.cli import COMMANDS, main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*words):
        code = main([*words, "--json"])
        return code, json.loads(capsys.readouterr().out)

    return command


@pytest.mark.parametrize(
    ("words", "code", "status"),
    [
        (["prove", "-x^2<=0"], 0, "proved"),
        (["query", "-x", "--given", "x == 1"], 0, "proved"),
        (["prove", "x + y > 0", "--given", "x > 0", "--given", "y > 0"], 0, "proved"),
        (["prove", "n^2 > n", "--given", "n in Int"], 1, "refuted"),
        (["prove", "1/x > 0"], 2, "error"),
        (["prove", "x >"], 2, "error"),
        (["prove", "x > 0", "--timeout", "nan"], 2, "error"),
        (["prove", "erf(x) <= 2", "--timeout", "0.1"], 3, "unknown"),
        (["prove"], 2, "error"),
        (["nothing"], 2, "error"),
        (["verify", "missing.json"], 2, "error"),
        (["best", "2x <= C", "--given", "x <= 1"], 0, "proved"),
    ],
)
def test_exit_codes_and_json(run, words, code, status):
    found, data = run(*words)
    assert (found, data["status"]) == (code, status)


def test_a_crash_is_no_verdict(run, monkeypatch):
    monkeypatch.setattr("exactnet.cli.prove.settle", lambda *_: 1 / 0)
    code, data = run("prove", "1 < 2")
    assert (code, data["status"]) == (70, "crash")


def test_query_with_a_file_and_a_network(run, tmp_path):
    (tmp_path / "a.proof").write_text("define twice(x in Real) = 2x")
    en.save(en.max_net(2), "f.json")
    _, data = run("query", "twice(params(g))", "--file", "a.proof", "--network", "g=f.json")
    assert data["value"] == "26"
    (tmp_path / "a.proof").write_text("define twice(x in Real) = 2/x")
    assert run("query", "twice(0)", "--file", "a.proof")[0] == 2


def test_prove_then_verify(run, tmp_path):
    assert run("prove", "x^2 + 1 >= 2x", "--certificate", "c.json")[0] == 0
    assert run("verify", "c.json")[0] == 0
    text = (tmp_path / "c.json").read_text()
    repeated = text.replace('"claim"', '"claim": "1 == 2", "claim"')
    for damaged in (text[:100], text.replace(">=", ">"), repeated, "[" * 10**5, "1" * 10**6):
        (tmp_path / "c.json").write_text(damaged)
        assert run("verify", "c.json")[0] == 2


def test_a_users_axiom_needs_assume(run, tmp_path):
    (tmp_path / "a.proof").write_text("axiom a show erf(1) < 1\ntheorem t show erf(1) < 2 by a")
    code, data = run("check", "a.proof", "--certificates", "out", "--steps")
    [result] = data["results"]
    assert (code, result["axioms"], result["steps"][-1]["shows"]) == (0, ["a"], "erf(1) < 2")
    code, data = run("verify", "out/t.json")
    assert (code, data["assumed"][0]["claim"]) == (3, "erf(1) < 1")
    assert run("verify", "out/t.json", "--assume")[0] == 0


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("\ufefftheorem t\r\n\tgiven x ≥ 1\r\n\tshow x·x ≥ x\r\n", 0),
        ("theorem t show 1 > 2", 1),
        ("theorem t refute 1 < 2", 1),
        ("theorem t show 1 >", 2),
        ("", 2),
        ("theorem t show 1 < 2\n  have 1 > 2", 3),
    ],
)
def test_check_exits_0_only_for_the_stated_outcome(run, tmp_path, text, code):
    (tmp_path / "a.proof").write_bytes(text.encode())
    assert run("check", "a.proof")[0] == code


def test_users_text_does_not_drive_the_terminal(tmp_path, capsys):
    (tmp_path / "a.proof").write_text('theorem t source "\x1b[2J" show 1 < 2')
    main(["check", str(tmp_path / "a.proof"), "--axioms", "--steps"])
    printed = capsys.readouterr()
    assert "x1b" in (printed.out + printed.err).lower() and "\x1b" not in printed.out + printed.err


def test_stale_tables(run, tmp_path):
    (tmp_path / "a.proof").write_text("theorem t show 1 < 2")
    assert run("tables", "a.proof", "--check")[0] == 1
    assert not (tmp_path / "docs").exists()
    assert [run("tables", "a.proof")[0], run("tables", "a.proof", "--check")[0]] == [0, 0]
    (tmp_path / "a.proof").write_text("theorem t show 1 < 3")
    assert run("tables", "a.proof", "--check")[0] == 1


def test_the_repl_survives_errors_and_interrupts(run, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("exactnet.checker.session.value_of", interrupted)
    monkeypatch.setattr("sys.stdin", io.StringIO("given x >= 2\nx >\nx + x\nx >= 1\nquit\n1 < 2"))
    code, data = run("repl")
    statuses = [result["status"] for result in data["results"]]
    assert (code, statuses) == (0, ["ok", "error", "interrupted", "proved"])


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command, capsys):
    with pytest.raises(SystemExit) as leaving:
        main([command, "--help"])
    assert leaving.value.code == 0 and "--json" in capsys.readouterr().out


def test_a_simple_proof_imports_nothing_heavy_and_verify_no_search(tmp_path):
    def imported(*words):
        command = [sys.executable, "-X", "importtime", "-m", "exactnet", *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    modules = imported("prove", "(x + 1)^2 >= 4x", "--certificate", "c.json")
    assert "flint" in modules and not modules & {"sympy", "numpy", "matplotlib", "tqdm"}
    assert "exactnet.prover.search" not in imported("verify", "c.json")


def test_every_public_name_exists():
    assert all(hasattr(en, name) for name in en.__all__)
    assert {"Network", "approximate", "max_net", "pieces", "prove"} <= set(dir(en))
    assert not hasattr(en, "no_such_name")
