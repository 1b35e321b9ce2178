"""The entries `define`, `primitive` and `structure`."""

from collections.abc import Sequence

from ..kernel.sorts import BOOL, INT, Sort, Structure, arrow
from ..kernel.terms import ONE, Constant, Term, make, node
from .context import Declared
from .expressions import Elaborator
from .families import close, evident, written_name
from .scope import SIGNATURES, Definition, Parameter, Signature
from .syntax import Syntax, head_of, name_of, parts, walk


def read_structure(reader: Elaborator, tree: Syntax) -> Structure:
    name, fields, *rest = tree.children
    if fields is None or any(part is not None for part in rest):
        raise reader.error(name, "a structure lists its fields: `structure Pair(a, b in Real)`")
    declared = map(reader.required, reader.parameters(fields))
    return Structure(str(name), tuple((str(field.name), field.sort) for field in declared))


def read_definition(reader: Elaborator, tree: Syntax, primitive: bool) -> Definition:
    name, header, result, requires, decreasing, body = tree.children
    if (body is None) != primitive:
        cause = "a primitive has no body" if primitive else f"{name} needs a body after '='"
        raise reader.error(name, cause)
    if result is None and (primitive or decreasing is not None):
        raise reader.error(name, f"{name} needs the sort of its result, as in `{name}(...) in Net`")
    declared = reader.parameters(header)
    defaults = [
        None if item.default is None else reader.term(item.default, item.sort) for item in declared
    ]
    variables, size, parameters = _introduce(reader, declared, defaults)
    for item in parts(requires):
        reader.known += (reader.term(item, BOOL),)
    conditions = reader.known
    signature = Signature(
        parameters, size is not None and evident(node("sub", size, ONE), conditions)
    )
    sorts = tuple(var.sort for var in variables)
    sort: Sort | None = None if result is None else reader.sort(result)

    def closed(term: Term) -> Term:
        return close("lambda", variables, term)

    measure = None if decreasing is None else closed(reader.term(decreasing, INT))
    itself = []
    if measure is not None and sort is not None:
        if name in reader.names:
            raise reader.error(name, f"{name} is also the name of one of its parameters")
        itself = [reader.introduce(name, arrow(*sorts, sort))]
        reader.names[str(name)] = Definition(itself[0], signature)
    elif body is not None and name not in reader.names and name in map(head_of, walk(body)):
        example = f"`define {name}(n in Int) in Net decreasing n = ...`"
        raise reader.error(name, f"{name} calls itself, so it needs `decreasing`, as in {example}")
    value = None if body is None else reader.read(body) if sort is None else reader.term(body, sort)
    constant = Constant(
        str(name),
        sorts,
        sort or (BOOL if value is None else value.sort),
        None if value is None else close("lambda", itself, closed(value)),
        measure,
        closed(make("and", conditions)) if conditions else None,
        _families(declared, variables),
    )
    for part in (constant.body, constant.measure, constant.requires, *defaults):
        if part is not None and part.free:
            stray = min(free for free, _ in part.free)
            raise reader.error(name, f"{name} depends on {stray}; make {stray} a parameter")
    term = make("const", (), constant)
    SIGNATURES[term] = signature
    return Definition(term, signature)


def _sizes(item: Declared) -> list[str]:
    return [name_of(index.children[1]) or "" for index in item.indices if index.data == "span"]


def _introduce(
    reader: Elaborator, declared: Sequence[Declared], defaults: Sequence[Term | None]
) -> tuple[list[Term], Term | None, tuple[Parameter, ...]]:
    """The kernel's parameters, the count of the variadic one, and the parameters as written."""
    sorts = {str(item.name): item.sort for item in declared}
    variables, size, parameters = [], None, []
    for item, default in zip(declared, defaults, strict=True):
        sizes = _sizes(item)
        starts = [index.children[0].children for index in item.indices if index.data == "span"]
        well_formed = len(sizes) == len(item.indices) and all(start == ["1"] for start in starts)
        if sizes and not (well_formed and all(n and sorts.get(n, INT) == INT for n in sizes)):
            cause = f"a family runs from 1 to an integer's name, as in {item.name}[1..n]"
            raise reader.error(item.name, cause)
        variadic = any(name not in sorts for name in sizes)
        if variadic:
            if size is not None or len(sizes) > 1 or default is not None:
                cause = "only one parameter can be a list, with one index and no default"
                raise reader.error(item.name, f"{cause}; declare `{sizes[-1]} in Int`")
            size = reader.introduce(sizes[0], INT)
            variables.append(size)
        variables.append(reader.introduce(item.name, item.sort))
        sort = item.item if variadic else item.sort
        parameters.append(Parameter(str(item.name), sort, default, variadic))
    return variables, size, tuple(parameters)


def _families(
    declared: Sequence[Declared], variables: Sequence[Term]
) -> tuple[tuple[int, ...], ...]:
    position = {written_name(var): at for at, var in enumerate(variables)}
    return tuple(
        tuple(position[name] for name in (item.name, *_sizes(item)))
        for item in declared
        if _sizes(item)
    )
