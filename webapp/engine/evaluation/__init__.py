"""Measuring accuracy, time and memory on labelled pictures."""
