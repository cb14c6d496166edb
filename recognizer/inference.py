"""Run an ONNX network on the CPU."""

import os
from functools import cache
from typing import Any

import numpy as np


@cache
def runtime() -> Any:
    """It is loaded when it is first needed, since a web process runs no network."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # must be set before the import
    import onnxruntime

    return onnxruntime


def _errors(*more: str) -> tuple[type[Exception], ...]:
    names = ("Fail", "InvalidArgument", "InvalidGraph", "InvalidProtobuf", "NotImplemented", *more)
    return tuple(getattr(runtime().capi.onnxruntime_pybind11_state, name) for name in names)


class Network:
    def __init__(self, content: bytes, threads: int) -> None:
        """Raises ValueError if `content` is no network."""
        options = runtime().SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # it plans memory anew for each shape, and nearly every shape is new
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # other workers need the cores
        try:
            self._session = runtime().InferenceSession(content, options, providers=["CPUExecutionProvider"])
        except _errors() as error:
            raise ValueError(f"the network cannot be loaded ({str(error).strip()})") from error
        self.output_size = self._session.get_outputs()[0].shape[-1]  # a name, if it varies
        self._input = self._session.get_inputs()[0].name

    def run(self, batch: np.ndarray) -> np.ndarray:
        return self.outputs(batch)[0]

    def outputs(self, batch: np.ndarray) -> list[np.ndarray]:
        """Raises ValueError if the network does not take such a batch."""
        try:
            outputs: list[np.ndarray] = self._session.run(None, {self._input: batch})
        except _errors("RuntimeException") as error:
            raise ValueError(f"the network cannot be run ({str(error).strip()})") from error
        return outputs
