"""Each feature as a whole process, through Python, the command line and the REPL.

Each runs at a usual size and at ten times that, on inputs drawn anew. A child's peak memory starts
at its parent's, so this process stays small and leaves the making of inputs to children.
"""

import shlex
import sys
from contextlib import chdir
from pathlib import Path
from random import randint

from measuring import EXACTNET, process, scratch

HERE = Path(__file__).resolve().parent


def python(code):
    return [sys.executable, "-c", f"import exactnet as en; {code}"]


def prepare(code):
    assert process(python(code))[2] == 0, code


def random_network(widths):
    find = f"import sys; sys.path.append({str(HERE)!r}); from measuring import random_layers"
    prepare(f"{find}; en.save(en.Network(random_layers({widths})), 'f.onnx')")


def composed(layers):
    hidden = ", ".join(f"w + {randint(0, 9)}" for _ in range(layers))
    return f"params(compose(shape(d, {hidden}, d), identity(d)))", "d, w in Int, d >= 1, w >= 1"


def decided(claim, given, status):
    """Each feature gives its Python, its command, its REPL lines, and a word of the answer."""
    return (
        f"print(en.prove({claim!r}, {given!r}, timeout=60))",
        f"prove {claim!r} --given {given!r} --timeout 60",
        f"timeout 60\ngiven {given}\n{claim}",
        status,
    )


def prove(layers):
    count, given = composed(layers)
    return decided(f"{count} >= {layers - 1}*w^2 + d*w", given, "proved")


def refute(layers):
    count, given = composed(layers)
    return decided(f"{count} <= {100 * layers}*w^2", given, "refuted")


def query(layers):
    count, given = composed(layers)
    call = f"print(en.query({count!r}, {given!r}))"
    return call, f"query {count!r} --given {given!r}", f"given {given}\n{count}", "w"


def best(layers):
    claim = f"params(shape(repeat(w, {layers + 1}))) <= C*w^2"
    call = f"print(en.best_constant({claim!r}, 'C', 'w >= 1'))"
    return call, f"best {claim!r} --given 'w >= 1'", None, f"least C is {2 * layers}"


def write_theorems(count):
    entries = []
    for number in range(count):
        a, b = randint(1, 999), randint(1, 999)
        entries.append(
            f"theorem count_{number} given d in Int, d >= 1\n"
            f"  show params(compose(shape(d, {a}, {b}), identity(d))) >= {2 * a}d + {a * b}\n"
        )
    Path("paper.proof").write_text("\n".join(entries), encoding="utf-8")


def check(theorems):
    write_theorems(theorems)
    call = "assert en.check('paper.proof'); print('proved')"
    return call, "check paper.proof", "load paper.proof", "proved"


def tables(theorems):
    write_theorems(theorems)
    return None, "tables paper.proof", None, "wrote"


def verify(layers):
    count, given = composed(layers)
    proof = f"en.prove({count + ' >= d*w'!r}, {given!r}, timeout=60).certificate"
    prepare(f"import json; open('c.json', 'w').write(json.dumps({proof}))")
    call = "import json; en.verify(json.load(open('c.json'))); print('proved')"
    return call, "verify c.json", None, "proved"


def build(d):
    count = f"nonzeros(max_net({d}))"
    return f"print(en.max_net({d}).nonzeros)", f"inspect 'max_net({d})'", count, ""


def load(width):
    random_network([100, *[width] * 4, 10])
    return "print(en.load('f.onnx'))", "inspect f.onnx", "load f.onnx as f", "100"


def geometric(call, options, question, word):
    lines = f"load f.onnx as f\n{question}"
    return f"f = en.load('f.onnx'); print({call})", f"inspect f.onnx {options}", lines, word


def pieces(width):
    random_network([1, *[width] * 3, 1])
    return geometric("en.pieces(f)", "--box -inf:inf", "pieces(f)", "pieces")


def lipschitz(width):
    random_network([2, width, 20, 1])
    return geometric("en.lipschitz(f, (-1, 1))", "--box -1:1", "lipschitz(f, [-1, 1])", " at ")


def error(width):
    random_network([2, width, 20, 1])
    call, question = "en.sup_error(f, 'x1*x2', (-1, 1))", "sup_error(f, x1*x2, [-1, 1])"
    return geometric(call, "--box -1:1 --target x1*x2", question, " at ")


def plot(width):
    random_network([2, width, 20, 1])
    call = "en.plot(en.load('f.onnx'), (-1, 1)).save('f.png')"
    return call, "inspect f.onnx --box -1:1 --plot f.png", None, ""


def equivalent(d):
    f, g = f"max_net({d})", f"max_tree({d})"
    call = f"print(en.equivalent(en.{f}, en.{g}))"
    return call, f"inspect {f!r} --equivalent {g!r}", f"equivalent({f}, {g})", "proved"


def approximated(target, d, eps, activation):
    call = f"print(en.approximate({target!r}, [(-1, 1)]*{d}, {eps!r}, activation={activation!r}))"
    options = f"--box -1:1 --inputs {d} --eps {eps} --activation {activation}"
    return call, f"approximate {target!r} {options}", None, ""


def relu(d):
    return approximated(f"sum(sin(x[i] + i/{randint(2, 99)}), i, 1, d)", d, "1/100", "relu")


def tanh(digits):
    return approximated(f"sin(x1 + 1/{randint(2, 99)})*exp(x2)", 2, f"1e-{digits}", "tanh")


FEATURES = [
    ("prove", prove, 5, "layers"),
    ("refute", refute, 5, "layers"),
    ("closed form", query, 5, "layers"),
    ("best constant", best, 5, "layers"),
    ("verify", verify, 5, "layers"),
    ("check", check, 10, "theorems"),
    ("tables", tables, 10, "theorems"),
    ("build max_net", build, 30, "inputs"),
    ("load ONNX", load, 50, "wide"),
    ("pieces", pieces, 20, "wide"),
    ("Lipschitz constant", lipschitz, 10, "wide"),
    ("error", error, 10, "wide"),
    ("plot", plot, 10, "wide"),
    ("equivalence", equivalent, 10, "inputs"),
    ("approximate, ReLU", relu, 10, "inputs"),
    ("approximate, tanh", tanh, 3, "digits"),
]


def cell(command, lines, word):
    """No proof is cached from the cell before, and only a right answer is given a time."""
    Path("input").write_text(lines, encoding="utf-8")
    with scratch(), open("input") as source, open("output", "w") as output:
        seconds, megabytes, code = process(command, stdin=source, stdout=output, stderr=output)
    text = Path("output").read_text(encoding="utf-8")
    if "too many to write out" in text:
        return "refused"
    if code not in (0, word == "refuted") or word not in text or "error:" in text:
        return f"FAILED: {text[-200:]!r}"
    return f"{seconds:.2f} s, {megabytes:.0f} MB"


def main():
    print("| Feature | Size | Python | Command line | REPL |\n|---|---|--:|--:|--:|")
    for name, feature, usual, unit in FEATURES:
        for size in (usual, 10 * usual) if name in sys.argv or not sys.argv[1:] else ():
            with scratch() as folder, chdir(folder):
                call, words, lines, word = feature(size)
                cells = [
                    cell(python(call), "", word) if call else "",
                    cell([*EXACTNET, *shlex.split(words)], "", word),
                    cell([*EXACTNET, "repl"], lines + "\n", word) if lines else "",
                ]
            print(f"| {name} | {size} {unit} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
