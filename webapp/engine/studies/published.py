"""The papers' own figures, by feature and classifier."""

# Chen and Odobez: the error on windows.
WINDOW_ERRORS = {
    ("distance-map", "svm"): 0.0256,
    ("derivatives", "svm"): 0.0399,
    ("constant-variance", "svm"): 0.0107,
    ("dct", "svm"): 0.0292,
    ("distance-map", "mlp"): 0.0770,
    ("derivatives", "mlp"): 0.0600,
    ("constant-variance", "mlp"): 0.0761,
    ("dct", "mlp"): 0.0577,
}

# Dervisevic: the accuracy on capitals, by the number of fonts. Its tree is C4.5, and its SVM is linear.
_CLASSIFIERS = ("tree", "bayes", "complement-bayes", "linear-svm")
_ACCURACIES = {
    (47, "pixels"): (0.6718, 0.7119, 0.7105, 0.8355),
    (47, "tensor"): (0.6277, 0.6808, 0.4042, 0.8404),
    (47, "hessian"): (0.4656, 0.59, 0.41, 0.7021),
    (238, "pixels"): (0.7847, 0.7455, None, 0.8896),
}
ACCURACIES = {
    (*key, name): value for key, row in _ACCURACIES.items() for name, value in zip(_CLASSIFIERS, row, strict=True)
}
