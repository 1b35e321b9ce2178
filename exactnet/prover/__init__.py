"""Untrusted search for certificates and counterexamples."""
