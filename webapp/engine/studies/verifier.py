"""Chen and Odobez's comparison: its features and ours by two classifiers, with equal and with unequal classes."""

import time
from dataclasses import dataclass, replace

import numpy as np

from verifier import features, training
from verifier.candidates import strips
from verifier.classifiers import SigmoidMlp, Svm
from verifier.confidence import Regions
from webapp.engine.datasets.sample import NOT_TEXT, TEXT, DatasetError
from webapp.engine.datasets.sealed import Sealed
from webapp.engine.studies.findings import Findings
from webapp.engine.training import evaluation, folds, verifiers
from webapp.engine.training.progress import Monitor
from webapp.engine.training.settings import CLASSIFIERS, FEATURES, Settings

WINDOWS = training.MOST_EXACT  # to train on: the most that an SVM is fitted to exactly
SWEPT_WINDOWS = 7000  # to train on at each ratio; fewer, since there are many ratios
RATIOS = (6, 4, 2, 1, 1 / 2, 1 / 4, 1 / 6)  # text to the rest
_MOST_REGIONS = 2000  # to test on
_PAPERS_FEATURE = "constant-variance"
_BEFORE_THE_SWEEP = 0.7  # of the work
_STRIPS_SHOWN = 3  # of each class, in the report's pictures of the features
_SHOWN_WINDOWS = 4  # across each of those strips
_SHAPES = {"dct": (8, 8), "directions": (4, 8)}  # columns and rows of a window's planes, where they are coarse


@dataclass(frozen=True)
class _Windows:
    values: np.ndarray
    is_text: np.ndarray
    samples: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "_Windows":
        return _Windows(self.values[chosen], self.is_text[chosen], self.samples[chosen])


class _Feature:
    """One feature's windows: the first `split_at` are from the sources to train on, and the rest are held out."""

    def __init__(self, samples: Sealed, settings: Settings, monitor: Monitor) -> None:
        self.settings, self._quiet = settings, monitor.unrecorded()
        sides = [
            verifiers.windows_of(samples, side, settings, self._quiet) for side in (samples.trained, samples.held_out)
        ]
        values, owners = (np.concatenate([side[name] for side in sides]) for name in ("windows", "samples"))
        is_text = np.array(samples.labels) == TEXT
        self.all, self.split_at = _Windows(values.astype(np.float32), is_text[owners], owners), len(sides[0]["samples"])

        tested = np.random.default_rng(settings.seed).permutation(samples.held_out)[:_MOST_REGIONS].tolist()
        self._regions = Regions.of([strips(*samples[index].region)[0] for index in tested], settings.features[0])
        self._labels = [samples.labels[index] for index in tested]

        searched = self.all[np.arange(min(self.split_at, training.SEARCH_WINDOWS))]
        split = folds.by_source(np.array(samples.sources)[searched.samples], searched.is_text, seed=settings.seed)
        self.sigma = training.best_width(searched.values, searched.is_text, split, self._quiet)[0]

    def measure(self, classifier: str, trained: np.ndarray, tested: np.ndarray) -> dict[str, float]:
        """Both classes count equally in the error, whatever their numbers."""
        inside, outside, seed, started = self.all[trained], self.all[tested], self.settings.seed, time.monotonic()
        model: Svm | SigmoidMlp
        if classifier == "mlp":
            model = training.as_mlp(training.fit_mlp(inside.values, inside.is_text, seed, self._quiet))
        else:
            model = training.fit_svm(inside.values, inside.is_text, self.sigma)
        fitted_at = time.monotonic()
        accepted = np.concatenate([model.scores(part) for part in np.array_split(outside.values, 16)]) >= 0
        each = (time.monotonic() - fitted_at) / len(tested)
        missed, false = 1 - accepted[outside.is_text].mean(), accepted[~outside.is_text].mean()
        given = [TEXT if confidence >= 0 else NOT_TEXT for confidence in self._regions.confidences(model)]
        by_region = evaluation.measures(self._labels, given, TEXT)
        return {
            **{"error": (missed + false) / 2, "missed": missed, "false": false, "windows": len(trained)},
            **{f"region_{name}": by_region[name] for name in ("precision", "recall")},
            **{"seconds": round(fitted_at - started, 1), "microseconds_a_window": round(1e6 * each, 1)},
        }


def run(samples: Sealed, findings: Findings, monitor: Monitor, seed: int) -> None:
    """Raises DatasetError."""
    if len({samples.labels[index] for index in samples.held_out}) < 2:
        raise DatasetError("A split by source needs regions of both classes in more pictures than this dataset has.")
    _show_features(samples, findings)
    random, made, share = np.random.default_rng(seed), {}, _BEFORE_THE_SWEEP / len(FEATURES["verifier"])
    for done, (name, title) in enumerate(FEATURES["verifier"].items()):
        monitor.begin(f"{title}: finding the SVM's width", share * done, share * done)
        feature = made[name] = _Feature(samples, Settings("verifier", (name,), windows=WINDOWS, seed=seed), monitor)
        count = len(feature.all.samples)
        if not done:
            findings.notes.append(
                f"{feature.split_at:,} windows to train on, from {len(samples.trained):,} regions, "
                f"and {count - feature.split_at:,} to test on, "
                f"from {len(samples.held_out):,} regions of other pictures."
            )
        orders = {"source": np.arange(count), "random": np.random.default_rng(seed).permutation(count)}
        monitor.begin(f"{title}: fitting", share * (done + 0.4), share * (done + 1))
        for split, classifier in monitor.through([(s, c) for s in orders for c in CLASSIFIERS["verifier"]]):
            figures = feature.measure(classifier, *np.split(orders[split], [feature.split_at]))
            findings.add("main", replace(feature.settings, classifier=classifier), split=split, ratio=None, **figures)

    best = min((row for row in findings.rows if row["split"] == "source"), key=lambda row: row["error"])["feature"]
    monitor.begin("sweeping the ratio of the classes", _BEFORE_THE_SWEEP, 1)
    for name, ratio in monitor.through([(n, r) for n in dict.fromkeys((_PAPERS_FEATURE, best)) for r in RATIOS]):
        feature = made[name]
        sides = [np.flatnonzero(feature.all.is_text[: feature.split_at] == side) for side in (True, False)]
        total = min(SWEPT_WINDOWS, min(map(len, sides)) * 7 // 6)  # the same at every ratio
        texts = max(round(total * ratio / (ratio + 1)), 1)
        trained = random.permutation(np.r_[sides[0][:texts], sides[1][: max(total - texts, 1)]])
        for classifier in CLASSIFIERS["verifier"]:
            figures = feature.measure(classifier, trained, np.arange(feature.split_at, len(feature.all.samples)))
            settings = replace(feature.settings, classifier=classifier, windows=total, ratio=ratio)
            findings.add("sweep", settings, split="source", ratio=round(ratio, 4), **figures)


def _show_features(samples: Sealed, findings: Findings) -> None:
    """Each feature's windows side by side, for some strips of text and some of the rest."""
    width, shown = features.WINDOW * _SHOWN_WINDOWS, []
    for label in (TEXT, NOT_TEXT):
        indexes = np.random.default_rng(0).permutation([i for i in samples.trained if samples.labels[i] == label])
        offered = [strips(*samples[index].region)[0] for index in indexes[:60].tolist()]
        widest = sorted(offered, key=lambda strip: strip.shape[1] < width)[:_STRIPS_SHOWN]
        shown.append([np.pad(strip, ((0, 0), (0, width), (0, 0)), "edge")[:, :width] for strip in widest])
    findings.show("features", "The strips: text above, and the rest below", shown)

    def picture(strip: np.ndarray, name: str) -> np.ndarray:
        windows = features.windows(strip, name)[:: features.WINDOW // features.STEP]
        columns, rows = _SHAPES.get(name, (features.WINDOW, features.WINDOW))
        whole = np.hstack(
            list((np.sqrt(np.abs(windows)) if name == "dct" else windows).reshape(len(windows), -1, columns))
        )
        even = (whole - whole.min()) / (np.ptp(whole) or 1)
        return np.asarray(even).repeat(features.WINDOW // rows, 0).repeat(features.WINDOW // columns, 1)

    for name, title in FEATURES["verifier"].items():
        findings.show("features", title, [[picture(strip, name) for strip in row] for row in shown])
