"""The files that a team uploaded."""
