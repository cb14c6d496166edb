"""Labelled samples: where they come from, their file formats, and the sealed sets that training reads."""
