"""Boxes, and how lines are matched by their place and time."""
