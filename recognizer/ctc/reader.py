"""Read whole lines with a CTC network: ours or PP-OCR's, which differ only in their input."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from recognizer.crops import CropSpec, Region
from recognizer.ctc import decoding, preprocessing
from recognizer.ctc.adapter import Adapter
from recognizer.inference import Network
from recognizer.results import Reading

_WIDTH_STEP = 16  # columns; crops are padded to a multiple, and those of one width share a batch
_BATCH_COLUMNS = 1024  # a wider batch leaves the processor's cache, and is slower
_SURE_OF_DIRECTION = 0.9  # PP-OCR is seldom this confident of a line that is upside down
_TURNED_SHARE = 0.1  # of its columns, in which our own network says so


@dataclass(frozen=True)
class InputSpec:
    """How a network wants its lines: `prepare` turns a crop (H, W, 3) into planes (C, H, W), with zero for padding."""

    crop_spec: CropSpec
    prepare: Callable[[np.ndarray], np.ndarray]
    tells_direction: bool


INPUT_SPECS = {
    "grey": InputSpec(CropSpec(22, 11, 5), lambda crop: preprocessing.standardise(crop)[None], tells_direction=True),
    "bgr": InputSpec(CropSpec(32, 10, 8), lambda crop: crop.transpose(2, 0, 1)[::-1] / np.float32(127.5) - 1, False),
}


@dataclass(frozen=True)
class LineReader:
    """`classes` names the network's outputs from the blank, and any that the adapter adds, before the space."""

    network: Network
    classes: Sequence[str]
    input_spec: InputSpec
    words: frozenset[str]
    adapter: Adapter | None = None

    def read(self, regions: Sequence[Region]) -> list[Reading]:
        readings = {}
        for index, (probabilities, *features), places, height in self.columns(regions):
            adapted = (
                self.adapter.apply(probabilities, features[0], len(self.classes)) if self.adapter else probabilities
            )
            readings[index] = self._decode(adapted, places, height)
        return [readings[index] for index in range(len(regions))]

    def columns(self, regions: Sequence[Region]) -> Iterator[tuple[int, list[np.ndarray], np.ndarray, float]]:
        """In any order: a region's index, and the network's outputs (T, ...) for it.

        With them come the columns' centres (T,) and the line's height, as shares of its length.
        """
        crop_spec, crops = (
            self.input_spec.crop_spec,
            [self.input_spec.prepare(self.input_spec.crop_spec.crop(*region)) for region in regions],
        )
        by_width = defaultdict(list)
        for index, crop in enumerate(crops):
            by_width[crop.shape[2] + -crop.shape[2] % _WIDTH_STEP].append(index)
        for width, indexes in by_width.items():
            count = max(_BATCH_COLUMNS // width, 1)
            for chosen in (indexes[at : at + count] for at in range(0, len(indexes), count)):
                batch = np.zeros((len(chosen), *crops[0].shape[:2], width), np.float32)
                for row, index in zip(batch, chosen, strict=True):
                    row[..., : crops[index].shape[2]] = crops[index]
                for index, *outputs in zip(chosen, *self.network.outputs(batch), strict=True):
                    length, steps = crops[index].shape[2] - 2 * crop_spec.margin_x, len(outputs[0])
                    places = ((np.arange(steps) + 0.5) * width / steps - crop_spec.margin_x) / length
                    yield index, outputs, places, crop_spec.text_height / length

    def _decode(self, probabilities: np.ndarray, places: np.ndarray, height: float) -> Reading:
        turned = 0.0
        if self.input_spec.tells_direction:
            code = self.classes.index(decoding.UPSIDE_DOWN)
            turned, probabilities[:, code] = float(probabilities[:, code].mean()), 0
        reading = Reading(decoding.decode(probabilities, self.classes, places, height, self.words))
        doubt = turned > _TURNED_SHARE if self.input_spec.tells_direction else reading.confidence < _SURE_OF_DIRECTION
        return Reading(reading.words, doubt)
