"""Locating, verifying and reading the text of one picture."""
