"""Proof files and sessions.

`selection` finds entries, `attempts` searches, `running` has the kernel replay, and `pages` makes
tables of the `results`. `questions` answers single claims, and `session` is the REPL's state.
"""
