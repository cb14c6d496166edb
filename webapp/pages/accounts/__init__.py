"""Logging in, teams, tokens, and a team's dashboard and audit log."""
