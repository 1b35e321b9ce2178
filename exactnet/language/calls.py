"""Calls: of definitions, of functions, and of the forms that bind an index or take lists."""

from collections.abc import Sequence

from ..kernel.definedness import call_body
from ..kernel.sorts import INT, NET, REAL, VEC, Arrow, Sort, Structure
from ..kernel.terms import BIG_OPERATORS, ONE, ZERO, Term, apply, called, make, node
from .context import Context, noun
from .families import (
    Run,
    balanced,
    clamped,
    close,
    concatenate,
    evident,
    guarded,
    listed,
    placeholder,
    shifted,
)
from .scope import SORT, VALUE, Definition, Parameter
from .syntax import Syntax, bare, head_of, name_of, parts

UNARY = ("abs", "floor", "ceil", "sqrt", "exp", "log", "sin", "cos")
FORMS = (*UNARY, *BIG_OPERATORS, "max", "min", "repeat", "each", "dense", "architecture")
_SYNONYMS = {"ln": "log", "ceiling": "ceil", "product": "prod"}


def keyword(tree: Syntax) -> tuple[str, Syntax] | None:
    """The name and the value of an argument written `name = value`."""
    if tree.data != "chain" or tree.children[1] != "=" or tree.children[0].data != "name":
        return None
    name, _, *rest = tree.children
    return str(name.children[0]), rest[0] if len(rest) == 1 else Syntax("chain", rest)


class Calls(Context):
    def _call(self, tree: Syntax, hint: Sort | None) -> Term:
        head, args = tree.children[0], parts(tree.children[1])
        name = name_of(head)
        if name is None:
            return self.applied(self.read(head), args, head)
        value = self.lookup(name)
        if isinstance(value, Term) and not isinstance(value.sort, Arrow):
            # A number called `depth` does not hide depth(f).
            entry = self.scope.find(VALUE, name)
            if entry is not None and isinstance(entry.value, Definition):
                value = entry.value
            elif name in FORMS:
                value = None
        if isinstance(value, Term):
            return self.applied(value, args, head)
        if value is not None:
            if name == "compose" and value is self.builtin(name) and len(args) > 0:
                return self._compose(args, tree)
            return self.invoke(value, args, tree, hint)
        entry = self.scope.find(SORT, name)
        if entry is not None and isinstance(entry.value, Structure):
            fields = [Parameter(*field) for field in entry.value.fields]
            given = self._match(fields, args, tree, name)
            self._arity(tree, name, list(given), [field.name for field in fields])
            return make(
                "record", [self.term(given[p.name][0], p.sort) for p in fields], entry.value
            )
        if name in FORMS:
            return self._form(name, args, tree)
        if name in (self.inferred or ()) or len(name) == 1:
            advice = f"write {name}*(...) for a product, or declare `{name} in Real -> Real`"
            raise self.error(head, f"{name}(...) is ambiguous; {advice}")
        if name in _SYNONYMS:
            raise self.error(head, f"unknown function {name}; did you mean {_SYNONYMS[name]}?")
        raise self.unknown(head.children[0], "function", VALUE, [*FORMS, *self.names])

    def applied(self, function: Term, args: Sequence[Syntax], head: Syntax) -> Term:
        name = name_of(head) or "this"
        if function.sort in (INT, REAL):
            written = f"{name_of(head) or '(...)'}(...)"
            raise self.error(head, f"{written} is ambiguous, as {name} is a number; write '*'")
        if function.sort == NET:
            raise self.error(head, f"{name} is a network; its value at x is realize(f, x)")
        if not args:
            raise self.error(head, "an argument is missing between the brackets")
        for arg in args:
            if not isinstance(function.sort, Arrow):
                raise self.error(arg, f"one argument too many: {noun(function.sort)} takes none")
            function = self.value_at(function, self.term(arg, function.sort.argument))
        return function

    def realization(self, term: Term) -> tuple[Term, ...]:
        """The network and the activation, if the term is `realize(f)`."""
        constant = called(term)
        if constant is None or constant.name != "realized" or len(term.args) != 3:
            return ()
        return term.args[1:] if term.args[0] is self.builtin("realized").term else ()

    def value_at(self, function: Term, x: Term) -> Term:
        match self.realization(function):
            case network, activation:
                return self.call_builtin("realize", network, x, activation)
        return call_body(function, [x])

    def invoke(
        self, definition: Definition, args: Sequence[Syntax], tree: Syntax, hint: Sort | None
    ) -> Term:
        """A call with its defaults filled in; missing arguments leave a function."""
        parameters, nonempty = definition.signature
        name = head_of(tree) or name_of(tree) or "it"
        spread = any(parameter.variadic for parameter in parameters)
        surplus = [] if spread else args[len(parameters) :]
        given = self._match(parameters, args[: len(args) - len(surplus)], tree, name)
        values: list[Term] = []
        missing: list[Term] = []
        for parameter in parameters:
            if parameter.variadic:
                values += self.family(given[parameter.name], parameter.sort, nonempty, tree)
            elif parameter.name in given:
                values.append(self.term(given[parameter.name][0], parameter.sort))
            elif parameter.default is not None:
                values.append(parameter.default)
            else:
                missing.append(placeholder(parameter.name, parameter.sort))
                values.append(missing[-1])
        wants_value = tree.data == "call" and hint is not None and not isinstance(hint, Arrow)
        if missing and (wants_value or (tree.data == "call" and not args)):
            self._arity(tree, name, args, [p.name for p in parameters if p.default is None])
        if missing == values[1:2] and name == "realize" and definition is self.builtin(name):
            return self.call_builtin("realized", values[0], values[2])
        while missing and values[-1] is missing[-1]:
            del missing[-1], values[-1]
        result = close("lambda", missing, apply(definition.term, *values))
        if surplus and not isinstance(result.sort, Arrow):
            self._arity(tree, name, args, [parameter.name for parameter in parameters])
        return self.applied(result, surplus, tree) if surplus else result

    def _match(
        self, parameters: Sequence[Parameter], args: Sequence[Syntax], tree: Syntax, name: str
    ) -> dict[str, list[Syntax]]:
        given: dict[str, list[Syntax]] = {}
        positional = []
        names = [parameter.name for parameter in parameters if not parameter.variadic]
        for arg in args:
            named = keyword(arg)
            if named is None:
                positional.append(arg)
            elif named[0] not in names:
                options = f"; it has {', '.join(names)}" if names else ""
                raise self.error(arg, f"{name} has no parameter named {named[0]}{options}")
            elif named[0] in given:
                raise self.error(arg, f"{named[0]} is given twice")
            else:
                given[named[0]] = [named[1]]
        left = [parameter for parameter in parameters if parameter.name not in given]
        if len(names) < len(parameters):
            left = [parameter for parameter in left if parameter.default is None]
        spread = max(0, len(positional) - len(left) + 1)
        for parameter in left:
            size = spread if parameter.variadic else 1
            if positional or parameter.variadic:
                given[parameter.name], positional = positional[:size], positional[size:]
        if positional:
            self._arity(tree, name, args, names)
        return given

    def _arity(self, at: Syntax, name: str, args: Sequence[object], wanted: Sequence[str]) -> None:
        if len(args) != len(wanted):
            count = f"{len(wanted)} argument{'' if len(wanted) == 1 else 's'}"
            raise self.error(at, f"{name}({', '.join(wanted)}) takes {count}, not {len(args)}")

    def is_form(self, tree: Syntax, *names: str) -> bool:
        name = head_of(tree)
        if name is None or name not in names:
            return False
        value = self.lookup(name)
        return value is None or (isinstance(value, Term) and not isinstance(value.sort, Arrow))

    def family(
        self, args: Sequence[Syntax], sort: Sort, nonempty: bool, tree: Syntax
    ) -> tuple[Term, Term]:
        """The count and the family of an argument list."""
        if not args:
            if nonempty:
                raise self.error(tree, f"the list needs at least one item, {noun(sort)}")
            filler = ZERO if sort in (INT, REAL) else make("choose", [node("true")], ("x", sort))
            return concatenate([Run(ZERO, filler)])
        # Alone, and where the callee refuses a count below 1, a size needs no care.
        return concatenate([self._run(arg, sort, nonempty and len(args) == 1) for arg in args])

    def _run(self, tree: Syntax, sort: Sort, checked: bool) -> Run:
        if not self.is_form(tree, "repeat", "each"):
            return Run(ONE, self.term(tree, sort))
        args = parts(tree.children[1])
        if head_of(tree) == "repeat":
            self._arity(tree, "repeat", args, ["item", "count"])
            item, size = self.term(args[0], sort), self.term(args[1], INT)
            if not checked and not evident(size, self.known):
                size = guarded(size, self.builtin("repeat_count").term)
            return Run(size, item)
        function, lo, hi = self._ranged("each", args, tree, sort)
        size = hi
        if lo is not ONE:
            index, offset = placeholder(function.value[0], INT), node("sub", lo, ONE)
            function = close("lambda", [index], call_body(function, [shifted(index, offset)]))
            plain = lo.op == "num"
            size = (
                shifted(hi, node("neg", offset)) if plain else node("add", hi, node("neg", lo), ONE)
            )
        match function.args[0]:
            case Term(op="app", args=(Term(op="var") as family, Term(op="bound"))):
                function = family if family.sort == function.sort else function
        return Run(size if checked or evident(size, self.known) else clamped(size), function, True)

    def _ranged(
        self, name: str, args: Sequence[Syntax], tree: Syntax, sort: Sort
    ) -> tuple[Term, Term, Term]:
        self._arity(tree, name, args, ["body", "index", "lo", "hi"])
        if args[1].data != "name":
            raise self.error(args[1], f"the index must be a name, as in {name}(j^2, j, 1, n)")
        with self.local():
            index = self.introduce(args[1].children[0], INT)
            function = close("lambda", [index], self.term(args[0], sort))
        return function, self.term(args[2], INT), self.term(args[3], INT)

    def _compose(self, args: Sequence[Syntax], tree: Syntax) -> Term:
        if any(self.is_form(arg, "repeat", "each") for arg in args):
            return self.invoke(self.builtin("compose_all"), args, tree, NET)
        if any(keyword(arg) for arg in args):
            return self.invoke(self.builtin("compose"), args, tree, NET)
        return self.composition(args)

    def composition(self, args: Sequence[Syntax]) -> Term:
        result, *rest = [self.term(arg, NET) for arg in args]
        for network in rest:
            result = self.call_builtin("compose", result, network)
        return result

    def _form(self, name: str, args: Sequence[Syntax], tree: Syntax) -> Term:
        if name in BIG_OPERATORS:
            return node(name, *self._ranged(name, args, tree, REAL))
        if name in ("max", "min"):
            return self._extreme(name, args, tree)
        if name in ("repeat", "each"):
            example = "parallel(repeat(f, n))" if name == "repeat" else "add(each(f[j], j, 1, n))"
            raise self.error(tree, f"{name}(...) belongs in a list of arguments, as in {example}")
        if name == "dense":
            self._arity(tree, name, args, ["rows", "bias"])
            return self._dense(*map(bare, args))
        if name == "log" and len(args) == 2:
            return self.call_builtin("log_base", *[self.term(arg, REAL) for arg in args])
        self._arity(tree, name, args, ["f" if name == "architecture" else "x"])
        if name in UNARY:
            return node(name, self.term(args[0], REAL))
        network, k = self.term(args[0], NET), placeholder("k", INT)
        widths = close("lambda", [k], self.call_builtin("width", network, node("sub", k, ONE)))
        return self.call_builtin("shape", shifted(self.call_builtin("depth", network), ONE), widths)

    def _extreme(self, op: str, args: Sequence[Syntax], tree: Syntax) -> Term:
        if args and not any(self.is_form(arg, "repeat", "each") for arg in args):
            return balanced(op, [self.term(arg, REAL) for arg in args])
        size, family = self.family(args, REAL, True, tree)
        if op == "max":
            return node("largest", family, ONE, size)
        j = placeholder("j", INT)
        opposite = close("lambda", [j], node("neg", call_body(family, [j])))
        return node("neg", node("largest", opposite, ONE, size))

    def _dense(self, matrix: Syntax, bias: Syntax) -> Term:
        rows = parts(matrix.children[1]) if matrix.data == "vector" else []
        if not rows or any(row.data != "vector" or row.children[1] is None for row in rows):
            example = "as in dense([[1, 2], [3, 4]], [0, 0]); for symbolic sizes use affine"
            raise self.error(matrix, f"dense needs its rows written out, {example}")
        sizes, families = zip(*map(self._row, rows), strict=True)
        for position, size in enumerate(sizes):
            if size is not sizes[0]:
                cause = f"row {position + 1} has {size} entries, but row 1 has {sizes[0]}"
                raise self.error(rows[position], f"the matrix is ragged: {cause}")
        if bias.data != "vector":
            raise self.error(bias, "dense needs its bias written out, as in [0, 0]")
        height, offsets = self._row(bias)
        if height.value != len(rows):
            raise self.error(bias, f"the bias has {height} entries, but there are {len(rows)} rows")
        return self.call_builtin("affine", height, sizes[0], listed(families), offsets)

    def _row(self, row: Syntax) -> tuple[Term, Term]:
        size, family = self.family(parts(row.children[1]), REAL, False, row)
        if size.op != "num":
            raise self.error(
                row, "a row of dense has a fixed length; for symbolic sizes use affine"
            )
        return size, family

    def _vector(self, tree: Syntax, hint: Sort | None) -> Term:
        return self.invoke(self.builtin("tuple"), parts(tree.children[1]), tree, VEC)
