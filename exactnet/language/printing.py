"""Terms as text that reads back with the same meaning."""

from collections.abc import Sequence

from ..kernel.sorts import INT, Arrow
from ..kernel.terms import Term
from .entries import Claim, Expression
from .notation import Form, notation, shallow

OPEN, IFF, IMPLIES, OR, AND, NOT, CHAIN, SUM, PRODUCT, SIGN, POWER, ATOM = range(12)
_LEVELS = {
    **dict.fromkeys(("if", "binder", "function", "named"), OPEN),
    **{"iff": IFF, "implies": IMPLIES, "or": OR, "and": AND, "not": NOT, "chain": CHAIN},
    **{"sum": SUM, "product": PRODUCT, "quotient": PRODUCT, "minus": PRODUCT, "power": POWER},
}


def level(item: Form) -> int:
    """How tightly the form holds together."""
    return _LEVELS.get(item.kind, ATOM)


def show(term: Term) -> str:
    with shallow():
        return _text(notation(term))


def show_given(claim: Claim | Expression) -> str:
    """The hypotheses, after a declaration of every variable."""
    declarations = [
        f"{var.value[0]}[j] in {var.sort.result}"
        if isinstance(var.sort, Arrow) and var.sort.argument == INT and _may_index(var, claim)
        else f"{var.value[0]} in {var.sort}"
        for var in claim.variables
    ]
    with shallow():
        return ", ".join([*declarations, *[_item(notation(term)) for term in claim.hypotheses]])


def _may_index(family: Term, claim: Claim | Expression) -> bool:
    is_flat = isinstance(family.sort, Arrow) and not isinstance(family.sort.result, Arrow)
    return is_flat and all(var.value[0] != "j" for var in claim.variables)


def _item(item: Form) -> str:
    """Between commas, a bare name could be taken for a label or part of a declaration."""
    return _text(item, ATOM + 1 if item.kind == "name" else OPEN)


def _is_fraction(item: Form) -> bool:
    return item.kind == "quotient" and all(part.kind == "number" for part in item.parts)


def _commas(items: Sequence[Form]) -> str:
    return ", ".join(map(_text, items))


def _text(item: Form, least: int = OPEN) -> str:
    text = _spelled(item)
    return f"({text})" if level(item) < least else text


def _spelled(item: Form) -> str:
    kind, text, parts = item
    match kind:
        case "sum":
            rest = [
                f" - {_text(part.parts[0], PRODUCT + (part.parts[0].kind == 'minus'))}"
                if part.kind == "minus"
                else f" + {_text(part, PRODUCT)}"
                for part in parts[1:]
            ]
            return _text(parts[0], SUM) + "".join(rest)
        case "minus":
            return f"-{_text(parts[0], PRODUCT if _is_fraction(parts[0]) else POWER)}"
        case "product":
            rest = [_text(part, PRODUCT + (part.kind != "product")) for part in parts[1:]]
            return "*".join([_text(parts[0], PRODUCT), *rest])
        case "quotient":
            return f"{_text(parts[0], PRODUCT)}/{_text(parts[1], SIGN)}"
        case "power":
            return f"{_text(parts[0], ATOM)}^{_text(parts[1], ATOM)}"
        case "chain":
            links = zip(text.split(), parts[1:], strict=True)
            return _text(parts[0], SUM) + "".join(f" {sign} {_text(p, SUM)}" for sign, p in links)
        case "not":
            return f"not {_text(parts[0], NOT)}"
        case "and" | "or" | "implies" | "iff":
            return f" {kind} ".join(_text(part, level(item) + 1) for part in parts)
        case "if":
            test, yes, no = parts
            return f"if {_text(test, IFF)} then {_text(yes, IFF)} else {_text(no)}"
        case "binder":
            heads = [_text(p, IFF) if level(p) == OPEN else _item(p) for p in parts[:-1]]
            return f"{text} {', '.join(heads)}: {_text(parts[-1])}"
        case "function":
            is_bare = len(parts) == 2 and parts[0].kind == "name"
            head = _commas(parts[:-1])
            return f"{head if is_bare else f'({head})'} -> {_text(parts[-1])}"
        case "declaration":
            return f"{_text(parts[0])} in {text}"
        case "call":
            return f"{_text(parts[0], ATOM)}({_commas(parts[1:])})"
        case "index":
            return f"{_text(parts[0], ATOM)}[{_commas(parts[1:])}]"
        case "list":
            return f"[{_commas(parts)}]"
        case "field":
            return f"{_text(parts[0], ATOM)}.{text}"
        case "named":
            return f"{text}={_text(parts[0], OPEN if parts[0].kind == 'function' else SUM)}"
    return text
