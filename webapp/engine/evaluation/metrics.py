"""How well pictures were read: the words that are right and in the right place, and whether confidence foretold it.

A word is a run of two or more letters or digits, without case. So labels of words and of lines both serve.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from webapp.engine.datasets.labels import Label
from webapp.engine.geometry import quads
from webapp.engine.results import Line, Polygon

_MOST_THICKNESS_RATIO = 5  # or one box around the whole picture would be in every place
_CONFIDENCE_BINS = 10  # as is usual for the expected calibration error


@dataclass
class Tally:
    labelled: int = 0
    right: int = 0
    wrong: int = 0
    lines: int = 0
    verdicts: list[tuple[float, bool]] = field(default_factory=list)  # each line's confidence, and if all is right

    def add(self, labels: Sequence[Label], lines: Sequence[Line]) -> None:
        self.labelled += sum(len(list(_words(label.text, label.polygon))) for label in labels if not label.ignored)
        self.lines += len(lines)
        for line, words in zip(lines, judge(labels, lines), strict=True):
            outcomes = [outcome for word in words for outcome in word]
            self.right += sum(outcomes)
            self.wrong += len(outcomes) - sum(outcomes)
            if outcomes and line.confidence is not None:
                self.verdicts.append((line.confidence, all(outcomes)))

    def summary(self) -> dict[str, float]:
        if not self.labelled:
            return {"false_lines": self.lines}
        confidence, is_right = np.reshape(self.verdicts, (-1, 2)).T
        bins = np.minimum(confidence * _CONFIDENCE_BINS, _CONFIDENCE_BINS - 1).astype(int)
        is_wrong = 1 - is_right[np.argsort(confidence, kind="stable")]  # in the order of the review queue
        shares = {
            "precision": self.right / max(self.right + self.wrong, 1),
            "recall": self.right / self.labelled,
            "f1": 2 * self.right / (self.labelled + self.right + self.wrong),
            "calibration_error": np.abs(np.bincount(bins, confidence - is_right)).sum() / max(len(bins), 1),
            "wrong_in_first_fifth": is_wrong[: len(is_wrong) // 5].sum() / max(is_wrong.sum(), 1),
        }
        return {"words": self.labelled, **{name: round(float(share), 4) for name, share in shares.items()}}


def judge(labels: Sequence[Label], lines: Sequence[Line]) -> list[list[list[bool]]]:
    """For each line, and each part of it between spaces, whether each word there is right, unless ignored."""
    ignored = [label.polygon for label in labels if label.ignored]
    open_labels = [
        (word, centre, _thickness(label.polygon))
        for label in labels
        if not label.ignored
        for word, centre, _ in _words(label.text, label.polygon)
    ]
    verdicts = []
    for line in lines:
        parts: list[list[bool]] = [[] for _ in line.text.split()]
        for word, centre, part in _words(line.text, line.polygon):
            fitting = (
                index
                for index, (text, place, thickness) in enumerate(open_labels)
                if text == word
                and _holds(line.polygon, place)
                and _thickness(line.polygon) <= _MOST_THICKNESS_RATIO * thickness
            )
            if (match := next(fitting, None)) is not None:
                del open_labels[match]
            if match is not None or not any(_holds(polygon, centre) for polygon in ignored):
                parts[min(part, len(parts) - 1)].append(match is not None)
        verdicts.append(parts)
    return verdicts


def _words(text: str, polygon: Polygon) -> Iterator[tuple[str, list[float], int]]:
    """Each word, its likely centre, and the number of spaces before it."""
    folded, corners = unicodedata.normalize("NFKC", text).casefold(), np.array(polygon)
    for found in re.finditer(r"[^\W_]{2,}", folded):
        span = quads.stretch(corners, *np.divide(found.span(), len(folded))) if len(corners) == 4 else corners
        yield found[0], span.mean(axis=0).tolist(), folded.count(" ", 0, found.start())


def _holds(polygon: Polygon, point: list[float]) -> bool:
    return cv2.pointPolygonTest(np.array(polygon, np.float32), point, measureDist=False) >= 0


def _thickness(polygon: Polygon) -> float:
    corners = np.array(polygon, np.float32)
    return 2 * cv2.contourArea(corners) / (cv2.arcLength(corners, closed=True) or 1)
