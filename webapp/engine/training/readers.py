"""Adapt a line reader to corrected lines: align each to its text, and fit an MLP on the network's columns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import onnx

from recognizer.crops import Region
from recognizer.ctc import alignment, decoding
from recognizer.ctc.adapter import Adapter, with_neighbours
from recognizer.ctc.reader import LineReader
from recognizer.inference import Network
from verifier.ml import mlp_training
from webapp.engine.datasets.sample import DatasetError, Sample
from webapp.engine.training import evaluation, replay
from webapp.engine.training.context import Arrays, FitResult, TrainingContext
from webapp.engine.zoo import serialisation
from webapp.engine.zoo.model_files import NETWORK, ModelFile

MOST_LINES = 4000  # their columns' features must fit in memory
_VIEWS = 480  # of all lines together; each view is in a box that is a little off, as a locator's is
_MOST_VIEWS = 6  # of one line
_AT_ONCE = 16  # lines between two reports of progress
_SURE = 0.9  # a column that the network has right, and this surely, is left to it
_LAYERS = (256,)  # hidden units of the adapter; reading takes time in proportion
_SHOWN = 900_000  # columns that the adapter sees over all epochs, which keeps its time steady
_KEEP = -1  # the target of a column that is left to the network
_BLANK = 0  # the target of a column that shows nothing; any other is a character's code point


def train(context: TrainingContext) -> FitResult:
    base, monitor, seed = context.base, context.monitor, context.settings.seed
    with base.open("lines") as (_, parts):
        network = _with_features(bytes(parts[NETWORK]))
    reader = replace(serialisation.load_line_reader(base, 1), network=Network(network, context.threads))
    chosen = np.random.default_rng(seed).permutation(context.samples.trained)[:MOST_LINES].tolist()
    monitor.begin("extracting features", 0, 0.7)
    columns = context.features(("columns", base.sha256, seed), lambda: _columns(context, reader, chosen))
    targets, classes = np.unique(np.r_[_KEEP, _BLANK, columns["targets"]], return_inverse=True)
    named = ["" if target == _BLANK else chr(target) for target in targets[1:].tolist()]
    extended = [*reader.classes[:-1], *sorted(set(named) - set(reader.classes)), " "]
    monitor.begin("fitting", 0.7, 0.95)
    features = columns["features"]
    unit = float(features[::10].astype(np.float32).std(axis=0).mean()) or 1.0
    hyperparameters = mlp_training.Hyperparameters(
        _LAYERS, int(np.clip(_SHOWN // len(features), 4, 25)), seed, unit, 256, 0.002, 0.01
    )
    mlp = mlp_training.fit(features, classes[2:], len(targets), hyperparameters, monitor.epoch).saved()
    mlp.layers[0][:-1] /= unit
    adapted = replace(reader, classes=extended, adapter=Adapter(mlp, np.array([extended.index(c) for c in named])))
    method = f"An MLP over the columns of {base}, on {len(chosen):,} lines"
    if len(chosen) < len(context.samples.trained):
        method += f" picked at random from {len(context.samples.trained):,}"
    method += ". It overrules the network only in columns like those that the network had wrong."
    return FitResult(
        method, partial(serialisation.pack_adapted_reader, base, network, adapted, context.settings.models)
    )


def _with_features(network: bytes) -> bytes:
    """The values that enter its last matrix product become a second output."""
    model = onnx.load_from_string(network)
    last = next(node for node in reversed(model.graph.node) if node.op_type == "MatMul")
    model.graph.output.append(onnx.helper.make_tensor_value_info(last.input[0], onnx.TensorProto.FLOAT, None))
    return bytes(model.SerializeToString())


def _columns(context: TrainingContext, reader: LineReader, chosen: list[int]) -> Arrays:
    """The features and target of each column: of the lines, and of the replayed ones, where none is overruled."""
    random, replayed = np.random.default_rng(context.settings.seed), replay.lines()
    views = [*chosen * int(np.clip(round(_VIEWS / len(chosen)), 1, _MOST_VIEWS)), *[None] * len(replayed)]
    codes = {character: code for code, character in enumerate(reader.classes)}
    features, targets = [], []
    for start in context.monitor.through(range(0, len(views), _AT_ONCE)):
        batch = [replayed.pop() if at is None else context.samples[at] for at in views[start : start + _AT_ONCE]]
        for index, (probabilities, found), places, _ in reader.columns(
            [_as_located(each.region, random) for each in batch]
        ):
            is_own = views[start + index] is not None
            aimed = _targets(probabilities, places, batch[index].label, codes) if is_own else np.full(len(found), _KEEP)
            if aimed is not None:
                features.append(with_neighbours(found).astype(np.float16))
                targets.append(aimed)
    if len(targets) == views.count(None):
        raise DatasetError("Every line's text is too long for its picture. Check that the labels match the pictures.")
    return {"features": np.concatenate(features), "targets": np.concatenate(targets)}


def _targets(probabilities: np.ndarray, places: np.ndarray, text: str, codes: dict[str, int]) -> np.ndarray | None:
    known = np.array([0 if character == decoding.UPSIDE_DOWN else codes.get(character, 0) for character in text])
    own = np.where(known > 0, probabilities[:, known], 0)
    aligned = alignment.align(own, 1 - probabilities[:, 0], places, text)
    if aligned is None:
        return None
    right = np.where(aligned < 0, probabilities[:, 0], own[np.arange(len(own)), aligned])
    targets = np.where(aligned < 0, _BLANK, np.array([*map(ord, text)])[aligned])
    return np.where(right >= _SURE, _KEEP, targets)


def _as_located(region: Region, random: np.random.Generator) -> Region:
    corners = region.corners
    down = corners[3] - corners[0]
    along = np.array([down[1], -down[0]])
    (top, bottom), (before, after) = random.normal(0.02, 0.06, 2).clip(-0.12, 0.2), random.uniform(-0.05, 0.35, 2)
    moves = [
        -before * along - top * down,
        after * along - top * down,
        after * along + bottom * down,
        bottom * down - before * along,
    ]
    return Region(region.pixels, corners + moves)


def outcomes(
    file: ModelFile, samples: Sequence[Sample], indexes: Sequence[int], threads: int
) -> list[evaluation.Outcome]:
    """With any kind of reader."""
    readings = serialisation.load_reader(file, threads)[0].read([sample.region for sample in samples])
    return [
        evaluation.Outcome(
            index, sample.label, reading.text, round(min((c.confidence for c in reading.characters), default=0), 3)
        )
        for index, sample, reading in zip(indexes, samples, readings, strict=True)
    ]


def measure(file: ModelFile, samples: Sequence[Sample], indexes: Sequence[int], threads: int) -> evaluation.Report:
    return evaluation.of_lines(outcomes(file, samples, indexes, threads))
