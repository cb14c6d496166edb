"""Fit each of the classifier paper's classifiers with scikit-learn, and keep it as arrays."""

from collections.abc import Callable

import numpy as np
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel
from sklearn.naive_bayes import BernoulliNB, ComplementNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from recognizer.glyphs.classifiers import Classifier, LetterSvms, PairwiseSvm, Tree
from verifier.ml import mlp_training
from verifier.ml.mlp import Mlp

RBF_PENALTY = 10.0  # the RBF SVM's C; glyphs are nearly separable, so a mistake costs much
LINEAR_PENALTY = 1.0  # Weka's default C, which the paper used
LETTER_PENALTY = 100.0  # so high that the rotation paper's machines fit their few samples exactly
_FEW_FEATURES = 10  # the rotation paper's sets have at most so many, and get a kernel width of their own
_PRUNING = 3.0  # a split must gain this many bits over all the glyphs
_MLP_LAYERS = (300,)  # hidden units; one layer is enough for a lone glyph
_MLP_SHOWN = 150_000  # glyphs that the MLP sees over all epochs, which keeps its time steady


def fit(
    name: str,
    features: np.ndarray,
    classes: np.ndarray,
    seed: int,
    on_epoch: Callable[[float, float], None] = lambda share, loss: None,
) -> Classifier:
    """`classes` (N,) must hold every number from 0 to its greatest."""
    if name in ("svm", "linear-svm"):
        return _svm(features, classes, gamma(features) if name == "svm" else 0)
    if name in ("lone-svms", "rival-svms"):
        return letter_svms(features, classes, has_rivals=name == "rival-svms")
    if name == "mlp":
        hyperparameters = mlp_hyperparameters(len(features), seed)
        return mlp_training.fit(features, classes, classes.max() + 1, hyperparameters, on_epoch).saved()
    if name == "tree":
        tree = new_tree(len(features), seed).fit(features, classes).tree_
        weights = tree.value[:, 0] * tree.n_node_samples[:, None] + 1 / tree.value.shape[2]
        shares = np.log(weights / weights.sum(axis=1, keepdims=True))
        return Tree(tree.feature, tree.threshold, np.c_[tree.children_left, tree.children_right], shares)
    if name == "complement-bayes":
        weights = ComplementNB().fit(features, classes).feature_log_prob_
        return Mlp((np.vstack([weights.T, np.zeros(len(weights))]).astype(np.float32),))
    bayes = BernoulliNB(binarize=None).fit(features, classes)
    absent = np.log1p(-np.exp(bayes.feature_log_prob_))
    layer = np.vstack([(bayes.feature_log_prob_ - absent).T, absent.sum(axis=1) + bayes.class_log_prior_])
    return Mlp((layer.astype(np.float32),))


def letter_svms(features: np.ndarray, classes: np.ndarray, *, has_rivals: bool) -> LetterSvms:
    """The last class is that of non-letters. Each letter is set against those, and perhaps against the other letters.

    The paper names no width. Its few features get that of one standard deviation, and many get their typical distance.
    """
    size = features.shape[1]
    scale = (features.std(axis=0, dtype=float) + 1e-3) * np.sqrt(2 * (size if size > _FEW_FEATURES else 1))
    points, count = features / scale, classes.max()
    kernel, weights, biases = rbf_kernel(points, gamma=1), np.zeros((len(classes), count)), np.zeros(count)
    for letter in range(count):
        used = np.flatnonzero((classes == letter) | (classes == count) | has_rivals)
        machine = SVC(C=LETTER_PENALTY, kernel="precomputed")
        machine.fit(kernel if has_rivals else kernel[np.ix_(used, used)], classes[used] == letter)
        weights[used[machine.support_], letter], biases[letter] = machine.dual_coef_[0], machine.intercept_[0]
    kept = weights.any(axis=1)
    return LetterSvms(scale, points[kept], weights[kept], biases)


def gamma(features: np.ndarray) -> float:
    """The kernel falls to 1/e at the typical distance between two glyphs."""
    return 1 / (2 * float(features.var(axis=0).sum()) or 1)


def mlp_hyperparameters(count: int, seed: int) -> mlp_training.Hyperparameters:
    return mlp_training.Hyperparameters(
        _MLP_LAYERS, int(np.clip(_MLP_SHOWN // count, 8, 60)), seed, batch=128, rate=0.002, decay=0.01
    )


def new_tree(count: int, seed: int) -> DecisionTreeClassifier:
    """scikit-learn has no C4.5. A pruned entropy tree stands in for it."""
    return DecisionTreeClassifier(
        criterion="entropy", min_samples_leaf=2, ccp_alpha=_PRUNING / count, random_state=seed
    )


def _svm(features: np.ndarray, classes: np.ndarray, gamma: float) -> PairwiseSvm:
    kernel = rbf_kernel(features, gamma=gamma) if gamma else linear_kernel(features)
    machine = SVC(C=RBF_PENALTY if gamma else LINEAR_PENALTY, kernel="precomputed").fit(kernel, classes)
    sign = -1 if len(machine.classes_) == 2 else 1  # scikit-learn turns a lone machine about
    arrays = features[machine.support_], machine.n_support_, sign * machine.dual_coef_, sign * machine.intercept_, gamma
    return PairwiseSvm(*(np.asarray(array, np.float32) for array in arrays))
