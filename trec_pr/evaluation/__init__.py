"""Scoring runs: which topics count, how they are averaged, and many runs at once."""
