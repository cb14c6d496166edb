"""How each kind of stage is kept in a model file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields

import numpy as np

from recognizer.ctc.adapter import Adapter
from recognizer.ctc.reader import INPUT_SPECS, LineReader
from recognizer.glyphs.classifiers import Classifier, LetterSvms, PairwiseSvm, Tree
from recognizer.glyphs.custom_reader import CustomGlyphs, CustomReader
from recognizer.glyphs.isolated import SIDE
from recognizer.glyphs.reader import GlyphReader
from recognizer.inference import Network
from verifier.classifiers import CLASSIFIERS
from verifier.confidence import TextureVerifier
from verifier.ml.mlp import Mlp
from webapp.engine.errors import Invalid
from webapp.engine.ocr import scoring
from webapp.engine.ocr.locators.dbnet import NetworkLocator
from webapp.engine.ocr.stages import Reader
from webapp.engine.zoo.model_files import NETWORK, SHIPPED, WORDS, ModelFile

_NOTICE = "SCOWL-COPYRIGHT"  # a part, and a shipped file; the word list's terms ask that it go with every copy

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
    manifest, arrays = _glyph_reader_parts(reader)
    return ModelFile.pack("The new glyph reader", {**manifest, "training": training}, arrays)


def _glyph_reader_parts(reader: GlyphReader) -> tuple[dict[str, object], dict[str, np.ndarray | bytes]]:
    arrays = {
        **reader.glyphs.to_arrays("glyphs"),
        **reader.gaps.to_arrays("gaps"),
        **_with_notice(_word_list(reader.words)),
    }
    return {"kind": "glyphs", "name": "glyphs-mlp", "alphabet": reader.alphabet}, arrays


def pack_custom_reader(reader: CustomReader, classifier: str, training: Training) -> ModelFile:
    """It holds the shipped glyph reader too, so that it reads the same in every release."""
    custom, model = reader.custom, reader.custom.classifier
    if isinstance(model, Mlp):
        arrays = model.to_arrays("taught", np.float32)
    else:
        arrays = {f"taught-{field.name}": getattr(model, field.name) for field in fields(model)}
        arrays |= {"taught-vectors": model.vectors.astype(np.float16)} if isinstance(model, PairwiseSvm) else {}
    about: dict[str, object] = {"alphabet": custom.alphabet, "features": custom.features, "classifier": classifier}
    about |= {"sharpness": custom.sharpness, "handicap": reader.handicap}
    manifest, shipped = _glyph_reader_parts(custom.shipped)
    manifest |= {"name": f"glyphs-{classifier}-{'-'.join(custom.features)}", "taught": about, "training": training}
    return ModelFile.pack("The new glyph reader", manifest, {**shipped, **arrays, "extents": custom.extents})


def pack_adapted_reader(
    base: ModelFile, network: bytes, reader: LineReader, preset: str, training: Training
) -> ModelFile:
    """`network` is that of `base`, with its column features as a second output."""
    if reader.adapter is None:
        raise ValueError("The reader has no adapter.")
    with base.open("lines") as (manifest, parts):
        manifest |= {
            "name": f"{manifest['name']}-adapted",
            "classes": reader.classes,
            "preset": preset,
            "training": training,
        }
        arrays = {**reader.adapter.mlp.to_arrays("adapter", np.float32), "codes": reader.adapter.codes}
        return ModelFile.pack(
            "The new line reader", manifest, {NETWORK: network, **_with_notice(parts[WORDS]), **arrays}, compress=False
        )


def pack_line_reader(network: bytes, classes: Sequence[str], words: Iterable[str], training: Training) -> ModelFile:
    manifest = {"kind": "lines", "name": "line-reader", "diet": "grey", "training": training, "classes": classes}
    return ModelFile.pack("The new line reader", manifest, {NETWORK: network, **_with_notice(_word_list(words))})


def _with_notice(word_list: np.ndarray) -> dict[str, np.ndarray | bytes]:
    return {WORDS: word_list, _NOTICE: (SHIPPED / _NOTICE).read_bytes()}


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


def load_reader(file: ModelFile, threads: int) -> tuple[Reader, scoring.Rule]:
    """The reader, and the rule that judges what it reads."""
    with file.open("glyphs", "lines") as (manifest, _):
        if manifest["kind"] == "lines":
            return load_line_reader(file, threads), {"grey": scoring.OWN_NETWORK, "bgr": scoring.PP_OCR}[
                manifest["diet"]
            ]
        return load_custom_reader(file) if "taught" in manifest else load_glyph_reader(file), scoring.GLYPHS


def load_line_reader(file: ModelFile, threads: int) -> LineReader:
    with file.open("lines") as (manifest, parts):
        network, classes = Network(bytes(parts[NETWORK]), threads), manifest["classes"]
        adapter = Adapter(Mlp.from_arrays(parts, "adapter"), parts["codes"]) if "codes" in parts else None
        fits = network.output_size <= len(classes) if adapter else network.output_size == len(classes)
        if not fits or max(map(len, classes)) > 1:
            raise Invalid("its alphabet does not fit its network")
        return LineReader(network, classes, INPUT_SPECS[manifest["diet"]], _words(parts), adapter)


def load_glyph_reader(file: ModelFile) -> GlyphReader:
    with file.open("glyphs") as (manifest, parts):
        glyphs, gaps = (Mlp.from_arrays(parts, prefix) for prefix in ("glyphs", "gaps"))
        return GlyphReader(manifest["alphabet"], glyphs, gaps, _words(parts))


def load_custom_reader(file: ModelFile) -> CustomReader:
    with file.open("glyphs") as (manifest, parts):
        about, shipped = manifest["taught"], load_glyph_reader(file)
        model: Classifier = Mlp.from_arrays(parts, "taught") if "taught0" in parts else _classifier(parts)
        custom = CustomGlyphs(
            about["alphabet"],
            tuple(about["features"]),
            model,
            float(about["sharpness"]),
            parts["extents"],
            shipped,
            shipped.words,
        )
        if custom.classify(np.zeros((1, SIDE, SIDE), np.float32)).shape[1] != len(custom.alphabet) + 1:
            raise Invalid("its alphabet does not fit its classifier")
        return CustomReader(custom, float(about["handicap"]))


def _classifier(parts: Mapping[str, np.ndarray]) -> Classifier:
    if "taught-vectors" in parts:
        return PairwiseSvm(*(parts[f"taught-{field.name}"].astype(np.float32) for field in fields(PairwiseSvm)))
    kind = LetterSvms if "taught-points" in parts else Tree
    return kind(*(parts[f"taught-{field.name}"] for field in fields(kind)))


def _words(parts: Mapping[str, np.ndarray]) -> frozenset[str]:
    return frozenset(parts[WORDS].tobytes().decode().split())


def own_preset(file: ModelFile) -> str:
    """The preset that a team's reader was trained for, if it is one."""
    with file.open() as (manifest, _):
        return "classic" if "taught" in manifest else str(manifest.get("preset", ""))
