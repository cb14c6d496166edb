"""Train the shipped verifier and glyph reader on synthetic scenes."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from recognizer import glyph_training
from recognizer.glyph_samples import Samples
from recognizer.phrases import ALPHABET
from recognizer.scenes import Scene
from verifier import training
from verifier.candidates import STRIP_HEIGHT, strips
from webapp.engine import geometry, model_kinds
from webapp.engine.edge_locator import EdgeLocator
from webapp.engine.picture import Picture
from webapp.engine.recipe.materials import Materials

logger = logging.getLogger(__name__)

VERIFIER_SCENES = 3000
GLYPH_SCENES = 4000
GLYPH_EPOCHS = 5
_REGIONS_OF_EACH_KIND = 4  # taken from a scene


def rebuild_verifier(materials: Materials, out: Path, *, seed: int, scenes: int = VERIFIER_SCENES) -> None:
    random = np.random.default_rng(seed)
    middles, is_text, sources = [], [], []
    for scene in _scenes(materials, scenes, 2, random):
        picture = Picture(Image.fromarray(scene.pixels))
        for label, candidates in enumerate(_sorted_candidates(scene, random)):
            for corners in candidates:
                middles.append(strips(*picture.around(corners, STRIP_HEIGHT))[0])
                is_text.append(bool(label))
                sources.append(scene.source)
    trained = training.train(
        middles, np.array(is_text), np.array(sources), feature="constant-variance", classifier="svm", seed=seed
    )
    errors = {"window_error": round(trained.window_error, 4), "region_error": round(trained.region_error, 4)}
    logger.info("Verifier on %d regions, held-out errors: %s", len(middles), errors)
    record = {"seed": seed, "regions": len(middles), **materials.summary, **errors}
    out.write_bytes(model_kinds.pack_verifier(trained.verifier, record).content)


def rebuild_glyph_reader(materials: Materials, out: Path, *, seed: int, scenes: int = GLYPH_SCENES) -> None:
    random = np.random.default_rng(seed)
    samples = Samples(ALPHABET)
    for index, scene in enumerate(_scenes(materials, scenes, 6, random)):
        samples.add_scene(scene, random)
        if not scene.lines or index % 4 == 0:
            for corners in _sorted_candidates(scene, random, 16)[0]:
                samples.add_clutter(scene.pixels, corners, random)
    count = sum(map(len, samples.classes))
    reader = glyph_training.train(samples, materials.words, epochs=GLYPH_EPOCHS, seed=seed)
    out.write_bytes(
        model_kinds.pack_glyph_reader(reader, {"seed": seed, "samples": count, **materials.summary}).content
    )


def _scenes(materials: Materials, count: int, blank_every: int, random: np.random.Generator) -> Iterator[Scene]:
    for index in range(count):
        if index % 1000 == 0:
            logger.info("Scene %d of %d", index, count)
        yield materials.painter.paint(int(random.integers(2**62)), with_text=index % blank_every > 0)


def _sorted_candidates(
    scene: Scene, random: np.random.Generator, most: int = _REGIONS_OF_EACH_KIND
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Some of a scene's candidates that are no line of text, and some that are. Doubtful ones are left out."""
    lines = geometry.Boxes(line.corners for line in scene.lines)
    others: list[np.ndarray] = []
    texts: list[np.ndarray] = []
    candidates = EdgeLocator().locate(Picture(Image.fromarray(scene.pixels)))
    for index in random.permutation(len(candidates)):
        corners = candidates[index].corners
        area, height = geometry.area(corners), geometry.height(corners)
        met = [(shared / area, height / geometry.height(line)) for line, shared in lines.meeting(corners)]
        if any(share > 0.65 and 0.7 < ratio < 1.5 for share, ratio in met):
            texts.append(corners)
        elif not any(share > 0.1 and 0.4 < ratio < 2.4 for share, ratio in met):
            others.append(corners)
    return others[:most], texts[: 2 * most]
