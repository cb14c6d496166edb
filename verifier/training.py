"""Fit a verifier's classifier on labelled windows, with cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.svm import SVC

from verifier.classifiers import SigmoidMlp, Svm
from verifier.features import STEP
from verifier.ml import mlp_training

HIDDEN_UNITS = 400  # the paper's
MOST_VECTORS = 2500  # scoring takes time in proportion
SEARCH_WINDOWS = 6000  # cross-validation takes the first so many
MOST_EXACT = 12_000  # windows; the exact fit holds every pair's kernel value
_PENALTY = 4.0  # the SVM's C; it is fixed, so that only the width needs a search
_WIDTHS = (0.18, 0.25, 0.35, 0.5, 0.7, 1.0)  # tried as multiples of the typical distance between windows
_NEWTON_STEPS = 6  # passes over the windows; by then few of them still cross the margin
_CENTRING_STEPS = 6  # of k-means; the centres need only be spread well
_CHUNK = 4096  # windows at a time, which bounds the kernel's memory
_EPOCHS = 60  # of the MLP, on a small set
_MOST_SHOWN = 2_000_000  # windows that the MLP sees over all epochs, so that a larger set gets fewer of them
_LOOKS = 1.5  # a region's overlapping windows tell about as much as so many separate ones

Folds = Sequence[tuple[np.ndarray, np.ndarray]]


class Callback(Protocol):
    """Any of these may raise to stop the work."""

    def advance(self, share: float) -> None: ...

    def fold(self, name: str, error: float) -> None: ...

    def loss(self, value: float) -> None: ...


@dataclass(frozen=True)
class Fitted:
    """`slope` turns a region's confidence into log odds. `method` says how it was fitted, in a sentence."""

    classifier: Svm | SigmoidMlp
    slope: float
    method: str


def fit(
    windows: np.ndarray, is_text: np.ndarray, folds: Folds, classifier: str, seed: int, callback: Callback
) -> Fitted:
    """`windows` (N, D) are in random order, and `folds` index the first SEARCH_WINDOWS of them."""
    searched, truth = windows[:SEARCH_WINDOWS].astype(np.float32), is_text[:SEARCH_WINDOWS]
    model: Svm | SigmoidMlp
    if classifier == "mlp":
        scores = np.zeros(len(truth))
        for number, (inside, outside) in enumerate(folds, 1):
            callback.advance(0.1 * number / len(folds))
            scores[outside] = as_mlp(fit_mlp(searched[inside], truth[inside], seed)).scores(searched[outside])
            callback.fold(f"Fold {number}", float(np.mean((scores[outside] >= 0) != truth[outside])))
        model = as_mlp(fit_mlp(windows, is_text, seed, callback))
        method = f"An MLP of {HIDDEN_UNITS} sigmoid units, on {len(windows):,} windows."
    else:
        sigma, scores = best_width(searched, truth, folds, callback)
        model, how = _svm_of_any_size(windows, is_text, sigma, seed, callback)
        method = f"An RBF SVM of width {sigma:.3g}, on {len(windows):,} windows{how}."
    curve = LogisticRegression(fit_intercept=False).fit(scores[:, None], truth)
    return Fitted(model, max(float(curve.coef_[0, 0]), 0.1) * STEP * _LOOKS, method)


def best_width(windows: np.ndarray, is_text: np.ndarray, folds: Folds, callback: Callback) -> tuple[float, np.ndarray]:
    """Try every kernel width on every fold. Gives the best, and its score for each window that a fold left out."""
    squared = euclidean_distances(windows, squared=True)
    typical, tried = float(np.sqrt(np.median(squared))) or 1.0, {}
    for done, sigma in enumerate(typical * width for width in _WIDTHS):
        kernel, scores = np.exp(-squared / np.float32(2 * sigma**2)), np.zeros(len(windows))
        for number, (inside, outside) in enumerate(folds, 1):
            callback.advance(0.5 * (done + number / len(folds)) / len(_WIDTHS))
            machine = SVC(C=_PENALTY, kernel="precomputed").fit(kernel[inside][:, inside], is_text[inside])
            scores[outside] = machine.decision_function(kernel[outside][:, inside])
            callback.fold(f"Width {sigma:.3g}", float(np.mean((scores[outside] >= 0) != is_text[outside])))
        tried[sigma] = scores
    return max(tried.items(), key=lambda pair: np.sum((pair[1] >= 0) == is_text))


def _svm_of_any_size(
    windows: np.ndarray, is_text: np.ndarray, sigma: float, seed: int, callback: Callback
) -> tuple[Svm, str]:
    """The machine, and a clause that names any approximation."""
    if len(windows) > MOST_EXACT:
        how = f", by a Nyström approximation with {MOST_VECTORS:,} centres"
        return approximate_svm(windows, is_text, sigma, seed, callback), how
    exact = fit_svm(windows.astype(np.float32), is_text, sigma)
    model = reduce_svm(exact, windows.astype(np.float32), MOST_VECTORS, seed)
    return model, "" if model is exact else f", reduced from {len(exact.vectors):,} to {MOST_VECTORS:,} vectors"


def fit_svm(windows: np.ndarray, is_text: np.ndarray, sigma: float) -> Svm:
    machine = SVC(C=_PENALTY, kernel="precomputed").fit(_kernel(windows, windows, sigma), is_text)
    return Svm(*_single(windows[machine.support_], machine.dual_coef_[0], machine.intercept_[0], sigma))


def reduce_svm(machine: Svm, windows: np.ndarray, most: int, seed: int) -> Svm:
    """A machine of at most `most` vectors that scores `windows` nearly as `machine` does."""
    if len(machine.vectors) <= most:
        return machine
    vectors = _centres(windows, most, seed)
    kernel = _kernel(windows, vectors, float(machine.sigma))
    ridge = Ridge(alpha=1e-3).fit(kernel.astype(float), machine.scores(windows))
    return Svm(*_single(vectors, ridge.coef_, ridge.intercept_, machine.sigma))


def approximate_svm(
    windows: np.ndarray, is_text: np.ndarray, sigma: float, seed: int, callback: Callback, most: int = MOST_VECTORS
) -> Svm:
    """Newton's method on the squared hinge loss, over `most` fixed centres. Memory does not grow with the windows."""
    vectors = _centres(windows[: 12 * most].astype(np.float32), most, seed)
    signs, solution = np.where(is_text, 1, -1).astype(np.float32), np.zeros(most + 1)
    normal = np.pad(_kernel(vectors, vectors, sigma).astype(float), (0, 1)) / _PENALTY + 1e-4 * np.eye(most + 1)
    pull, counted = np.zeros(most + 1), np.zeros(len(windows), bool)
    for step in range(_NEWTON_STEPS):
        loss = 0.0
        for part in _chunks(len(windows)):
            callback.advance(0.5 + 0.5 * (step + part.start / len(windows)) / _NEWTON_STEPS)
            kernel = np.pad(
                _kernel(windows[part].astype(np.float32), vectors, sigma), ((0, 0), (0, 1)), constant_values=1
            )
            slack = np.maximum(1 - signs[part] * (kernel @ solution.astype(np.float32)), 0)
            # Only the windows that entered or left the margin change the equations.
            for sign, changed in ((1, (slack > 0) & ~counted[part]), (-1, (slack == 0) & counted[part])):
                rows = kernel[changed].astype(float)
                normal += sign * (rows.T @ rows)
                pull += sign * (signs[part][changed] @ rows)
            counted[part], loss = slack > 0, loss + float(slack @ slack)
        callback.loss(loss / len(windows))
        solution = np.linalg.solve(normal, pull)
    return Svm(*_single(vectors, solution[:-1], solution[-1], sigma))


def fit_mlp(
    windows: np.ndarray, is_text: np.ndarray, seed: int, callback: Callback | None = None
) -> mlp_training.Fitted:
    def report(share: float, loss: float) -> None:
        if callback:
            callback.loss(loss)
            callback.advance(0.1 + 0.9 * share)

    chosen = mlp_training.Hyperparameters(
        layers=(HIDDEN_UNITS,),
        epochs=max(min(_EPOCHS, _MOST_SHOWN // len(windows)), 3),
        seed=seed,
        unit=float(windows[:SEARCH_WINDOWS].astype(np.float32).std(axis=0).mean()) or 1.0,
        batch=int(np.clip(len(windows) // 10, 1, 200)),
        rate=0.01,
        decay=0.001,
        activation="logistic",
    )
    return mlp_training.fit(windows, is_text, 2, chosen, report)


def as_mlp(fitted: mlp_training.Fitted) -> SigmoidMlp:
    hidden, output = fitted.layers()
    return SigmoidMlp(*_single(hidden[:-1] / fitted.unit, hidden[-1], output[:-1, 0], output[-1, 0]))


def _centres(windows: np.ndarray, count: int, seed: int) -> np.ndarray:
    """A few steps of k-means. With thousands of centres, scikit-learn's takes several times as long."""
    centres: np.ndarray = windows[np.random.default_rng(seed).permutation(len(windows))[:count]]
    for _ in range(_CENTRING_STEPS):
        halves, sums = np.square(centres).sum(axis=1) / 2, np.zeros_like(centres)
        nearest = np.concatenate(
            [(windows[part] @ centres.T - halves).argmax(axis=1) for part in _chunks(len(windows))]
        )
        np.add.at(sums, nearest, windows)
        sizes = np.bincount(nearest, minlength=count)[:, None]
        np.divide(sums, sizes, out=centres, where=sizes > 0)
    return centres


def _kernel(windows: np.ndarray, vectors: np.ndarray, sigma: float) -> np.ndarray:
    kernel: np.ndarray = rbf_kernel(windows, vectors, gamma=1 / (2 * sigma**2))
    return kernel


def _chunks(count: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK) for start in range(0, count, _CHUNK))


def _single(*values: np.ndarray | float) -> list[np.ndarray]:
    return [np.asarray(value, np.float32) for value in values]
