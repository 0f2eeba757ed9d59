"""Files, dicts and frames to columns. All knowledge of input formats is here."""
