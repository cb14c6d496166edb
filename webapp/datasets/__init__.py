"""A team's labelled samples, and the sealed versions that models are trained on."""
