"""The three papers' experiments, on any sealed set."""
