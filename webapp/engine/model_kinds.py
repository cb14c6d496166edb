"""How each kind of stage is kept in a model file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields

import numpy as np

from recognizer.glyph_reader import GlyphReader
from recognizer.line_reader import DIETS, LineReader
from recognizer.networks import Network
from recognizer.perceptron import Perceptron
from verifier.classifiers import CLASSIFIERS
from verifier.confidence import TextureVerifier
from webapp.engine import acceptance
from webapp.engine.model_files import NETWORK, WORDS, ModelFile
from webapp.engine.network_locator import NetworkLocator
from webapp.engine.stages import Reader

Training = Mapping[str, object]  # what the manifest records of how a model was made


def pack_verifier(verifier: TextureVerifier, training: Training) -> ModelFile:
    classifier = next(name for name, kind in CLASSIFIERS.items() if isinstance(verifier.classifier, kind))
    arrays = {field.name: getattr(verifier.classifier, field.name) for field in fields(verifier.classifier)}
    manifest = {
        "kind": "verifier",
        "name": f"{classifier}-{verifier.feature}",
        "feature": verifier.feature,
        "classifier": classifier,
        "slope": verifier.slope,
        "offset": verifier.offset,
        "training": training,
    }
    halved = {name: array.astype(np.float16) if array.ndim == 2 else array for name, array in arrays.items()}
    return ModelFile.pack("The new verifier", manifest, halved)


def pack_glyph_reader(reader: GlyphReader, training: Training) -> ModelFile:
    arrays = {**reader.glyphs.to_arrays("glyphs"), **reader.gaps.to_arrays("gaps"), WORDS: _word_list(reader.words)}
    manifest = {"kind": "glyphs", "name": "glyphs-mlp", "alphabet": reader.alphabet, "training": training}
    return ModelFile.pack("The new glyph reader", manifest, arrays)


def pack_line_reader(network: bytes, classes: Sequence[str], words: Iterable[str], training: Training) -> ModelFile:
    manifest = {"kind": "lines", "name": "line-reader", "diet": "grey", "training": training, "classes": classes}
    return ModelFile.pack("The new line reader", manifest, {NETWORK: network, WORDS: _word_list(words)})


def _word_list(words: Iterable[str]) -> np.ndarray:
    return np.frombuffer("\n".join(sorted(words)).encode(), np.uint8)


def load_verifier(file: ModelFile) -> TextureVerifier:
    with file.open("verifier") as (manifest, arrays):
        kind = CLASSIFIERS[manifest["classifier"]]
        classifier = kind(*(arrays[field.name].astype(np.float32) for field in fields(kind)))
        return TextureVerifier(manifest["feature"], classifier, manifest["slope"], manifest["offset"])


def load_locator(file: ModelFile, threads: int) -> NetworkLocator:
    with file.open("locator") as (manifest, parts):
        return NetworkLocator(Network(bytes(parts[NETWORK]), threads), **manifest["settings"])


def load_reader(file: ModelFile, threads: int) -> tuple[Reader, acceptance.Rule]:
    """The reader, and the rule that judges what it reads."""
    with file.open("glyphs", "lines") as (manifest, parts):
        words = frozenset(parts[WORDS].tobytes().decode().split())
        if manifest["kind"] == "lines":
            network = Network(bytes(parts[NETWORK]), threads)
            if network.output_size != len(manifest["classes"]) or max(map(len, manifest["classes"])) > 1:
                raise ValueError("its alphabet does not fit its network")
            reader = LineReader(network, manifest["classes"], DIETS[manifest["diet"]], words)
            return reader, {"grey": acceptance.OWN_NETWORK, "bgr": acceptance.PP_OCR}[manifest["diet"]]
        glyphs, gaps = (Perceptron.from_arrays(parts, prefix) for prefix in ("glyphs", "gaps"))
        return GlyphReader(manifest["alphabet"], glyphs, gaps, words), acceptance.GLYPHS
