"""The trusted core. It imports the standard library and python-flint, nothing else.

Read it in this order: sorts, terms, polynomials, normal, rules, arithmetic, definedness, theory.
`work` bounds their time and memory.
The files in `prelude` state its primitives, axioms and constructions in the claim language.
"""
