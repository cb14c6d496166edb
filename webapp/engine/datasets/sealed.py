"""A sealed set: one ZIP that never changes, in the labels.jsonl format, with each sample's side of the split."""

import hashlib
import json
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np

from webapp.engine.datasets import exporting
from webapp.engine.datasets.sample import LINES, Sample
from webapp.engine.errors import Readable

HELD_OUT_SHARE = 0.2  # of each class, which is kept from training so that a model can be measured
_MOST_HELD_OUT = 0.5  # of a class; a large source that would pass this is trained on instead
_LABELS = "labels.jsonl"


def write(path: Path, samples: Iterable[Sample], kind: str) -> None:
    rows = []
    with zipfile.ZipFile(path, "w") as archive:
        for index, sample in enumerate(samples):
            archive.writestr(zipfile.ZipInfo(name := exporting.picture_name(index)), sample.png)  # dated 1980
            rows.append({**exporting.row(name, sample, kind), "origin": sample.origin})
        classes = ["" if kind == LINES else row["words"][0]["text"] for row in rows]
        held = held_out_sources([row["source"] for row in rows], classes)
        text = "".join(json.dumps({**row, "held_out": row["source"] in held}) + "\n" for row in rows)
        archive.writestr(zipfile.ZipInfo(_LABELS), text, zipfile.ZIP_DEFLATED)


def held_out_sources(sources: Sequence[str], classes: Sequence[str]) -> set[str]:
    """About a fifth of each class, and never more than half. Sources go in a fixed order, so versions mostly agree."""
    by_source = defaultdict[str, Counter[str]](Counter)
    for source, label in zip(sources, classes, strict=True):
        by_source[source][label] += 1
    totals, taken, held = Counter(classes), Counter[str](), set()
    for source in sorted(by_source, key=lambda source: hashlib.sha256(source.encode(errors="replace")).digest()):
        counts = by_source[source]
        wanted = sum(size for label, size in counts.items() if taken[label] < HELD_OUT_SHARE * totals[label])
        fits = all(
            taken[label] + size <= max(_MOST_HELD_OUT * totals[label], 1) and taken[label] + size < totals[label]
            for label, size in counts.items()
        )
        if fits and 2 * wanted > counts.total() and taken.total() + counts.total() <= _MOST_HELD_OUT * len(sources):
            held.add(source)
            taken += counts
    return held


class Sealed:
    """Pictures are read as they are wanted. `trained` and `held_out` are indexes."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._rows = [json.loads(row) for row in archive.read(_LABELS).splitlines()]
        self.labels: list[str] = [row["words"][0]["text"] for row in self._rows]
        self.sources: list[str] = [row["source"] for row in self._rows]
        is_held = np.array([row["held_out"] for row in self._rows], bool)
        self.trained: list[int] = np.flatnonzero(~is_held).tolist()
        self.held_out: list[int] = np.flatnonzero(is_held).tolist()

    def among(self, indexes: Iterable[int], alphabet: str = "", most_of_each: int = 0) -> list[int]:
        """Those whose labels are in `alphabet`, and of them the first of each label. Either may be left open."""
        seen = defaultdict[str, Iterator[int]](count)
        wanted = (index for index in indexes if not alphabet or self.labels[index] in alphabet)
        return [index for index in wanted if not most_of_each or next(seen[self.labels[index]]) < most_of_each]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int) -> Sample:
        row = self._rows[index]
        corners = row["words"][0]["polygon"]
        return Sample(self._archive.read(row["image"]), corners, self.labels[index], row["source"], row["origin"])

    def __iter__(self) -> Iterator[Sample]:
        return map(self.__getitem__, range(len(self)))


@contextmanager
def opened(path: Readable) -> Iterator[Sealed]:
    with path.open("rb") as file, zipfile.ZipFile(file) as archive:
        yield Sealed(archive)
