"""What the models found in each asset."""
