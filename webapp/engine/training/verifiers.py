"""Train a verifier on regions."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression

from verifier import training
from verifier.candidates import strips
from verifier.confidence import Regions, TextureVerifier, region_probability
from webapp.engine.datasets.sample import NOT_TEXT, TEXT, Sample
from webapp.engine.datasets.sealed import Sealed
from webapp.engine.training import evaluation, folds, replay
from webapp.engine.training.context import Arrays, FitResult, TrainingContext
from webapp.engine.training.progress import Monitor
from webapp.engine.training.settings import Settings
from webapp.engine.zoo import serialisation
from webapp.engine.zoo.model_files import ModelFile

_MOST_OF_A_REGION = 13  # windows, so that a long line does not outweigh the rest
_FEWEST_REPLAYED = 3000  # synthetic windows that even a large set is given
_REPLAY_SOURCES = 40  # into which those are divided, so that every fold has some
_CALIBRATING_SHARE = 8  # one source in so many is set aside for calibration
_ENOUGH_TO_CALIBRATE = 100  # regions of each class; with fewer, the fit's own slope is kept
_ENOUGH_ALONE = 20_000  # windows; the replayed samples make a smaller set up to this


def train(context: TrainingContext) -> FitResult:
    settings, samples, monitor = context.settings, context.samples, context.monitor
    (feature,), random = settings.features, np.random.default_rng(settings.seed)
    monitor.begin("extracting features", 0, 0.2)
    key = "windows", feature, settings.windows, settings.ratio, settings.seed
    fitted_on, set_aside = _parts(samples)
    own = context.features(key, lambda: windows_of(samples, fitted_on, settings, monitor))
    replayed, truth = replay.windows(feature)
    count = max(_ENOUGH_ALONE - len(own["windows"]), _FEWEST_REPLAYED)
    windows = np.concatenate([own["windows"], replayed[:count].astype(np.float16)])
    is_text = np.r_[np.array(samples.labels)[own["samples"]] == TEXT, truth[:count]]
    numbers = np.unique(samples.sources, return_inverse=True)[1][own["samples"]]
    sources = np.r_[numbers, -1 - np.arange(len(truth[:count])) * _REPLAY_SOURCES // len(truth[:count])]
    order = random.permutation(len(windows))
    monitor.begin("cross-validating and fitting", 0.2, 0.95)
    fitted = fit(windows[order], is_text[order], sources[order], settings.classifier, settings.seed, monitor)
    verifier = TextureVerifier(feature, fitted.classifier, fitted.slope)
    if set_aside:
        confidences = [region_probability(verifier.confidences(strips(*samples[index].region))) for index in set_aside]
        verifier = calibrated(verifier, np.array(confidences), np.array(samples.labels)[set_aside] == TEXT)
    method = f"{fitted.method} Of those, {len(truth[:count]):,} are synthetic ones like those of the shipped verifier."
    return FitResult(method, partial(serialisation.pack_verifier, verifier))


def fit(
    windows: np.ndarray, is_text: np.ndarray, sources: np.ndarray, classifier: str, seed: int, monitor: Monitor
) -> training.Fitted:
    """`windows` are in random order."""
    searched = slice(training.SEARCH_WINDOWS)
    return training.fit(
        windows, is_text, folds.by_source(sources[searched], is_text[searched], seed=seed), classifier, seed, monitor
    )


def calibrated(verifier: TextureVerifier, confidences: np.ndarray, is_text: np.ndarray) -> TextureVerifier:
    """From regions that it was not fitted on. Both classes count equally."""
    curve = LogisticRegression(C=100, class_weight="balanced").fit(confidences[:, None], is_text)
    return replace(verifier, slope=float(curve.coef_[0, 0]), offset=float(curve.intercept_[0]))


def _parts(samples: Sealed) -> tuple[list[int], list[int]]:
    """The regions to fit on and, if there are enough, some to calibrate on."""
    indexes, labels = np.array(samples.trained), np.array(samples.labels)[samples.trained]
    if len(indexes) > _CALIBRATING_SHARE:
        inside, outside = folds.by_source(np.array(samples.sources)[indexes], labels, _CALIBRATING_SHARE)[0]
        if all(np.sum(labels[outside] == label) >= _ENOUGH_TO_CALIBRATE for label in (TEXT, NOT_TEXT)):
            return indexes[inside].tolist(), indexes[outside[:: 1 + len(outside) // 5000]].tolist()
    return samples.trained, []


def windows_of(samples: Sealed, regions: Sequence[int], settings: Settings, monitor: Monitor) -> Arrays:
    """Up to each class's share of the most windows, spread evenly over its regions, and the sample of each.

    They are in random order. Every feature gets the same ones.
    """
    random, chosen = np.random.default_rng(settings.seed), []
    shares = [max(round(settings.windows * part / (settings.ratio + 1)), 1) for part in (settings.ratio, 1)]
    for label, share in zip((TEXT, NOT_TEXT), shares, strict=True):
        indexes = random.permutation([index for index in regions if samples.labels[index] == label])[:share]
        chosen += [(index, min(math.ceil(2 * share / len(indexes)), _MOST_OF_A_REGION)) for index in indexes.tolist()]
    found = {}
    for index, wanted in monitor.through(chosen):
        offered = Regions.of(strips(*samples[index].region), settings.features[0]).windows
        found[index] = offered[random.permutation(len(offered))[:wanted]].astype(np.float16)
    owners = np.repeat(list(found), [len(windows) for windows in found.values()])
    is_text = np.array(samples.labels)[owners] == TEXT
    sides = zip((is_text, ~is_text), shares, strict=True)
    kept = random.permutation(
        np.concatenate([random.permutation(np.flatnonzero(side))[:share] for side, share in sides])
    )
    return {"windows": np.concatenate(list(found.values()))[kept], "samples": owners[kept]}


def probabilities(file: ModelFile, samples: Sequence[Sample]) -> list[float]:
    """That each is text, as the pipeline would score it."""
    verifier = serialisation.load_verifier(file)
    return [region_probability(verifier.verify(strips(*sample.region)).tolist()) for sample in samples]


def measure(file: ModelFile, samples: Sequence[Sample], indexes: Sequence[int], threads: int) -> evaluation.Report:
    scores = probabilities(file, samples)
    outcomes = [
        evaluation.Outcome(index, sample.label, TEXT if score >= 0.5 else NOT_TEXT, round(max(score, 1 - score), 3))
        for index, sample, score in zip(indexes, samples, scores, strict=True)
    ]
    return evaluation.of_classes(
        outcomes, np.array([sample.label == TEXT for sample in samples]), np.array(scores), TEXT
    )
