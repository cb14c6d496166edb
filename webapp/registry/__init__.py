"""The model versions that runs name."""
