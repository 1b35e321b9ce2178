"""Terms as LaTeX for math mode. It needs amsmath and amssymb."""

import re
import unicodedata
from collections.abc import Sequence

from ..kernel.terms import Term
from .notation import Form, notation, shallow
from .printing import ATOM, CHAIN, IFF, NOT, OPEN, POWER, PRODUCT, SUM, level

_LETTERS = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_GREEK = {**{name: f"\\{name}" for name in _LETTERS.split()}, "eps": r"\varepsilon"}
_SIGNS = {
    **{"==": "=", "!=": r"\neq", "<=": r"\leq", ">=": r"\geq", "<": "<", ">": ">"},
    **{"and": r"\land", "or": r"\lor", "implies": r"\implies", "iff": r"\iff"},
    **{"forall": r"\forall", "exists": r"\exists", "choose": r"\operatorname{choose}"},
}
_FENCES = {
    "abs": (r"\left|", r"\right|"),
    "floor": (r"\left\lfloor ", r"\right\rfloor"),
    "ceil": (r"\left\lceil ", r"\right\rceil"),
    "norm": (r"\left\|", r"\right\|"),
    "sqrt": (r"\sqrt{", "}"),
}
_OPERATORS = {
    **{name: f"\\{name}" for name in ("max", "min", "exp", "log", "sin", "cos", "tanh", "dim")},
    "log2": r"\log_2",
}
_BIG = {"sum": r"\sum", "prod": r"\prod", "largest": r"\max"}
_SORTS = {"Int": r"\mathbb{Z}", "Real": r"\mathbb{R}", "->": r"\to"}


def latex(term: Term) -> str:
    with shallow():
        return _tex(notation(term))


def _character(sign: str) -> str:
    if sign.isascii() and sign.isalnum():
        return sign
    if sign in "_#$%&{}":
        return f"\\{sign}"
    *words, last = unicodedata.name(sign, "?").lower().replace("lamda", "lambda").split()
    greek = {"epsilon": "eps"}.get(last, last) if "small" in words else last.capitalize()
    if words[:1] == ["greek"] and greek in _GREEK:
        return f"{{{_GREEK[greek]}}}"
    # Anything else might be a command, or missing from the font.
    return "'" if sign == "'" else rf"\langle\mathrm{{{ord(sign):X}}}\rangle "


def _word(name: str, font: str) -> str:
    if name in _GREEK:
        return _GREEK[name]
    letters = "".join(map(_character, name))
    return letters if len(name) == 1 else f"\\{font}{{{letters}}}"


def _name(name: str) -> str:
    """x1 and x_max get subscripts."""
    core = name.rstrip("'") or name
    found = re.fullmatch(r"([^\W\d_]+)(?:_(\w+)|([0-9]+))", core)
    if found and (len(found[1]) == 1 or found[1] in _GREEK):
        text = f"{_word(found[1], 'mathit')}_{{{found[3] or _word(found[2], 'mathrm')}}}"
    else:
        text = _word(core, "mathit")
    return text + name[len(core) :]


def _binding(item: Form) -> int:
    if item.kind == "call" and item.parts[0].text in _BIG and len(item.parts) == 5:
        return PRODUCT
    return {"quotient": POWER, "if": POWER}.get(item.kind, level(item))


def _tex(item: Form, least: int = OPEN) -> str:
    text = _set(item)
    return rf"\left({text}\right)" if _binding(item) < least else text


def _commas(items: Sequence[Form]) -> str:
    return ", ".join(map(_tex, items))


def _product(factors: Sequence[Form]) -> str:
    text = ""
    for position, factor in enumerate(factors):
        may_be_open = factor.kind != "minus" and position == len(factors) - 1
        leads = position == 0 and factor.kind in ("minus", "product")
        piece = _tex(factor, PRODUCT if may_be_open or leads else POWER)
        numeric = piece[0].isdigit() or piece.startswith(r"\frac")
        text += piece if position == 0 else rf" \cdot {piece}" if numeric else rf"\,{piece}"
    return text


def _call(head: Form, args: Sequence[Form]) -> str:
    name = head.text if head.kind == "name" else ""
    match args:
        case [x] if name in _FENCES:
            return _tex(x).join(_FENCES[name])
        case [body, index, lo, hi] if name in _BIG:
            inside = _tex(body, PRODUCT + (body.kind == "minus"))
            return f"{_BIG[name]}_{{{_tex(index)} = {_tex(lo)}}}^{{{_tex(hi)}}} {inside}"
        case [n, k] if name == "binomial":
            return rf"\binom{{{_tex(n)}}}{{{_tex(k)}}}"
        case [x, base] if name == "log":
            return rf"\log_{{{_tex(base)}}}\left({_tex(x)}\right)"
    if len(name.rstrip("'0123456789")) <= 1 or name in _GREEK:
        function = _tex(head, ATOM)
    else:
        function = _OPERATORS.get(name) or _word(name, "operatorname")
    inside = _commas(args)
    is_tall = re.search(r"\\(frac|sum|prod|binom|begin|left)", inside)
    return rf"{function}\left({inside}\right)" if is_tall else f"{function}({inside})"


def _set(item: Form) -> str:
    kind, text, parts = item
    match kind:
        case "name":
            return _name(text)
        case "sum":
            rest = [_tex(part, PRODUCT) for part in parts[1:]]
            signed = [f"- {part[1:]}" if part[0] == "-" else f"+ {part}" for part in rest]
            return " ".join([_tex(parts[0], SUM), *signed])
        case "minus":
            inner = _tex(parts[0], PRODUCT)
            return rf"-\left({inner}\right)" if inner[0] == "-" else f"-{inner}"
        case "product":
            return _product(parts)
        case "quotient":
            return rf"\frac{{{_tex(parts[0])}}}{{{_tex(parts[1])}}}"
        case "power":
            return f"{{{_tex(parts[0], ATOM)}}}^{{{_tex(parts[1])}}}"
        case "chain":
            links = zip(text.split(), parts[1:], strict=True)
            rest = [f"{_SIGNS[sign]} {_tex(side, SUM)}" for sign, side in links]
            return " ".join([_tex(parts[0], SUM), *rest])
        case "not":
            return rf"\lnot {_tex(parts[0], CHAIN + 1)}"
        case "and" | "or" | "implies" | "iff":
            least = NOT if kind == "or" else level(item) + 1
            return f" {_SIGNS[kind]} ".join(_tex(part, least) for part in parts)
        case "if":
            rows = []
            while item.kind == "if":
                test, value, item = item.parts
                rows.append(rf"{{{_tex(value)}}} & \text{{if }} {_tex(test)}")
            rows.append(rf"{{{_tex(item)}}} & \text{{otherwise}}")
            return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
        case "binder":
            heads = r",\ ".join(_tex(part, IFF) for part in parts[:-1])
            return rf"{_SIGNS[text]}\, {heads} \colon {_tex(parts[-1])}"
        case "function":
            head = _commas(parts[:-1])
            return rf"{head if len(parts) == 2 else f'({head})'} \mapsto {_tex(parts[-1])}"
        case "declaration":
            sort = re.sub(
                r"->|[^\s()]+", lambda at: _SORTS.get(at[0]) or _word(at[0], "mathrm"), text
            )
            return rf"{_tex(parts[0])} \in {sort}"
        case "call":
            return _call(parts[0], parts[1:])
        case "index":
            return f"{{{_tex(parts[0], ATOM)}}}_{{{_commas(parts[1:])}}}"
        case "list":
            return rf"\left[{_commas(parts)}\right]"
        case "field":
            return f"{_tex(parts[0], ATOM)}.{_word(text, 'mathrm')}"
        case "named":
            return f"{_word(text, 'mathrm')} = {_tex(parts[0])}"
    return text
