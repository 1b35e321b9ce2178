"""Exact evaluation of terms and layers."""
