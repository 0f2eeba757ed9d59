"""Curves, cut-offs, comparison, verification and run checks. They return data."""
