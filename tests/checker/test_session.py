import pytest

import exactnet as en
from exactnet.checker.session import Session, statements


def run(session, text):
    return [session.execute(statement) for statement in statements(text.splitlines())]


def test_a_network_too_large_for_the_language_is_refused_by_name(tmp_path):
    en.save(en.Network([([[10**99] * 101] * 100, [0] * 100)]), tmp_path / "large.json")
    with pytest.raises(en.LimitError, match="large.json: its 10,200 parameters .* inspect"):
        Session().load_network("f", tmp_path / "large.json")


def test_saved_work_checks(tmp_path, proof_file):
    lemmas = proof_file("define cube(x in Real) = x^3\n", "lemmas.proof")
    en.save(en.Network([([[1, "1/3"]], [2])]), tmp_path / "net.json")
    (tmp_path / "out").mkdir()
    answers = run(
        Session(),
        f"""load {lemmas}
load "{tmp_path}/net.json" as g
given n in Int, n >= 1  # a size
let m = n + 1
let c = 2
c*m >= 4
let c = c + 1
c*m >= 7
define sq(x in Real)
  = x^2
theorem positive
  given x in Real
  show sq(x) >= 0

define sq(x in Real) = -cube(x)
forget
sq(c)
realize(g, [1, 1])
save {tmp_path}/out/work.proof""",
    )
    assert [answer.data["value"] for answer in answers[-3:-1]] == ["-27", "[10/3]"]
    saved = en.check(tmp_path / "out" / "work.proof", jobs=1)
    assert saved
    assert [x.status for x in saved.results[:4]] == ["proved", "refuted", "proved", "proved"]


@pytest.mark.parametrize(
    "line",
    ["given x >", "let y = (", "x +", "load none.proof", "save x.txt", "timeout 0", "forget x"],
)
def test_an_error_loses_nothing(line):
    session = Session()
    run(session, "given x >= 2\nlet y = x + 1")
    with pytest.raises(en.Error):
        session.execute(line)
    assert session.execute("y >= 3").data["status"] == "proved"


def test_a_failed_entry_is_not_added_and_undo_takes_one_back():
    session = Session()
    assert "not added" in session.execute("theorem t show 1 > 2").text
    assert session.scope.fact("t") is None
    run(session, "given x >= 0\ngiven x >= 5\nundo")
    assert session.given == "x >= 0"


def test_saving_spares_other_files(proof_file):
    session, path = Session(), proof_file("theorem mine show 1 == 1\n")
    session.execute("1 < 2")
    with pytest.raises(en.Error, match="other work"):
        session.execute(f"save {path}")
    assert path.read_text() == "theorem mine show 1 == 1\n"


def test_a_geometric_question():
    answer = Session().execute("equivalent(max_net(3), max_tree(3))")
    assert answer.data["status"] == "proved" and answer.data["assumed"][0]["kind"] == "geometry"
