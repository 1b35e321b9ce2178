"""Sorts and terms in Coq's syntax.

Every number is an R, so that putting an integer for a real variable changes nothing around it. Only
what is stored (a variable, a constant, an argument, a field) has type Z where its sort says Int.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from ...kernel.sorts import BOOL, INT, REAL, Arrow, Sort, Structure
from ...kernel.terms import Term

APPLICATION, BINDER = 10, 200  # Coq's levels: the lower, the tighter

_RELATIONS = {"le": "<=", "lt": "<", "ge": ">=", "gt": ">", "eq": "=", "ne": "<>"}
# op: its sign, its level, the levels of its first and last operands, and its value without any
_INFIX = {
    "add": ("+", 50, 50, 49, "0"),
    "sub": ("-", 50, 50, 49, ""),
    "mul": ("*", 40, 40, 39, "1"),
    "div": ("/", 40, 40, 39, ""),
    "and": ("/\\", 80, 79, 80, "True"),
    "or": ("\\/", 85, 84, 85, "False"),
    "implies": ("->", 99, 98, 99, ""),
    **{op: (sign, 70, 69, 69, "") for op, sign in _RELATIONS.items()},
}
_FUNCTIONS = {
    **{op: op for op in ("sqrt", "exp", "sin", "cos", "floor", "ceil", "largest")},
    **{"true": "True", "false": "False", "pi": "PI", "log": "ln"},
    **{"whole": "floor", "pow": "power", "inv": "Rinv"},
    **{"max": "Rmax", "min": "Rmin", "abs": "Rabs", "if": "ite", "sum": "Sum", "prod": "Product"},
}
_TYPES = {BOOL: "Prop", INT: "Z", REAL: "R"}
_KEYWORDS = """as at by cofix else end exists exists2 fix for forall fun if in is let match mod of
    return then using where with IF Prop SProp Set Type Axiom CoFixpoint Definition Fixpoint
    Hypothesis Parameter Theorem Variable Eval Inline"""
_VOCABULARY = "R Z IZR Int_part Vec Layer Net epsilon inhabits fst snd tt unit"
RESERVED = {*_KEYWORDS.split(), *_VOCABULARY.split(), *_FUNCTIONS.values()}


class Code(NamedTuple):
    text: str
    level: int = 0

    def at(self, level: int) -> str:
        return self.text if self.level <= level else f"({self.text})"

    def __str__(self) -> str:
        return self.at(0)


def call(function: Code | str, *args: object) -> Code:
    head = Code(function) if isinstance(function, str) else function
    return Code(" ".join([head.at(APPLICATION), *map(str, args)]), APPLICATION) if args else head


def identifier(name: str) -> str:
    """ASCII letters, digits and underscores, starting with a letter."""
    letters = [
        c if c.isascii() else unicodedata.name(c, "u").split()[-1].lower()
        for c in unicodedata.normalize("NFKC", name)
    ]
    plain = re.sub(r"[^A-Za-z0-9]", "_", "".join(letters))
    return plain if plain[:1].isalpha() else f"x{plain}"


def comment(*lines: str) -> str:
    """Coq reads strings and nested comments inside a comment."""
    plain = [re.sub(r"[^ -~]", lambda found: ascii(found[0])[1:-1], line) for line in lines]
    text = "\n   ".join(plain).replace('"', "''").replace("(*", "( *").replace("*)", "* )")
    return f"(* {text} *)"


def is_integral(sort: Sort) -> bool:
    return is_integral(sort.result) if isinstance(sort, Arrow) else sort == INT


def stored_type(sort: Sort) -> str:
    if isinstance(sort, Arrow):
        return f"({stored_type(sort.argument)} -> {stored_type(sort.result)})"
    if isinstance(sort, Structure):
        fields = "".join([f"({stored_type(field)} * " for _, field in sort.fields])
        return f"{fields}unit{')%type' * len(sort.fields)}"
    return _TYPES.get(sort, sort)


def value_type(sort: Sort) -> str:
    if isinstance(sort, Arrow):
        return f"({stored_type(sort.argument)} -> {value_type(sort.result)})"
    return "R" if sort == INT else stored_type(sort)


def inhabitant(sort: Sort) -> str:
    if isinstance(sort, Arrow):
        return f"(fun _ : {stored_type(sort.argument)} => {inhabitant(sort.result)})"
    if isinstance(sort, Structure):
        return _tuple([inhabitant(field) for _, field in sort.fields])
    return {BOOL: "True", INT: "0%Z", REAL: "0"}.get(sort, f"some'{sort}")


def _tuple(items: Sequence[object]) -> str:
    return "".join([f"({item}, " for item in items]) + "tt" + ")" * len(items)


def pointwise(function: str, sort: Sort, code: Code, around: str = "fun {} => {}") -> Code:
    """Apply `function` to the result of `code`, after all the arguments that its sort takes."""
    if not isinstance(sort, Arrow):
        return call(function, code)
    name = f"at'{str(sort).count('->')}"
    body = pointwise(function, sort.result, call(code, name), around)
    return Code(around.format(f"{name} : {stored_type(sort.argument)}", body.text), BINDER)


def loaded(sort: Sort, stored: Code) -> Code:
    return pointwise("IZR", sort, stored) if is_integral(sort) else stored


def stored(sort: Sort, value: Code) -> Code:
    return pointwise("Int_part", sort, value) if is_integral(sort) else value


def applied(sort: Sort, function: Code, args: Sequence[Code]) -> Code:
    for arg in args:
        assert isinstance(sort, Arrow)
        function, sort = call(function, stored(sort.argument, arg)), sort.result
    return function


def binder(term: Term, name: str, body: Code) -> Code:
    sort = term.value[1]
    head = f"{name} : {stored_type(sort)}"
    if term.op in ("forall", "exists"):
        return Code(f"{term.op} {head}, {body.text}", BINDER)
    function = Code(f"fun {head} => {body.text}", BINDER)
    if term.op == "lambda":
        return function
    return loaded(sort, call("epsilon", call("inhabits", inhabitant(sort)), function))


def operation(term: Term, args: Sequence[Code]) -> Code:
    """A term that is no name and no binder, given the code of its arguments."""
    match term.op:
        case "num":
            return Code(str(term.value), 40 if term.value.q != 1 else 45 * (term.value < 0))
        case "neg":  # -0 would be read as a numeral
            return Code(f"- {f'({args[0]})' if args[0].text.isdigit() else args[0].at(30)}", 45)
        case "not":
            return Code(f"~ {args[0]}", 75)
        case "app":
            return applied(term.args[0].sort, args[0], args[1:])
        case "record":
            fields = zip(term.value.fields, args, strict=True)
            return Code(_tuple([stored(sort, arg) for (_, sort), arg in fields]))
        case "field":
            rest = args[0]
            for _ in range(term.value):
                rest = call("snd", rest)
            return loaded(term.sort, call("fst", rest))
        case op if op in _FUNCTIONS:
            return call(_FUNCTIONS[op], *args)
    sign, level, first, last, empty = _INFIX[term.op]
    if len(args) <= 1:
        return args[0] if args else Code(empty)
    middle = [arg.at(min(first, last)) for arg in args[1:-1]]
    return Code(f" {sign} ".join([args[0].at(first), *middle, args[-1].at(last)]), level)
