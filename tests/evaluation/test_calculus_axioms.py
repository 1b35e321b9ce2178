"""The axioms of calculus.proof: sympy finds a witness, and the axiom's own text judges it."""

import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactnet.evaluation.interpreter import evaluate
from exactnet.kernel.terms import instantiate, replace
from exactnet.language import builtin_fact, parse_term

SMALL = st.integers(-5, 5)


def term(text, sort):
    return parse_term(str(text), sort=sort).term


def conclusion_at(axiom, values, witnesses):
    """The conclusion with these texts for its variables, and for those of its `exists`."""
    claim = builtin_fact(axiom).claim
    chosen = {var: term(text, var.sort) for var, text in zip(claim.variables, values, strict=True)}
    formula = replace(claim.conclusion, chosen)
    for text in witnesses:
        assert formula.op == "exists"
        formula = instantiate(formula.args[0], [term(text, formula.value[1])])
    return formula


@settings(max_examples=15)
@given(st.tuples(SMALL.filter(bool), SMALL, SMALL), SMALL, st.integers(1, 4))
def test_mean_value_on_cubics(coefficients, a, length):
    x, b = sympy.Symbol("x"), a + length
    g = sympy.Poly([*coefficients, 1], x).as_expr()
    roots = sympy.roots(g.diff(x) * length - g.subs(x, b) + g.subs(x, a), x)
    z = next(root for root in roots if a < root < b)
    values = [f"x -> {g}", f"x -> {g.diff(x)}", a, b]
    assert evaluate(conclusion_at("mean_value", values, [z]))
    assert not evaluate(conclusion_at("mean_value", values, [z + sympy.Rational(1, 1000)]))


@settings(max_examples=10)
@given(st.dictionaries(st.tuples(SMALL, SMALL), SMALL, min_size=1, max_size=4))
def test_ridge_polynomials_on_finite_sets(table):
    """A finite set is compact, and every function on it is continuous."""
    t, n = sympy.Symbol("t"), len(table) - 1
    # The direction (1, 11) tells all points apart.
    ridge = sympy.interpolate([(u + 11 * v, y) for (u, v), y in table.items()], t)
    tests = {f"(x[1] == {u} and x[2] == {v})": y for (u, v), y in table.items()}
    f = "".join(f"if {test} then {y} else " for test, y in tests.items()) + "0"
    values = [f"x -> {f}", f"x -> dim(x) == 2 and ({' or '.join(tests)})", 2, "1/100"]

    def holds(polynomial):
        c = [polynomial.coeff(t, i) for i in range(n + 1)]
        witnesses = [n, f"i -> {c}[i + 1]", "i -> [1, 11]", "i -> max(i, 1)"]
        formula = conclusion_at("ridge_polynomials_dense", values, witnesses)
        places = {"Int": range(-1, n + 2), "Vec": [list(point) for point in table]}
        return all(evaluate(part) for part in instances(formula, places))

    assert holds(ridge)
    assert not holds(ridge + 1)


def instances(formula, places):
    """The conjuncts, each `forall` taken at the given places of its sort."""
    if formula.op == "and":
        return [part for arg in formula.args for part in instances(arg, places)]
    if formula.op == "forall":
        sort = formula.value[1]
        return [instantiate(formula.args[0], [term(at, sort)]) for at in places[str(sort)]]
    return [formula]
