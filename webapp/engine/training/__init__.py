"""Train a team's models on a sealed set, and measure them on the part that was held out."""
