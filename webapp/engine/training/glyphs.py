"""Train a classifier of lone glyphs, and make a reader of it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from recognizer.glyphs import augmentation, fitting, isolated, rotation
from recognizer.glyphs.custom_reader import CustomGlyphs, CustomReader, advantage
from verifier.ml.mlp import log_softmax
from webapp.engine.datasets.sample import Sample
from webapp.engine.training import evaluation, folds, replay
from webapp.engine.training.context import Arrays, FitResult, TrainingContext
from webapp.engine.training.progress import Monitor
from webapp.engine.zoo import serialisation
from webapp.engine.zoo.model_files import ModelFile

_WANTED = 7500  # glyphs; a smaller set is made up to this with worn copies
_MOST_COPIES = 8  # of one glyph, beyond which they add nothing
_MISCUTS = 0.3  # wrong cuts for each glyph, which teach the classifier to refuse them
_MOST_FOR_AN_SVM = 9000  # glyphs; its fit holds every pair's kernel value
_MOST_FOR_A_TREE = 20_000  # glyphs; pruning is slow
_MOST = 60_000  # glyphs for any other classifier, whose features must fit in memory
_CROSS_VALIDATED = 5000  # glyphs; each fold costs a fit
_REPLAYED = 120  # ordinary lines on which the new classifier is tried against the shipped one
_FORGOTTEN = 0.02  # the share of them that it may take over and misread
_LEAST_HANDICAP = -0.12  # a new classifier is less sure of itself than the shipped one
_NEVER = -1e4  # the score of a class that a fold did not have


def train(context: TrainingContext) -> FitResult:
    settings, samples, monitor = context.settings, context.samples, context.monitor
    most = most_glyphs(settings.classifier) // (len(rotation.ANGLES) if settings.turned else 1)
    chosen = _evenly(samples.trained, samples.labels, most, settings.seed)
    alphabet = "".join(sorted({samples.labels[index] for index in chosen}))
    monitor.begin("extracting features", 0, 0.25)
    key = "glyphs", settings.features, chosen, settings.turned, settings.seed
    found = context.features(key, lambda: _glyphs(context, chosen, alphabet))
    features, classes = found["features"].astype(np.float32), found["classes"]

    monitor.begin("cross-validating", 0.25, 0.55)
    part, sources = slice(_CROSS_VALIDATED), np.array(samples.sources)[found["samples"]]
    sources = sources if len(set(sources)) >= folds.FOLDS else found["samples"]  # copies of one glyph stay together
    split = folds.by_source(sources[part], classes[part], seed=settings.seed)
    scores = cross_validate(settings.classifier, features[part], classes[part], split, settings.seed, monitor)
    is_glyph = classes[part] < len(alphabet)
    for number, (_, outside) in enumerate(split, 1):
        tested = outside[is_glyph[outside]]
        monitor.fold(
            f"Fold {number}", float(np.mean(scores[tested, : len(alphabet)].argmax(axis=1) != classes[tested]))
        )

    monitor.begin("fitting", 0.55, 0.8)
    classifier = fitting.fit(settings.classifier, features, classes, settings.seed, monitor.epoch)
    shipped = serialisation.load_glyph_reader(context.base)
    sharpness = _sharpness(scores, classes[part])
    custom = CustomGlyphs(alphabet, settings.features, classifier, sharpness, found["extents"], shipped, shipped.words)
    monitor.begin("rehearsing", 0.8, 0.95)
    reader = CustomReader(custom, _handicap(custom, monitor))
    method = f"{len(alphabet)} characters, from {len(chosen):,} samples"
    if len(chosen) < len(samples.trained):
        method += f" picked evenly from {len(samples.trained):,}"
    method += f"; with worn and wrongly cut copies, {len(classes):,}. "
    method += "Lines that it reads less surely than the shipped glyph reader stay with that."
    return FitResult(method, partial(serialisation.pack_custom_reader, reader, settings.classifier))


def most_glyphs(classifier: str) -> int:
    return _MOST_FOR_AN_SVM if "svm" in classifier else _MOST_FOR_A_TREE if classifier == "tree" else _MOST


def cross_validate(
    classifier: str,
    features: np.ndarray,
    classes: np.ndarray,
    split: Sequence[tuple[np.ndarray, np.ndarray]],
    seed: int,
    monitor: Monitor,
) -> np.ndarray:
    """Each glyph's scores (N, K), from a classifier that had not seen its fold."""
    scores = np.full((len(classes), classes.max() + 1), _NEVER, np.float32)
    for inside, outside in monitor.through(split):
        present, numbers = np.unique(classes[inside], return_inverse=True)
        scores[outside[:, None], present] = fitting.fit(classifier, features[inside], numbers, seed).scores(
            features[outside]
        )
    return scores


def _evenly(indexes: Sequence[int], labels: Sequence[str], most: int, seed: int) -> list[int]:
    """The commonest classes give way first."""
    seen, turns = defaultdict[str, int](int), {}
    for index in np.random.default_rng(seed).permutation(indexes).tolist():
        turns[index] = seen[labels[index]] = seen[labels[index]] + 1
    return sorted(turns, key=turns.__getitem__)[:most]


def _glyphs(context: TrainingContext, chosen: list[int], alphabet: str) -> Arrays:
    """In random order: features, classes and the sample behind each. Also each character's place in its line."""
    samples, random = context.samples, np.random.default_rng(context.settings.seed)
    clean = {index: isolated.ink_of(samples[index].region) for index in context.monitor.through(chosen)}
    codes = {index: alphabet.index(samples.labels[index]) for index in chosen}
    by_source = defaultdict(list)
    for index in chosen:
        by_source[samples.sources[index]].append(index)
    made = [(ink, codes[index], index) for index, ink in clean.items()]
    if context.settings.turned:
        made = [(rotation.turned(ink, angle), code, index) for angle in rotation.ANGLES for ink, code, index in made]
    for ink, code, index in (made * _MOST_COPIES)[: max(_WANTED - len(made), 0)]:
        made.append((augmentation.worn(ink, random), code, index))
    for index in random.choice(chosen, round(_MISCUTS * len(made))).tolist():
        fellows = by_source[samples.sources[index]]
        other = clean[random.choice(fellows if len(fellows) > 1 else chosen)]
        made.append((augmentation.worn(augmentation.miscut(clean[index], other, random), random), len(alphabet), index))
    inks, classes, owners = zip(*(made[at] for at in random.permutation(len(made))), strict=True)
    batches = (isolated.normalise(inks[at : at + 1000])[0] for at in range(0, len(inks), 1000))
    features = np.concatenate(
        [isolated.describe(batch, context.settings.features).astype(np.float16) for batch in batches]
    )
    rows, numbers = isolated.normalise(list(clean.values()))[1], np.array(list(codes.values()))
    extents = np.array([np.median(rows[numbers == code], axis=0) for code in range(len(alphabet))])
    return {
        "features": features,
        "classes": np.array(classes),
        "samples": np.array(owners),
        "extents": isolated.in_box(extents),
    }


def _sharpness(scores: np.ndarray, classes: np.ndarray) -> float:
    """The factor that makes the scores the best log odds."""
    known = scores[np.arange(len(classes)), classes] > _NEVER
    scores, classes = scores[known], classes[known]

    def likelihood(factor: float) -> float:
        return float(log_softmax(factor * scores)[np.arange(len(classes)), classes].sum())

    return float(max(np.geomspace(1e-3, 8, 50), key=likelihood))


def _handicap(custom: CustomGlyphs, monitor: Monitor) -> float:
    """From ordinary lines that the shipped reader has right, and the team's classifier has wrong."""
    threats = []
    for line in monitor.through(replay.lines()[:_REPLAYED]):
        (usual,) = custom.shipped.read([line.region])
        if line.label and usual.text == line.label and (own := custom.read([line.region])[0]).text != line.label:
            threats.append(advantage(own, usual))
    allowed = int(_FORGOTTEN * _REPLAYED) // 2
    return max([_LEAST_HANDICAP, *sorted(threats, reverse=True)[allowed:]])


def measure(file: ModelFile, samples: Sequence[Sample], indexes: Sequence[int], threads: int) -> evaluation.Report:
    """Each glyph by itself, at its size in its box. The ROC is that of every character against the rest."""
    custom = serialisation.load_custom_reader(file).custom
    pictures, rows = isolated.normalise([isolated.ink_of(sample.region) for sample in samples])
    probabilities = np.exp(log_softmax(custom.placed(custom.classify(pictures)[:, :-1], isolated.in_box(rows))))
    outcomes = [
        evaluation.Outcome(index, sample.label, custom.alphabet[row.argmax()], round(float(row.max()), 3))
        for index, sample, row in zip(indexes, samples, probabilities, strict=True)
    ]
    return evaluation.of_classes(
        outcomes, np.array([[sample.label] for sample in samples]) == np.array([*custom.alphabet]), probabilities
    )
