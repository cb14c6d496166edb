"""How a model did on samples that it had not seen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from sklearn import metrics

Report = dict[str, Any]
_MEASURES = ("accuracy", "precision", "recall", "f1", "f2", "kappa")
NOTHING = "∅"  # what a dropped character was read as, and what an invented one was
_SAMPLES_IN_A_CELL = 200  # of the confusion matrix, which its page shows
_MISTAKES = 24  # the worst ones, which the version's page shows
_CONFUSED_PAIRS = 6  # that fit in a table's cell
_ROC_POINTS = 101  # enough for a smooth curve


@dataclass(frozen=True)
class Outcome:
    sample: int
    label: str
    given: str
    confidence: float


def measures(labels: Sequence[str], given: Sequence[str], positive: str | None = None) -> dict[str, float]:
    """Precision, recall and the F's are those of the `positive` class or, with none, means over the true classes."""
    classes = [positive] if positive else sorted(set(labels) - {NOTHING})
    options = {"labels": classes, "average": "macro", "zero_division": 0}
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(labels, given, **options)
    kappa = metrics.cohen_kappa_score(labels, given) if len({*labels, *given}) > 1 else 1
    values = (
        metrics.accuracy_score(labels, given),
        precision,
        recall,
        f1,
        metrics.fbeta_score(labels, given, beta=2, **options),
        kappa,
    )
    return {name: round(float(value), 4) for name, value in zip(_MEASURES, values, strict=True)}


def of_classes(
    outcomes: Sequence[Outcome], truths: np.ndarray, scores: np.ndarray, positive: str | None = None
) -> Report:
    """`truths` and `scores` are alike in shape, and give the ROC."""
    pairs = [(outcome.sample, outcome.label, outcome.given) for outcome in outcomes]
    return _report(outcomes, pairs, truths.ravel(), scores.ravel(), positive)


def of_lines(outcomes: Sequence[Outcome]) -> Report:
    """The measures are over characters. The ROC shows how well confidence tells right lines from wrong ones."""
    pairs = []
    for outcome in outcomes:
        for step in Levenshtein.opcodes(outcome.label, outcome.given):
            label, given = outcome.label[step.src_start : step.src_end], outcome.given[step.dest_start : step.dest_end]
            size = max(len(label), len(given))
            pairs += [
                (outcome.sample, *pair)
                for pair in zip(label.ljust(size, NOTHING), given.ljust(size, NOTHING), strict=True)
            ]
    right = np.array([outcome.label == outcome.given for outcome in outcomes])
    report = _report(outcomes, pairs, right, np.array([outcome.confidence for outcome in outcomes]), None)
    report["measures"] |= {"character_error": character_error(outcomes), "lines_right": round(float(right.mean()), 4)}
    return report


def character_error(outcomes: Sequence[Outcome]) -> float:
    edits = sum(Levenshtein.distance(outcome.label, outcome.given) for outcome in outcomes)
    return round(edits / sum(len(outcome.label) for outcome in outcomes), 4)


def confusion(pairs: Sequence[tuple[int, str, str]]) -> list[dict[str, Any]]:
    """The cells that are not empty, each with its count and some of its samples."""
    cells = defaultdict(list)
    for sample, label, given in pairs:
        cells[label, given].append(sample)
    return [
        {
            "label": label,
            "given": given,
            "count": len(samples),
            "samples": list(dict.fromkeys(samples))[:_SAMPLES_IN_A_CELL],
        }
        for (label, given), samples in sorted(cells.items())
    ]


def most_confused(cells: Sequence[dict[str, Any]]) -> list[list[Any]]:
    """The commonest mistakes among a confusion's cells: each as its label, the answer, and a count."""
    wrong = sorted((cell for cell in cells if cell["label"] != cell["given"]), key=lambda cell: -cell["count"])
    return [[cell["label"], cell["given"], cell["count"]] for cell in wrong[:_CONFUSED_PAIRS]]


def _report(
    outcomes: Sequence[Outcome],
    pairs: Sequence[tuple[int, str, str]],
    truths: np.ndarray,
    scores: np.ndarray,
    positive: str | None,
) -> Report:
    wrong = [outcome for outcome in outcomes if outcome.label != outcome.given]
    wrong.sort(key=lambda outcome: -Levenshtein.normalized_distance(outcome.label, outcome.given) - outcome.confidence)
    report: Report = {
        "count": len(outcomes),
        "measures": measures([label for _, label, _ in pairs], [given for *_, given in pairs], positive),
        "confusion": confusion(pairs),
        "mistakes": [vars(outcome) for outcome in wrong[:_MISTAKES]],
        "roc": [],
    }
    if 0 < truths.sum() < len(truths):
        false, true, _ = metrics.roc_curve(truths, scores)
        steps = np.linspace(0, 1, _ROC_POINTS) ** 2
        report["roc"] = [[0, 0], *np.c_[steps, np.interp(steps, false, true)].round(4).tolist()]
        report["measures"]["auc"] = round(float(metrics.auc(false, true)), 4)
    return report
