"""Deciding where to look in a frame, and reading there."""
