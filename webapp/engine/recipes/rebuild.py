"""Train the shipped verifier and glyph reader on synthetic scenes, and pick the samples that teams' models replay."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.model_selection import GroupShuffleSplit

from recognizer.glyphs import training
from recognizer.glyphs.samples import Samples
from recognizer.synthetic.phrases import ALPHABET
from recognizer.synthetic.scenes import Scene
from verifier import features
from verifier.candidates import STRIP_HEIGHT, strips
from verifier.confidence import TextureVerifier
from webapp.engine.datasets import cropping
from webapp.engine.datasets.sample import Sample
from webapp.engine.media.pyramid import Picture
from webapp.engine.recipes.materials import Materials
from webapp.engine.training import replay, verifiers
from webapp.engine.training.progress import Monitor
from webapp.engine.zoo import serialisation

logger = logging.getLogger(__name__)

VERIFIER_SCENES = 3000  # half of them have text
REPLAY_SCENES = 1400  # few enough for their samples to ship in the package
GLYPH_SCENES = 4000  # their features must fit in memory together
GLYPH_EPOCHS = 5  # few, since the scenes give millions of samples
_FEATURE = "directions"
_REGIONS_OF_EACH_KIND = 4  # taken from a scene


def rebuild_verifier(materials: Materials, out: Path, *, seed: int, scenes: int = VERIFIER_SCENES) -> None:
    """It is fitted on one window of each region. A fifth of the photographs is held out to calibrate and measure it."""
    random = np.random.default_rng(seed)
    found = [
        (strips(*picture.around(corners, STRIP_HEIGHT))[0], bool(label), scene.source)
        for scene, picture in _scenes(materials, scenes, 2, random)
        for label, candidates in enumerate(_sorted_candidates(scene, picture, random))
        for corners in candidates
    ]
    middles, is_text, sources = [strip for strip, *_ in found], *(np.array([row[at] for row in found]) for at in (1, 2))
    windows = np.stack([random.choice(features.windows(strip, _FEATURE)) for strip in middles])
    fitted, held = next(GroupShuffleSplit(1, test_size=0.2, random_state=seed).split(windows, groups=sources))
    fitted = random.permutation(fitted)
    model = verifiers.fit(windows[fitted], is_text[fitted], sources[fitted], "svm", seed, Monitor()).classifier
    confidences = TextureVerifier(_FEATURE, model).confidences([middles[index] for index in held])
    errors = {
        "window_error": round(float(np.mean((model.scores(windows[held]) >= 0) != is_text[held])), 4),
        "region_error": round(float(np.mean((confidences >= 0) != is_text[held])), 4),
    }
    logger.info("Verifier on %d regions, held-out errors: %s", len(middles), errors)
    verifier = verifiers.calibrated(TextureVerifier(_FEATURE, model), confidences, is_text[held])
    record = {"seed": seed, "regions": len(middles), **materials.summary, **errors}
    out.write_bytes(serialisation.pack_verifier(verifier, record).content)


def rebuild_replay(materials: Materials, out: Path, *, seed: int, scenes: int = REPLAY_SCENES) -> None:
    random = np.random.default_rng(seed + 1)
    regions: list[tuple[np.ndarray, bool]] = []
    lines: list[Sample] = []
    for index, (scene, picture) in enumerate(_scenes(materials, scenes, 2, random)):
        others, texts = _sorted_candidates(scene, picture, random)
        regions += [
            (strips(*picture.around(box, STRIP_HEIGHT))[0], bool(at))
            for at, boxes in enumerate((others, texts))
            for box in boxes
        ]
        if index % 4 == 1 or (index % 12 == 0 and others):
            chosen = scene.lines[random.integers(len(scene.lines))] if scene.lines else None
            corners, text = (chosen.corners.astype(float), chosen.text) if chosen else (others[0], "")
            lines.append(Sample.from_picture(picture, corners, text, "", ""))
    out.write_bytes(replay.pack(regions, lines, random).content)


def rebuild_glyph_reader(materials: Materials, out: Path, *, seed: int, scenes: int = GLYPH_SCENES) -> None:
    random = np.random.default_rng(seed)
    samples = Samples(ALPHABET)
    for index, (scene, picture) in enumerate(_scenes(materials, scenes, 6, random)):
        samples.add_scene(scene, random)
        if not scene.lines or index % 4 == 0:
            for corners in _sorted_candidates(scene, picture, random, 16)[0]:
                samples.add_clutter(scene.pixels, corners, random)
    count = sum(map(len, samples.classes))
    reader = training.train(samples, materials.words, epochs=GLYPH_EPOCHS, seed=seed)
    out.write_bytes(
        serialisation.pack_glyph_reader(reader, {"seed": seed, "samples": count, **materials.summary}).content
    )


def _scenes(
    materials: Materials, count: int, blank_every: int, random: np.random.Generator
) -> Iterator[tuple[Scene, Picture]]:
    for index in range(count):
        if index % 1000 == 0:
            logger.info("Scene %d of %d", index, count)
        scene = materials.painter.paint(int(random.integers(2**62)), with_text=index % blank_every > 0)
        yield scene, Picture(Image.fromarray(scene.pixels))


def _sorted_candidates(
    scene: Scene, picture: Picture, random: np.random.Generator, most: int = _REGIONS_OF_EACH_KIND
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    others, texts = cropping.sorted_candidates(picture, [line.corners for line in scene.lines], (), random)
    return others[:most], texts[: 2 * most]
