"""Freedman's one-letter SVMs on turned letters, and on what they were not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from recognizer.glyphs import fitting, isolated, rotation
from recognizer.glyphs.classifiers import LetterSvms
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.datasets.sealed import Sealed
from webapp.engine.studies import letter_demo
from webapp.engine.studies.findings import Findings
from webapp.engine.studies.glyphs import capitals_of
from webapp.engine.training import evaluation
from webapp.engine.training.progress import Monitor
from webapp.engine.training.settings import Settings
from webapp.engine.zoo.model_files import ModelFile

FEATURES = ("ten", "eight", "invariant")  # the paper's two sets, and ours
CLASSIFIERS = ("lone-svms", "rival-svms")  # the paper's machines, and those that also learn from other letters
NOISES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3)  # shares of the pixels that are flipped
_BETWEEN = tuple(angle + step for angle in rotation.ANGLES for step in (15, 30))
_NON_LETTERS = 1000  # scribbles to train on; as many others are tested
_NOISY_COPIES = 5  # of each letter at each level of noise, to steady the figures
_PAIRS = 6  # of look-alike letters that the report shows
_COARSE = 8  # cells each way, in which shapes are compared
_MOST_GLYPHS = 800  # upright ones on either side of the split; each is turned eight ways
_MOST_LETTERS = 100  # different characters, since each needs a machine of its own


@dataclass(frozen=True)
class _Letters:
    pictures: np.ndarray
    classes: np.ndarray

    def noisy(self, share: float, random: np.random.Generator) -> "_Letters":
        pictures = np.tile(self.pictures > 0.5, (_NOISY_COPIES, 1, 1))
        return _Letters(pictures ^ (random.random(pictures.shape) < share), np.tile(self.classes, _NOISY_COPIES))


def run(samples: Sealed, findings: Findings, monitor: Monitor, seed: int) -> ModelFile:
    """Gives the machines that name a drawn letter. Raises DatasetError."""
    alphabet, random = capitals_of(samples), np.random.default_rng(seed)
    if len(alphabet) > _MOST_LETTERS:
        raise DatasetError(
            f"This study takes at most {_MOST_LETTERS} different characters, and the dataset has {len(alphabet)}."
        )

    def turned(indexes: Sequence[int], angles: Sequence[int] = rotation.ANGLES) -> _Letters:
        inks = [isolated.ink_of(samples[index].region) for index in indexes]
        pictures = isolated.normalise([rotation.turned(ink, angle) for ink in inks for angle in angles])[0]
        return _Letters(pictures, np.repeat([alphabet.index(samples.labels[index]) for index in indexes], len(angles)))

    monitor.begin("turning the letters", 0, 0.05)
    each, first = _MOST_GLYPHS // len(alphabet), samples.among(range(len(samples)), alphabet, 1)
    own = {samples.sources[index] for index in first}
    unseen = samples.among((index for index in samples.held_out if samples.sources[index] not in own), alphabet, each)
    many = sorted({*first, *samples.among(samples.trained, alphabet, each)})
    scribbles = isolated.normalise([rotation.scribble(random) for _ in range(2 * _NON_LETTERS)])[0]
    seen = turned(first)
    tests = {"trained": seen, "angles": turned(first, _BETWEEN)} | ({"fonts": turned(unseen)} if unseen else {})
    noisy = {share: seen.noisy(share, random) for share in NOISES}
    findings.show(
        "features",
        "Letters at the eight angles",
        [list(1 - seen.pictures[at : at + 16]) for at in range(0, min(len(first) // 2, 2) * 16, 16)],
    )
    findings.show("features", "Non-letters", [list(1 - scribbles[:16])])
    origin = samples.sources[first[0]] if findings.is_rendered else "the first sample of each"
    findings.notes.append(
        f"{len(seen.classes)} turned letters from {origin}, "
        f"and {_NON_LETTERS:,} scribbles as non-letters. {len(unseen)} letters of other fonts or sources are held out."
    )

    def fit(letters: _Letters, settings: Settings) -> LetterSvms:
        features = isolated.describe(np.concatenate([letters.pictures, scribbles[:_NON_LETTERS]]), settings.features)
        classes = np.r_[letters.classes, np.full(_NON_LETTERS, len(alphabet))]
        return fitting.letter_svms(features, classes, has_rivals=settings.classifier == "rival-svms")

    def measure(part: str, model: LetterSvms, settings: Settings, letters: _Letters, **more: object) -> None:
        monitor.on_change(monitor)
        scores, others = (
            model.scores(isolated.describe(p, settings.features))[:, :-1]
            for p in (letters.pictures, scribbles[_NON_LETTERS:])
        )
        is_own, best = np.arange(len(alphabet)) == letters.classes[:, None], scores.argmax(axis=1)
        named = [alphabet[at] if row[at] >= 0 else evaluation.NOTHING for at, row in zip(best, scores, strict=True)]
        pairs = [(0, alphabet[at], name) for at, name in zip(letters.classes, named, strict=True)]
        mistakes, false = sum(label != given for _, label, given in pairs), int((scores[~is_own] >= 0).sum())
        figures = {
            "letters": len(pairs),
            "right": len(pairs) - mistakes,
            "accuracy": 1 - mistakes / len(pairs),
            "nearest": np.mean(best == letters.classes),
            "false_acceptances": false,
            "specificity": 1 - false / (~is_own).sum(),
            "non_letters_accepted": (others >= 0).any(axis=1).mean(),
            "confused": evaluation.most_confused(evaluation.confusion(pairs)),
        }
        findings.add(part, settings, mistakes / len(pairs), **figures, **more)

    plain = Settings("glyphs", seed=seed, alphabet=alphabet, most_of_each=1, turned=True)
    monitor.begin("fitting on one font", 0.05, 0.5)
    for settings in monitor.through(
        [replace(plain, features=(f,), classifier=c) for f in FEATURES for c in CLASSIFIERS]
    ):
        model = fit(seen, settings)
        for part, letters in tests.items():
            measure(part, model, settings, letters, noise=None)
        for share, letters in noisy.items():
            measure("noise", model, settings, letters, noise=share)

    monitor.begin("fitting on many fonts", 0.5, 1)
    in_many_fonts, namers = turned(many), {}
    for feature in monitor.through(FEATURES):
        settings = replace(plain, features=(feature,), classifier="rival-svms", most_of_each=each)
        namers[feature] = fit(in_many_fonts, settings)
        if unseen:
            measure("many", namers[feature], settings, tests["fonts"], noise=None, trained_on=len(many))
    _show_look_alikes(seen, alphabet, findings)
    return letter_demo.pack(alphabet, namers)


def _show_look_alikes(seen: _Letters, alphabet: str, findings: Findings) -> None:
    """The pairs that overlap most when one is turned, of those that overlap clearly less when both are upright."""
    shapes = []
    for picture in seen.pictures:
        left, top, width, height = cv2.boundingRect((picture > 0.5).astype(np.uint8))
        ink = picture[top : top + max(height, 1), left : left + max(width, 1)]
        shapes.append(cv2.resize(ink, (_COARSE, _COARSE), interpolation=cv2.INTER_AREA).ravel())
    step, centred = len(rotation.ANGLES), np.array(shapes) - np.mean(shapes, axis=1, keepdims=True)
    unit = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9)
    likeness = unit[::step] @ unit.T
    likeness *= (seen.classes[::step, None] < seen.classes) & (
        likeness > likeness[:, ::step].repeat(step, axis=1) + 0.25
    )
    pairs = [
        (step * row, int(likeness[row].argmax()))
        for row in np.argsort(-likeness.max(axis=1))[:_PAIRS]
        if likeness[row].any()
    ]
    names = [
        f"{alphabet[seen.classes[one]]} and {alphabet[seen.classes[other]]} at {rotation.ANGLES[other % step]}°"
        for one, other in pairs
    ]
    if pairs:
        findings.show("alike", "; ".join(names), [[1 - seen.pictures[pair[side]] for pair in pairs] for side in (0, 1)])
