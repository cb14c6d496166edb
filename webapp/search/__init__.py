"""Find text again."""
