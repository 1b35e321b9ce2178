"""The canonical forms of log and exp.

A logarithm is split over the factors of its argument. An exponential is split over the monomials
of its exponent, and all that share a monomial m become powers of one atom exp(m/d).
"""

from math import exp, lcm

from flint import fmpq

from ...kernel.polynomials import UNIT, Monomial, Polynomial
from ...kernel.terms import Term
from .algebra import (
    arguments,
    atoms,
    call,
    constant,
    is_number,
    minus,
    offset,
    plus,
    power,
    scaled,
    single,
    times,
)
from .algebraic import prime_powers, root_of
from .constants import positive_constant, rounded_down
from .context import Context
from .facts import (
    Fact,
    Summand,
    applied,
    by_law,
    cancelled,
    compare_squares,
    deferred,
    derived,
    multiplied,
    number_fact,
    total,
    weakened,
)

MAX_ROOT, MAX_SPLIT_POWER = 60, 100  # past these, exp(c*m) is not written as a power of another


def exp_positive(t: Polynomial) -> Fact:
    return by_law(call("exp", t), ">", "exp_positive", [t])


def log_exp(t: Polynomial) -> Fact:
    return by_law(minus(call("log", call("exp", t)), t), "==", "log_exp", [t])


def exp_log(x: Fact) -> Fact:
    return by_law(minus(call("exp", call("log", x.p)), x.p), "==", "exp_log", [x.p], x)


def power_exp(x: Fact, e: Polynomial) -> Fact:
    p = minus(call("pow", x.p, e), call("exp", times(e, call("log", x.p))))
    return by_law(p, "==", "power_exp", [x.p, e], x)


def log_mul(x: Fact, y: Fact) -> Fact:
    p = minus(call("log", times(x.p, y.p)), plus(call("log", x.p), call("log", y.p)))
    return by_law(p, "==", "log_mul", [x.p, y.p], x, y)


def log_tangent(x: Fact, y: Fact) -> Fact:
    """x - y - y*(log(x) - log(y)) >= 0"""
    p = minus(minus(x.p, y.p), times(y.p, minus(call("log", x.p), call("log", y.p))))
    return by_law(p, ">=", "log_tangent", [x.p, y.p], x, y)


def exp_tangent(x: Polynomial, y: Polynomial, unequal: Fact | None = None) -> Fact:
    p = minus(call("exp", x), times(call("exp", y), offset(minus(x, y), 1)))
    if unequal is None:
        return by_law(p, ">=", "exp_tangent", [x, y])
    return by_law(p, ">", "exp_tangent_strict", [x, y], unequal)


def log_monotone(gap: Fact, small: Fact) -> Fact:
    """From a - b and b > 0, the same about log(a) - log(b)."""
    large = total((1, [gap]), (1, [small]))
    p = minus(call("log", large.p), call("log", small.p))
    relation = ">" if gap.strict else ">="

    def build() -> Fact:
        because: list[Summand] = [(1, [log_tangent(small, large)]), (1, [gap])]
        return cancelled(p, large, derived(times(p, large.p), relation, because))

    return deferred(p, relation, build)


def exp_monotone(gap: Fact, small: Polynomial) -> Fact:
    """From a - b, the same about exp(a) - exp(b)."""
    large = plus(gap.p, small)
    p = minus(call("exp", large), call("exp", small))
    relation = ">" if gap.strict else ">="
    return deferred(
        p,
        relation,
        lambda: total((1, [exp_tangent(large, small)]), (1, [gap, exp_positive(small)])),
    )


# Logarithms


def examine_log(context: Context, atom: Term) -> None:
    [t] = arguments(atom)
    positive = context.show(t, strict=True)
    if positive is None:
        return
    rule = _split_log(context, positive)
    if rule is not None:
        context.rewrite(atom, rule)
    if not atom.free or (rule is not None and len(t) == 1 and context.least(offset(t, -1)) is None):
        return
    found = context.best_sign(offset(t, -1))
    if found is not None:
        context.add(log_monotone(found[1], number_fact(1) if found[0] > 0 else positive))
    for side in (1, -1) if rule is None else ():
        edge = context.least(scaled(side, t))
        if edge is not None and side * edge.value > 0:
            value = rounded_down(edge.value, 16)
            gap = derived(offset(scaled(side, t), -value), edge.fact.relation, [(1, [edge.fact])])
            context.add(log_monotone(gap, number_fact(value) if side > 0 else positive))


def _split_log(context: Context, x: Fact) -> Fact | None:
    t, one = x.p, number_fact(1)
    if t == UNIT:
        return log_mul(one, one)
    names = atoms(t)
    if len(names) == 1 and len(t) == 1 and abs(t.get((names[0],), 0)) == 1:
        return _log_of_atom(context, x, names[0])
    unit, factors, equations = context.factored(t)
    powers: list[tuple[Fact, int]] = []
    for factor, count in factors:
        found = context.sign(factor, strict=True)
        if found is None:
            return None
        unit *= found[0] ** count
        powers.append((found[1], count))
    if unit <= 0 or any(count > MAX_SPLIT_POWER for _, count in powers):
        return None
    powers += [(number_fact(prime), count) for prime, count in prime_powers(unit)]
    if len(powers) == 1 and powers[0][1] == 1 and powers[0][0].p == t:
        return None
    p = call("log", t)
    for factor_fact, count in powers:
        p = plus(p, call("log", factor_fact.p), -count)
    return deferred(p, "==", lambda: _log_of_product(t, powers, equations))


def _log_of_product(t: Polynomial, powers: list[tuple[Fact, int]], lost: list[Summand]) -> Fact:
    steps: list[Fact] = []
    product: Fact | None = None
    for base, count in powers:
        factor = base
        if count != 1:
            rule, exponent = power_exp(base, constant(count)), scaled(count, call("log", base.p))
            factor = total((1, [exp_positive(exponent)]), (1, [rule]))
            steps += [applied("log", factor.p, call("exp", exponent), [(1, [rule])])]
            steps += [log_exp(exponent)]
        if product is not None:
            steps.append(log_mul(product, factor))
        product = factor if product is None else multiplied(product, factor)
    if product is None:
        steps.append(total((-1, [log_mul(number_fact(1), number_fact(1))])))
    if lost:
        steps.append(applied("log", t, UNIT if product is None else product.p, lost))
    return total(*[(1, [step]) for step in steps])


def _log_of_atom(context: Context, x: Fact, atom: Term) -> Fact | None:
    if atom.op == "exp":
        return log_exp(arguments(atom)[0])
    if atom.op == "sqrt" and atom in context.relations:
        [t], (_, relation) = arguments(atom), context.relations[atom]
        square = applied("log", times(x.p, x.p), t, [(1, [relation])])
        return total((1, [square]), (-1, [log_mul(x, x)]))
    if atom in context.inverses and (y := context.show(call("inv", x.p), strict=True)):
        one = applied("log", times(x.p, y.p), UNIT, [(1, [context.inverses[atom]])])
        return total((1, [one]), (-1, [log_mul(x, y)]))
    return None


# Exponentials


def examine_exp(context: Context, atom: Term) -> None:
    [t] = arguments(atom)
    rule = _split_exp(context, atom)
    if rule is not None:
        context.rewrite(atom, rule)
    else:
        context.add(exp_positive(t))
    if atom.free and (rule is None or len(t) > 1):
        _bound_exp(context, atom, numerically=rule is None)


def _bound_exp(context: Context, atom: Term, numerically: bool) -> None:
    [t] = arguments(atom)
    found = context.best_sign(t)
    if found is not None:
        context.add(exp_monotone(found[1], {} if found[0] > 0 else t))
    if not numerically:
        return
    [(monomial, c)] = t.items()
    for log in dict.fromkeys([x for x in monomial if x.op == "log" and context.atom_sign(x)]):
        # b^e against b^k, for an integer k that bounds e.
        e = {tuple([x for x in monomial if x is not log]): c}
        side = context.atom_sign(log)
        for end in (1, -1) if times(e, single(log)) == t and not is_number(e) else ():
            edge, sign = context.least(scaled(end, e)), context.show(scaled(side, single(log)))
            if edge and sign and 0 < abs(k := edge.value.floor()) <= (4 if log.free else 1_000):
                gap = derived(
                    offset(scaled(end, e), -fmpq(k)), edge.fact.relation, [(1, [edge.fact])]
                )
                other = scaled(end * fmpq(k), single(log))
                context.add(exp_monotone(multiplied(gap, sign), other if end * side > 0 else t))
    for side in (1, -1):
        edge = context.least(scaled(side, t))
        if edge is not None and 0 < abs(edge.value) < 700:
            _bound_numerically(context, atom, side, edge.value, edge.fact)


def _bound_numerically(context: Context, atom: Term, side: int, low: fmpq, fact: Fact) -> None:
    [t], end = arguments(atom), constant(side * low)
    estimate = side * fmpq(*exp(float(side * low)).as_integer_ratio())
    value = rounded_down(estimate - abs(estimate) / 2**20, 20)
    enclosed = positive_constant(offset(scaled(side, call("exp", end)), -value))
    if enclosed is not None:
        step = exp_monotone(fact, end if side > 0 else t)
        context.state((atom,), side, value, [(1, [step]), (1, [enclosed])])


def _split_exp(context: Context, atom: Term) -> Fact | None:
    [t] = arguments(atom)
    if not t:
        law = by_law(minus(single(atom), power(single(atom), 2)), "==", "exp_add", [t, t])
        return cancelled(minus(UNIT, single(atom)), exp_positive(t), law)
    if len(t) > 1:
        return _exp_of_sum([{monomial: c} for monomial, c in t.items()])
    [(monomial, c)] = t.items()
    base = None
    if len(monomial) == 1 and monomial[0].op == "log":
        base = context.show(arguments(monomial[0])[0], strict=True)
    if base is not None and abs(c) >= 1:
        whole = fmpq(c.floor() if c > 0 else c.ceil())
        if whole != c:
            return _exp_of_sum([{monomial: whole}, {monomial: c - whole}])
        if c == 1:
            return exp_log(base)
        expanded = all(x.op != "pow" for x in atoms(call("pow", base.p, constant(c))))
        return power_exp(base, constant(c)) if expanded else None
    denominator = common_denominator(context, "exp", monomial, int(c.q), MAX_ROOT)
    if denominator is None or abs(c * denominator) > MAX_SPLIT_POWER:
        return None
    if base is not None and atoms(root := call("sqrt", base.p))[0] in context.examined:
        denominator = common_denominator(context, "exp", monomial, 2, MAX_ROOT) or denominator
    if c * denominator != 1:
        return _exp_of_multiple({monomial: fmpq(1, denominator)}, int(c * denominator))
    if base is not None:
        whole_power = _exp_of_multiple(t, denominator)
        identity = total((1, [exp_log(base)]), (-1, [whole_power]))
        if denominator % 2 == 0:
            sign, square = root_of(base)
            half = weakened(multiplied(*[exp_positive(t)] * (denominator // 2)))
            rule = compare_squares(sign, half, "==", [(1, [square]), (-1, [identity])])
            if denominator == 2:
                return rule
            context.rewrite(atoms(root)[0], rule)
        context.relate(atom, (atom,) * denominator, identity)
    return None


def common_denominator(
    context: Context, op: str, monomial: Monomial, denominator: int, limit: int
) -> int | None:
    """The d of the one atom op(m/d) that stands for all multiples of m, made finer if need be."""
    old = context.denominators.get((op, monomial), 1)
    new = lcm(old, denominator)
    if new > limit:
        return None
    context.denominators[op, monomial] = new
    if new != old:
        for name in ("sin", "cos") if op == "sin" else (op,):
            context.reconsider(atoms(call(name, {monomial: fmpq(1, old)}))[0])
    return new


def _exp_of_sum(parts: list[Polynomial]) -> Fact:
    because: list[Summand] = []
    t, cofactor = parts[-1], [call("exp", part) for part in parts]
    for position in reversed(range(len(parts) - 1)):
        part = parts[position]
        p = minus(call("exp", plus(part, t)), times(cofactor[position], call("exp", t)))
        because.append((times(*cofactor[:position]), [by_law(p, "==", "exp_add", [part, t])]))
        t = plus(part, t)
    return derived(minus(call("exp", t), times(*cofactor)), "==", because)


def _exp_of_multiple(t: Polynomial, count: int) -> Fact:
    """exp(count*t) - exp(t)^count == 0"""
    root = exp_positive(t)

    def build() -> Fact:
        inner = scaled(count, call("log", root.p))
        same = applied("exp", inner, scaled(count, t), [(count, [log_exp(t)])])
        return total((-1, [power_exp(root, constant(count))]), (-1, [same]))

    p = minus(call("exp", scaled(count, t)), call("pow", root.p, constant(count)))
    return deferred(p, "==", build)


def join_roots(context: Context, root: Term) -> None:
    """Let a new sqrt(b) be written by the finer root of b that is in use, if there is one."""
    monomial = tuple(atoms(call("log", *arguments(root))))
    if context.denominators.get(("exp", monomial), 1) > 2:
        denominator = common_denominator(context, "exp", monomial, 2, MAX_ROOT)
        if denominator is not None:
            context.reduce(call("exp", {monomial: fmpq(1, denominator)}))
