"""The MLP and the RBF machine that the verifier and the readers share."""
