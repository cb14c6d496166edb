"""Train the shipped line reader on synthetic lines. Nothing else in Textsift needs PyTorch."""

from pathlib import Path

import cv2

from recognizer.ctc.network import to_onnx
from recognizer.ctc.training import CLASSES, ROUND, train
from webapp.engine.recipes import line_materials
from webapp.engine.zoo import serialisation


def rebuild(materials: Path, out: Path, *, rounds: int, seed: int) -> None:
    cv2.setNumThreads(0)  # lines are made in a forked process, which must inherit no pool of threads
    maker, words, summary = line_materials.load(materials, seed)
    network = train(maker, out / "line-reader.checkpoint", rounds=rounds, seed=seed)
    training = {"seed": seed, "lines": rounds * ROUND, **summary}
    model = serialisation.pack_line_reader(to_onnx(network), CLASSES, words, training)
    (out / "line-reader.zip").write_bytes(model.content)
