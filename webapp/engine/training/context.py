"""What each kind of training is handed, and what it gives back."""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from webapp.engine.datasets.sealed import Sealed
from webapp.engine.training.progress import Monitor
from webapp.engine.training.settings import Settings
from webapp.engine.zoo.model_files import ModelFile

Arrays = dict[str, np.ndarray]
_FEATURES_VERSION = 1  # raise it when any feature changes, so that no cache is taken for the new one


@dataclass(frozen=True)
class TrainingContext:
    """`base` is the shipped model that is to be beaten. Features are kept in `cache`, which is this set's own."""

    samples: Sealed
    settings: Settings
    base: ModelFile
    monitor: Monitor
    cache: Path | None = None
    threads: int = 1

    def features(self, key: object, extract: Callable[[], Arrays]) -> Arrays:
        """`key` must hold all that `extract` depends on, bar the samples."""
        if self.cache is None:
            return extract()
        path = self.cache / f"{hashlib.sha256(repr((_FEATURES_VERSION, key)).encode()).hexdigest()[:32]}.npz"
        if not path.exists():
            arrays = extract()
            self.cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.cache) as scratch:
                np.savez(Path(scratch, path.name), allow_pickle=False, **arrays)
                Path(scratch, path.name).replace(path)
            return arrays
        with np.load(path) as saved:
            return dict(saved)


@dataclass(frozen=True)
class FitResult:
    """`method` says how it was fitted, and names any approximation. `pack` takes what the manifest is to record."""

    method: str
    pack: Callable[[dict[str, object]], ModelFile]
