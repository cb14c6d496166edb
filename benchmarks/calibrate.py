"""Fit the weights that turn a word's signs into its chance of being right, for `acceptance.py`.

    python -m benchmarks.calibrate PRESET LABELLED_FOLDER...

Only every second picture is used, so that the others can test the result.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from recognizer.reading import Word
from webapp.config.terminal import choose_preset
from webapp.engine import metrics, presets
from webapp.engine.acceptance import Context, Rule, signs
from webapp.engine.documents import open_document
from webapp.engine.labels import read_labels
from webapp.engine.pipeline import Pipeline


@dataclass(frozen=True)
class _Recorder(Rule):
    """Gives each word, in place of a confidence, the index of its signs."""

    seen: list[tuple[float, ...]] = field(default_factory=list)

    def confidence(self, word: Word, context: Context) -> float:
        self.seen.append(signs(word, context))
        return float(len(self.seen) - 1)


def examples(pipeline: Pipeline, folders: Sequence[Path]) -> Iterator[tuple[tuple[float, ...], bool]]:
    recorder = _Recorder(**asdict(pipeline.rule))
    for folder in folders:
        for path, labels in sorted(read_labels(folder).items())[::2]:
            with open_document(path) as document:
                lines = replace(pipeline, rule=recorder).read(document.page(1)).lines
            for line, verdicts in zip(lines, metrics.judge(labels, lines), strict=True):
                pairs = zip(line.words, verdicts, strict=True)
                yield from ((recorder.seen[int(word.confidence)], all(verdict)) for word, verdict in pairs if verdict)


def fit(pipeline: Pipeline, folders: Sequence[Path]) -> tuple[float, ...]:
    found, is_right = zip(*examples(pipeline, folders), strict=True)
    return tuple(LogisticRegression(C=10, fit_intercept=False).fit(found, is_right).coef_[0].round(2).tolist())


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    print(fit(presets.ready(choose_preset(sys.argv[1]), presets.cores()), [Path(name) for name in sys.argv[2:]]))
