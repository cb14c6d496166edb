"""Fit and calibrate a verifier on labelled strips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.model_selection import GroupKFold, GroupShuffleSplit, cross_val_score
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from verifier import features
from verifier.classifiers import Mlp, Svm
from verifier.confidence import TextureVerifier

HIDDEN_UNITS = 400
FOLDS = 4
MOST_VECTORS = 2500  # scoring takes time in proportion
_PENALTY = 4.0
_WIDTHS = (0.18, 0.25, 0.35, 0.5, 0.7, 1.0)  # tried as multiples of the typical distance between windows
_SEARCH_WINDOWS = 6000  # the search holds every pair's kernel value


@dataclass(frozen=True)
class Trained:
    """A verifier, and its errors on the sources that were held out of its training."""

    verifier: TextureVerifier
    window_error: float
    region_error: float


def train(
    strips: Sequence[np.ndarray],
    is_text: np.ndarray,
    sources: np.ndarray,
    *,
    feature: str,
    classifier: str,
    seed: int,
) -> Trained:
    """Fit on one window of each strip. A fifth of the sources is held out to calibrate and measure."""
    random = np.random.default_rng(seed)
    windows = np.stack([random.choice(features.windows(strip, feature)) for strip in strips])
    fitted, held = next(GroupShuffleSplit(1, test_size=0.2, random_state=seed).split(windows, groups=sources))
    fitted = random.permutation(fitted)
    model: Svm | Mlp
    if classifier == "svm":
        search = fitted[:_SEARCH_WINDOWS]
        sigma = best_width(windows[search], is_text[search], sources[search])
        model = reduce_svm(fit_svm(windows[fitted], is_text[fitted], sigma), windows[fitted], MOST_VECTORS, seed)
    else:
        model = fit_mlp(windows[fitted], is_text[fitted], seed)
    verifier = TextureVerifier(feature, model)
    confidences = verifier.confidences([strips[index] for index in held])
    curve = LogisticRegression(C=100, class_weight="balanced").fit(confidences[:, None], is_text[held])
    return Trained(
        replace(verifier, slope=float(curve.coef_[0, 0]), offset=float(curve.intercept_[0])),
        window_error=float(np.mean((model.scores(windows[held]) >= 0) != is_text[held])),
        region_error=float(np.mean((confidences >= 0) != is_text[held])),
    )


def best_width(windows: np.ndarray, is_text: np.ndarray, sources: np.ndarray) -> float:
    """Try every kernel width on every fold, with folds that share no source."""
    squared = euclidean_distances(windows, squared=True)
    typical = float(np.sqrt(np.median(squared)))

    def accuracy(sigma: float) -> float:
        machine, kernel = SVC(C=_PENALTY, kernel="precomputed"), np.exp(-squared / (2 * sigma**2))
        return float(cross_val_score(machine, kernel, is_text, groups=sources, cv=GroupKFold(FOLDS)).mean())

    return max((typical * width for width in _WIDTHS), key=accuracy)


def fit_svm(windows: np.ndarray, is_text: np.ndarray, sigma: float) -> Svm:
    machine = SVC(C=_PENALTY, gamma=1 / (2 * sigma**2), cache_size=1500).fit(windows, is_text)
    return Svm(*_single(machine.support_vectors_, machine.dual_coef_[0], machine.intercept_[0], sigma))


def reduce_svm(machine: Svm, windows: np.ndarray, most: int, seed: int) -> Svm:
    """A machine of at most `most` vectors that scores `windows` nearly as `machine` does."""
    if len(machine.vectors) <= most:
        return machine
    vectors = KMeans(most, init="random", max_iter=10, random_state=seed).fit(windows).cluster_centers_
    kernel = rbf_kernel(windows, vectors, gamma=1 / (2 * float(machine.sigma) ** 2))
    fit = Ridge(alpha=1e-3).fit(kernel.astype(float), machine.scores(windows))
    return Svm(*_single(vectors, fit.coef_, fit.intercept_, machine.sigma))


def fit_mlp(windows: np.ndarray, is_text: np.ndarray, seed: int) -> Mlp:
    network = MLPClassifier(
        (HIDDEN_UNITS,),
        activation="logistic",
        learning_rate_init=0.005,
        early_stopping=True,
        n_iter_no_change=50,
        max_iter=500,
        random_state=seed,
    ).fit(windows, is_text)
    (hidden, weights), (hidden_bias, bias) = network.coefs_, network.intercepts_
    return Mlp(*_single(hidden, hidden_bias, weights[:, 0], bias[0]))


def _single(*values: np.ndarray | float) -> list[np.ndarray]:
    return [np.asarray(value, np.float32) for value in values]
