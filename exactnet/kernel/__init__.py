"""The trusted core. It imports the standard library and python-flint, nothing else.

Read it in this order: sorts, terms, polynomials, normal, rules, arithmetic, definedness, theory.
`axioms.proof` and `definitions.proof` state its primitives and constructions in the claim language.
"""
