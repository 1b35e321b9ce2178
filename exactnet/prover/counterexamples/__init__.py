"""The search for counterexamples. Nothing it finds counts until `witness` has checked it."""
