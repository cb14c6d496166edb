"""Model files: a ZIP of `manifest.json` and NumPy arrays. Loading one runs no code."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from recognizer.glyph_reader import GlyphReader
from recognizer.perceptron import Perceptron
from verifier.classifiers import CLASSIFIERS
from verifier.confidence import TextureVerifier

FORMAT_VERSION = 1
_MANIFEST = "manifest.json"


class ModelFileError(Exception):
    """The message names the file and the cause."""


@dataclass(frozen=True)
class Identity:
    kind: str
    name: str
    sha256: str

    @property
    def label(self) -> str:
        return f"{self.name}@{self.sha256[:8]}"


def identify(path: Path) -> Identity:
    with _open(path) as (manifest, _):
        return Identity(manifest["kind"], manifest["name"], hashlib.sha256(path.read_bytes()).hexdigest())


def save_verifier(verifier: TextureVerifier, path: Path, training: Mapping[str, object]) -> None:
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
    _save(
        path, manifest, {name: array.astype(np.float16) if array.ndim == 2 else array for name, array in arrays.items()}
    )


def load_verifier(path: Path) -> TextureVerifier:
    with _open(path, "verifier") as (manifest, arrays):
        kind = CLASSIFIERS[manifest["classifier"]]
        classifier = kind(*(arrays[field.name].astype(np.float32) for field in fields(kind)))
        return TextureVerifier(manifest["feature"], classifier, manifest["slope"], manifest["offset"])


def save_glyph_reader(reader: GlyphReader, path: Path, training: Mapping[str, object]) -> None:
    words = np.frombuffer("\n".join(sorted(reader.words)).encode(), np.uint8)
    arrays = {**reader.glyphs.to_arrays("glyphs"), **reader.gaps.to_arrays("gaps"), "words": words}
    _save(path, {"kind": "glyphs", "name": "glyphs-mlp", "alphabet": reader.alphabet, "training": training}, arrays)


def load_glyph_reader(path: Path) -> GlyphReader:
    with _open(path, "glyphs") as (manifest, arrays):
        glyphs, gaps = (Perceptron.from_arrays(arrays, prefix) for prefix in ("glyphs", "gaps"))
        return GlyphReader(manifest["alphabet"], glyphs, gaps, frozenset(arrays["words"].tobytes().decode().split()))


def _save(path: Path, manifest: Mapping[str, object], arrays: Mapping[str, np.ndarray]) -> None:
    def entry(name: str) -> zipfile.ZipInfo:
        info = zipfile.ZipInfo(name)  # dated 1980, so that the same model gives the same bytes
        info.compress_type = zipfile.ZIP_DEFLATED
        return info

    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(entry(_MANIFEST), json.dumps({"format": FORMAT_VERSION, **manifest}, indent=2))
        for name, array in arrays.items():
            with archive.open(entry(f"{name}.npy"), "w") as member:
                np.save(member, array, allow_pickle=False)


@contextmanager
def _open(path: Path, kind: str | None = None) -> Iterator[tuple[dict[str, Any], NpzFile]]:
    """A file's manifest and arrays. A part that the caller finds missing is reported as the file's fault."""
    try:
        with path.open("rb") as file, NpzFile(file, allow_pickle=False) as arrays:
            manifest = json.loads(bytes(arrays[_MANIFEST]))
            if manifest["format"] > FORMAT_VERSION:
                raise ModelFileError(f"{path} was written by a newer Textsift (model format {manifest['format']}).")
            if kind not in (None, manifest["kind"]):
                raise ModelFileError(f"{path} holds a {manifest['kind']} model, where a {kind} model is needed.")
            yield manifest, arrays
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError) as error:
        raise ModelFileError(f"{path} is not a Textsift model file: {error}") from error
