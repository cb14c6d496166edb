"""Try a stranger's model file before a team may use it. For the sandbox."""

import time
from dataclasses import asdict
from typing import Any

import numpy as np

from webapp.engine.errors import Invalid
from webapp.engine.training.settings import Settings
from webapp.engine.zoo.model_files import NETWORK, ModelFile
from webapp.engine.zoo.names import PRESETS

_OWN_PRESETS = {"", *PRESETS} - {"auto"}  # a reader names the one that it was trained for, or none
_TRIED = 20  # lines; enough to time the model while the upload waits


def examine(file: ModelFile) -> dict[str, Any]:
    """What its manifest says of its training, where that is sound, and its speed here. Raises ModelFileError."""
    from webapp.engine.training import readers, replay, verifiers
    from webapp.engine.zoo import serialisation

    with file.open("verifier", "glyphs", "lines") as (manifest, parts):
        if not str.isprintable(manifest["name"]) or serialisation.own_preset(file) not in _OWN_PRESETS:
            raise Invalid("its name or its preset is not valid")
        if NETWORK in parts:
            _refuse_outside_files(bytes(parts[NETWORK]))
        samples, started = replay.lines()[:_TRIED], time.process_time()
        if manifest["kind"] == "verifier":
            values = verifiers.probabilities(file, samples)
        else:
            values = [outcome.confidence for outcome in readers.outcomes(file, samples, range(_TRIED), 1)]
        if not np.isfinite(values).all():
            raise Invalid("its scores are not numbers")
        summary: dict[str, Any] = {"milliseconds": round(1000 * (time.process_time() - started) / _TRIED, 2)}
        if "settings" in (training := manifest.get("training", {})):
            summary |= {"settings": asdict(Settings(**training["settings"])), "method": str(training["method"])}
            summary |= {name: int(training[name]) for name in ("samples", "count") if name in training}
            for name in {"measures", "before"} & set(training):
                summary[name] = {str(key): float(np.nan_to_num(value)) for key, value in dict(training[name]).items()}
        return summary


def _refuse_outside_files(network: bytes) -> None:
    """ONNX lets a tensor name a file that holds its values."""
    import onnx
    from google.protobuf.message import DecodeError

    try:
        pending: list[Any] = [onnx.load_from_string(network)]
    except DecodeError as error:
        raise Invalid("its network cannot be loaded") from error
    while pending:
        if isinstance(part := pending.pop(), onnx.TensorProto) and part.external_data:
            raise Invalid("its network refers to other files")
        for field, value in part.ListFields():
            if field.message_type:
                pending += [value] if hasattr(value, "ListFields") else value
