"""Fit the weights that turn a word's signs into its probability of being right, for `acceptance.py`.

    python -m benchmarks.calibrate PRESET LABELLED_FOLDER...

Only every second picture is used, so that the others can test the result.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from recognizer.results import Word
from webapp.config.terminal import choose_preset
from webapp.engine.evaluation import metrics
from webapp.engine.evaluation.benchmark import read_labels
from webapp.engine.media.documents import open_document
from webapp.engine.ocr.pipeline import Pipeline
from webapp.engine.ocr.scoring import CandidateInfo, Rule, signs
from webapp.engine.zoo import presets


@dataclass(frozen=True)
class _Recorder(Rule):
    """Gives each word, in place of a confidence, the index of its signs."""

    seen: list[tuple[float, ...]] = field(default_factory=list)

    def confidence(self, word: Word, context: CandidateInfo) -> float:
        self.seen.append(signs(word, context))
        return float(len(self.seen) - 1)


def examples(pipeline: Pipeline, folder: Path) -> Iterator[tuple[list[tuple[float, ...]], bool]]:
    """The signs of each line's words, and whether the line is right."""
    recorder = _Recorder(**asdict(pipeline.rule))
    for path, labels in sorted(read_labels(folder).items())[::2]:
        with open_document(path) as document:
            lines = replace(pipeline, rule=recorder).read(document.page(1)).lines
        for line, verdicts in zip(lines, metrics.judge(labels, lines), strict=True):
            if any(verdicts):
                yield [recorder.seen[int(word.confidence)] for word in line.words], all(map(all, verdicts))


def fit(pipeline: Pipeline, folders: Sequence[Path]) -> tuple[float, ...]:
    """A line's confidence is the product of its words'. Each folder counts equally, however dense its pages."""
    sets = [list(examples(pipeline, folder)) for folder in folders]
    lines, is_right, weights = zip(*((*pair, 1 / len(pairs)) for pairs in sets for pair in pairs), strict=True)
    found, owners = np.concatenate(lines), np.repeat(range(len(lines)), [len(words) for words in lines])

    def loss(values: np.ndarray) -> float:
        right = -np.bincount(owners, np.logaddexp(0, -found @ values))
        return float(
            -np.dot(weights, np.where(is_right, right, np.log(1e-9 - np.expm1(right)))) + 1e-4 * values @ values
        )

    return tuple(minimize(loss, np.zeros(found.shape[1])).x.round(2).tolist())


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    print(fit(presets.ready(choose_preset(sys.argv[1]), presets.cores()), [Path(name) for name in sys.argv[2:]]))
