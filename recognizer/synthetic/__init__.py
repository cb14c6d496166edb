"""Synthetic text, lines and scenes, which the shipped models are trained on."""
