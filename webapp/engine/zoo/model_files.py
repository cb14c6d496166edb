"""Model files: a ZIP of `manifest.json` and either NumPy arrays or an ONNX network. Loading one runs no code."""

import hashlib
import io
import json
import logging
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.lib.npyio import NpzFile

from webapp.engine.errors import Invalid, Readable

logger = logging.getLogger(__name__)

SHIPPED = Path(__file__).parent / "shipped"
FORMAT_VERSION = 1  # a file of a later version is refused
NETWORK = "network.onnx"  # the part that holds an ONNX network
WORDS = "words"  # the part that holds the word list
LARGEST = 500 * 10**6  # bytes when unpacked; this stops a ZIP bomb
_MANIFEST = "manifest.json"


class ModelFileError(Exception):
    """The message names the file and the cause."""


def label(name: str, sha256: str) -> str:
    """What a result calls a model."""
    return f"{name}@{sha256[:8]}"


@dataclass(frozen=True)
class ModelFile:
    """`origin` is what a message calls the file."""

    origin: str
    content: bytes = field(repr=False)

    @classmethod
    def read(cls, path: Readable) -> Self:
        try:
            return cls(str(path), path.read_bytes())
        except OSError as error:
            raise ModelFileError(f"{path} cannot be opened: {error.strerror}.") from error

    @classmethod
    def pack(
        cls, origin: str, manifest: Mapping[str, object], parts: Mapping[str, np.ndarray | bytes], compress: bool = True
    ) -> Self:
        def entry(name: str) -> zipfile.ZipInfo:
            info = zipfile.ZipInfo(name)  # dated 1980, so that the same model gives the same bytes
            info.compress_type = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
            return info

        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr(entry(_MANIFEST), json.dumps({"format": FORMAT_VERSION, **manifest}, indent=2))
            for name, part in parts.items():
                if isinstance(part, bytes):
                    archive.writestr(entry(name), part)
                else:
                    with archive.open(entry(f"{name}.npy"), "w") as member:
                        np.save(member, part, allow_pickle=False)
        return cls(origin, content.getvalue())

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @cached_property
    def kind_and_name(self) -> tuple[str, str]:
        with self.open() as (manifest, _):
            return manifest["kind"], manifest["name"]

    def __str__(self) -> str:
        return label(self.kind_and_name[1], self.sha256)

    @contextmanager
    def open(self, *kinds: str) -> Iterator[tuple[dict[str, Any], NpzFile]]:
        """The manifest and the parts. A part that the caller finds missing or wrong is reported as the file's fault."""
        try:
            with NpzFile(io.BytesIO(self.content), allow_pickle=False) as parts:
                if parts.zip and sum(entry.file_size for entry in parts.zip.infolist()) > LARGEST:
                    raise ModelFileError(f"{self.origin} unpacks to more than {LARGEST // 10**6} MB.")
                manifest = json.loads(bytes(parts[_MANIFEST]))
                if (version := manifest["format"]) > FORMAT_VERSION:
                    raise ModelFileError(f"{self.origin} was written by a newer Textsift (model format {version}).")
                if kinds and manifest["kind"] not in kinds:
                    needed = " or ".join(kinds)
                    raise ModelFileError(f"{self.origin} holds a {manifest['kind']} model, not a {needed} model.")
                yield manifest, parts
        except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, TypeError, ValueError) as error:
            logger.info("A model file was refused: %r", error)
            cause = error if isinstance(error, Invalid) else "it is cut short, damaged or of another kind"
            advice = "Download or train it again."
            raise ModelFileError(f"{self.origin} is not a model that Textsift can use: {cause}. {advice}") from error
