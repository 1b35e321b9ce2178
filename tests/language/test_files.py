from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactnet.kernel.errors import Error
from exactnet.kernel.normal import normal
from exactnet.kernel.terms import Constant, variable
from exactnet.language import (
    builtin,
    builtin_fact,
    is_built_in,
    library,
    parse_term,
    prelude,
    read_file,
    read_source,
    show,
)
from exactnet.language.entries import Case, Have, Induction, Obtain, Take, Use

SAMPLE = """\
# Sorts and definitions
sort Set = Vec -> Bool
structure Map(inputs, outputs in Int, at in Vec -> Vec)
let two = 2

define bounded(f in Map, Q in Set, c in Real = 1)
  = forall x in Vec, Q(x): norm(f.at(x)) <= c

define tower(f in Net, n in Int) in Net
  requires n >= 1, inputs(f) == outputs(f)
  decreasing n
  = if n <= 1 then f else compose(f, tower(f, n - 1))

axiom growth given x in Real, n in Int, x >= 1 show x^n > 0

theorem depth_tower
  source "Lemma 1 (#2)"
  note "A note
    have two lines"
  given f in Net, n in Int, positive: n >= 1,
    let D = depth(f)
  show depth(tower(f, n)) == n*(D - 1) + 1
  automatic rewrite
  by ih(f, n - 1), tower
  induction n from 1
  let F(j in Int) = j*D
  have step: forall n in Int, big: n >= two: F(n) >=
      2D by only big, growth(_, n)
    case n == 2
      use positive
  obtain small: k in Int where k < n by growth(n = 3)
    take n - 1
  use small, step(k)

theorem wrong given x > 0 refute x > 1
  take 1/2
"""


def read(text, **options):
    return read_source(dedent(text), "t.proof", prelude(), **options)


def test_the_prelude_elaborates():
    assert all(entry.value is not None for entry in prelude().entries())
    assert builtin("affine").value.families == ((2, 0, 1), (3, 0))
    assert builtin("parallel").value.families == ((1, 0),)
    assert builtin_fact("dim_vector").rewrite
    assert all(map(is_built_in, ["depth", "sum", "pi", "Net"])) and not is_built_in("E")


def test_no_name_of_the_library_is_defined_twice():
    own = [entry for module in library() for entry in module.entries if entry.kind != "let"]
    keys = [entry.key for entry in [*prelude().entries(), *own]]
    assert sorted({key for key in keys if keys.count(key) > 1}) == []


def test_entries():
    module = read(SAMPLE)
    assert [(entry.kind, entry.place.line) for entry in module.entries] == [
        *[("sort", 2), ("structure", 3), ("let", 4), ("define", 6), ("define", 9)],
        *[("axiom", 14), ("theorem", 16), ("theorem", 35)],
    ]
    growth, tower, wrong = module.facts
    assert [fact.kind for fact in module.facts] == ["user", "theorem", "refute"]
    assert (tower.source, tower.note) == ("Lemma 1 (#2)", "A note have two lines")
    assert show(wrong.goal) == "exists x in Real: x > 0 and not x > 1"
    assert tower.scope.fact("growth") is growth
    assert tower.scope.fact("depth_tower") is None
    call = parse_term("bounded(Map(1, 1, realize(f)), x -> true, c=2)", scope=module.scope).term
    assert show(call) == "bounded(Map(1, 1, realize(f)), x -> true, c=2)"


def test_a_recursive_body_takes_itself():
    tower: Constant = read(SAMPLE).scope.constant("tower").value
    assert tower.body.sort.argument == tower.body.sort.result
    assert show(tower.measure) == "(f in Net, n in Int) -> n"


def test_steps():
    module = read(SAMPLE)
    growth, fact, _ = module.facts
    induction, first, have, obtain, last = fact.steps
    assert [type(step) for step in fact.steps] == [Induction, Use, Have, Obtain, Use]
    assert show(induction.hypothesis) == (
        "forall f in Net, n' in Int, 1 <= n', n' < n, n' >= 1:"
        " depth(tower(f, n')) == n'*(depth(f) - 1) + 1"
    )
    assert first.reasons.hints[0].formula is induction.hypothesis
    assert first.reasons.unfold == (module.scope.constant("tower"),)
    inner = variable("n'", "Int")
    assert have.proof.variables == (inner,)
    assert show(have.formula) == "forall n in Int, n >= 2: n*depth(f) >= 2*depth(f)"
    big, cited = have.proof.reasons.hints
    assert have.proof.reasons.only
    assert (show(big.formula), cited) == ("n' >= 2", (growth.goal, (None, inner)))
    [case] = have.proof.steps
    assert isinstance(case, Case)
    assert (str(case.place), show(case.condition)) == ("t.proof:29:5", "n' == 2")
    assert isinstance(obtain.proof.steps[0], Take)
    assert [hint.formula for hint in last.reasons.hints] == [obtain.formula, have.formula]
    assert fact.cited == [growth]


def test_automatic_facts_are_found_by_their_constants():
    scope = read(SAMPLE, lazy=True).scope
    assert "depth_tower" not in [fact.name for fact in scope.automatic({"depth"})]
    assert not scope.find("fact", "depth_tower").is_read
    assert "depth_tower" in [fact.name for fact in scope.automatic({"depth", "tower"})]


def test_windows_files_and_tabs(tmp_path):
    path = tmp_path / "t.proof"
    text = SAMPLE.replace("  ", "\t").replace("<=", "≤").replace("->", "→").replace(" - ", " − ")
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    saved, clean = read_file(path).facts[1], read(SAMPLE).facts[1]
    assert saved.goal is clean.goal
    assert saved.steps[2].formula is clean.steps[2].formula


def test_a_user_can_shadow_a_builtin_without_changing_notation():
    scope = read("define entry(x in Real) = x\ndefine depth(x in Real) = 2x").scope
    assert parse_term("depth(3)", scope=scope).term.args[0] is scope.constant("depth")
    assert parse_term("x[1]", "x in Vec", scope).term.args[0] is builtin("entry")


def test_a_shape_has_no_weights_inside_definitions():
    text = """
        define wide(n in Int) in Net decreasing n
          = if n <= 0 then shape(1, 1) else parallel(wide(n - 1), max_net(1))
        define cost(f in Net, n in Int) in Int decreasing n
          = if n <= 0 then nonzeros(f) else cost(f, n - 1)
        """
    scope = read(text).scope
    assert normal(parse_term("params(wide(3))", scope=scope).term).sort == "Int"
    with pytest.raises(Error, match="no weights"):
        parse_term("cost(wide(3), 2)", scope=scope)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("define a = b\ndefine b = 1", "t.proof:1:12: .*only those above"),
        ("define a = a + 1", "only those above"),
        ("define f(n in Int) = f(n - 1)", "needs `decreasing`"),
        ("define f(n in Int) decreasing n = f(n - 1)", "sort of its result"),
        ("define f(n in Int) in Int decreasing f(n) = 1", "only those above|ambiguous"),
        ("define f(x) = x", "needs a sort"),
        ("define f(x in Real) = y", "unknown name y"),
        ("define f(x in Real, x in Int) = x", "twice"),
        ("define f(x[0..n] in Real) = 1", "from 1"),
        ("define a = 1\ndefine a = 2", "t.proof:2:1: a is already defined at t.proof:1:1"),
        ("primitive p in Real", "only the prelude"),
        ("rule r show false", "only the prelude"),
        ("lemma a show true", "write `theorem`"),
        ("theorem a\n  given x > 0", "t.proof:2:14: .*'show'"),
        ("axiom a refute true", "only a theorem"),
        ("theorem a show true by a", "only those above"),
        ("theorem a show true by sum_splt", "did you mean sum_split"),
        ("theorem a show true by inverse(1, 2)", "has the variables x"),
        ("theorem a show true\n  have x > 0", "t.proof:2:8: unknown name x"),
        ("theorem a refute x > 0\n  have x > 0", "unknown name x"),
        ("theorem a show true\n  have true\n    have h: true\n  use h", "unknown reason h"),
        ("theorem a show true\n  have true\n      use inverse\n    use inverse", "not in line"),
        ("theorem a show x > 0\n  induction x from 0", "not an integer variable"),
        ("theorem a given n, m in Int show n > m\n  induction n from m", "must not mention"),
        ("theorem a given n in Int show n > 0\n  have true\n  induction n from 0", "first step"),
    ],
)
def test_errors(text, message):
    with pytest.raises(Error, match=message):
        [fact.steps for fact in read(text).facts]


def test_a_lazy_mistake_hides_no_other_entry():
    broken, sound = read("theorem a show 1 +\ntheorem b show true", lazy=True).entries
    assert sound.value.name == "b"
    with pytest.raises(Error, match="t.proof:1:"):
        _ = broken.value


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.proof").write_text(text)
    return folder / "main.proof"


def test_imports_share_entries_and_follow_changes(tmp_path):
    main = write(
        tmp_path,
        base="define c = 1",
        left='import "base.proof"',
        right='import "base"  # the ending is optional',
        main='import "left.proof"\nimport "right.proof"\nlet d = c',
    )
    assert show(read_file(main).entries[0].value.value.body) == "1"
    assert read_file(main) is read_file(main)
    write(tmp_path, base="define c = 2")
    assert show(read_file(main).entries[0].value.value.body) == "2"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"main": 'import "a"', "a": 'import "main"'}, "main.proof -> a.proof -> main.proof"),
        ({"main": 'import "a"\nimport "b"', "a": "let c = 1", "b": "let c = 1"}, "already defined"),
        ({"main": 'import "a"\nlet c = 1', "a": "let c = 1"}, "already defined"),
        ({"main": 'import "absent"'}, "main.proof:1:1: cannot import absent"),
        ({"main": "import a"}, "in quotes"),
    ],
)
def test_import_errors(tmp_path, files, message):
    with pytest.raises(Error, match=message):
        read_file(write(tmp_path, **files))


def test_imports_can_be_forbidden():
    with pytest.raises(Error, match="cannot import"):
        read('import "a"', imports=False)


WORDS = SAMPLE.replace("(", " ( ").replace(")", " ) ").replace("\n", " \n ").split(" ")


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, len(WORDS) - 1), st.sampled_from(WORDS)), max_size=2))
def test_a_damaged_file_is_read_or_refused_with_a_place(changes):
    words = list(WORDS)
    for position, word in changes:
        words[position] = word
    text = " ".join(words).replace(" \n ", "\n").replace(" ( ", "(").replace(" ) ", ")")
    try:
        assert all(isinstance(fact.steps, tuple) for fact in read(text).facts)
    except Error as error:
        assert str(error).startswith("t.proof:")
