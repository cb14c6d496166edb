"""Train the shipped verifier and glyph reader on synthetic scenes."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from recognizer import glyph_training
from recognizer.glyph_samples import Samples
from recognizer.phrases import ALPHABET
from recognizer.scenes import Scene
from verifier import training
from verifier.candidates import Candidate, find_candidates
from webapp.engine import geometry, model_files
from webapp.engine.recipe.materials import Materials

logger = logging.getLogger(__name__)

VERIFIER_SCENES = 3000
GLYPH_SCENES = 14_000
GLYPH_EPOCHS = 5
_REGIONS_OF_EACH_KIND = 4  # taken from a scene


def rebuild_verifier(materials: Materials, out: Path, *, seed: int, scenes: int = VERIFIER_SCENES) -> None:
    random = np.random.default_rng(seed)
    strips, is_text, sources = [], [], []
    for scene in _scenes(materials, scenes, 2, random):
        for label, candidates in enumerate(_sorted_candidates(scene, random)):
            for candidate in candidates:
                strips.append(candidate.strip)
                is_text.append(bool(label))
                sources.append(scene.source)
    trained = training.train(
        strips, np.array(is_text), np.array(sources), feature="constant-variance", classifier="svm", seed=seed
    )
    errors = {"window_error": round(trained.window_error, 4), "region_error": round(trained.region_error, 4)}
    logger.info("Verifier on %d regions, held-out errors: %s", len(strips), errors)
    model_files.save_verifier(
        trained.verifier, out, {"seed": seed, "regions": len(strips), **materials.summary, **errors}
    )


def rebuild_glyph_reader(materials: Materials, out: Path, *, seed: int, scenes: int = GLYPH_SCENES) -> None:
    random = np.random.default_rng(seed)
    samples = Samples(ALPHABET)
    for index, scene in enumerate(_scenes(materials, scenes, 6, random)):
        samples.add_scene(scene, random)
        if not scene.lines or index % 4 == 0:
            for candidate in _sorted_candidates(scene, random, 16)[0]:
                samples.add_clutter(scene.pixels, candidate.corners, random)
    count = sum(map(len, samples.classes))
    reader = glyph_training.train(samples, materials.words, epochs=GLYPH_EPOCHS, seed=seed)
    model_files.save_glyph_reader(reader, out, {"seed": seed, "samples": count, **materials.summary})


def _scenes(materials: Materials, count: int, blank_every: int, random: np.random.Generator) -> Iterator[Scene]:
    for index in range(count):
        if index % 1000 == 0:
            logger.info("Scene %d of %d", index, count)
        yield materials.painter.paint(int(random.integers(2**62)), with_text=index % blank_every > 0)


def _sorted_candidates(
    scene: Scene, random: np.random.Generator, most: int = _REGIONS_OF_EACH_KIND
) -> tuple[list[Candidate], list[Candidate]]:
    """Some of a scene's candidates that are no line of text, and some that are. Doubtful ones are left out."""
    lines = geometry.Boxes(line.corners for line in scene.lines)
    others: list[Candidate] = []
    texts: list[Candidate] = []
    candidates = find_candidates(scene.pixels)
    for index in random.permutation(len(candidates)):
        candidate = candidates[index]
        area, height = geometry.area(candidate.corners), geometry.height(candidate.corners)
        met = [(shared / area, height / geometry.height(line)) for line, shared in lines.meeting(candidate.corners)]
        if any(share > 0.65 and 0.7 < ratio < 1.5 for share, ratio in met):
            texts.append(candidate)
        elif not any(share > 0.1 and 0.4 < ratio < 2.4 for share, ratio in met):
            others.append(candidate)
    return others[:most], texts[: 2 * most]
