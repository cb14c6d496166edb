"""Dervisevic's comparison of features and classifiers on lone characters, and what that paper left for later."""

import string
import time
from collections import Counter
from dataclasses import replace
from functools import lru_cache

import numpy as np

from recognizer.glyphs import isolated
from webapp.engine.datasets.sealed import Sealed
from webapp.engine.studies import synthetic_data
from webapp.engine.studies.findings import Findings
from webapp.engine.training import evaluation, folds, glyphs
from webapp.engine.training.progress import Monitor
from webapp.engine.training.settings import Settings

FEW_FONTS = 47  # the paper's first set
FEATURES = ("pixels", "tensor", "hessian", "edges", "directions")
CLASSIFIERS = ("tree", "bayes", "complement-bayes", "linear-svm", "svm", "mlp")
_COMBINED = (("pixels", "tensor"), ("pixels", "tensor", "hessian", "edges"), ("pixels", "directions"))
_CURVE = (2, 4, 8, 16, 32, 64, 128)  # samples of each character
_MOST_GLYPHS = 15_000  # in a cell with every character; there are few such cells
_MOST_ON_THE_GRID = 6500  # in each cell of the main grid, which is enough for the paper's 238 fonts
_COSTS = {"mlp": 4, "svm": 1.2, "linear-svm": 1, "tree": 1}  # of a cell, roughly; the others cost next to nothing


def capitals_of(samples: Sealed) -> str:
    """Or every character, in a set that is not mainly Latin letters."""
    present = set(samples.labels)
    return "".join(sorted(found if len(found := present & set(string.ascii_uppercase)) >= 20 else present))


def run(samples: Sealed, findings: Findings, monitor: Monitor, seed: int) -> None:
    everything, capitals = "".join(sorted(set(samples.labels))), capitals_of(samples)
    available = max(Counter(samples.labels).values())
    most = min(available, _MOST_ON_THE_GRID // len(capitals))
    _note(samples, findings, available, most)
    whole = Settings("glyphs", seed=seed, alphabet=capitals, most_of_each=most)
    cells = [
        (f"capitals-{count}", replace(whole, features=(feature,), classifier=classifier, most_of_each=count), 0)
        for count in sorted({min(FEW_FONTS, most), most})
        for feature in FEATURES
        for classifier in CLASSIFIERS
    ]
    if everything != capitals:
        wider = replace(whole, alphabet=everything, most_of_each=min(available, _MOST_GLYPHS // len(everything)))
        cells += [
            ("all", replace(wider, features=(f,), classifier=c), 0) for f in FEATURES[::4] for c in ("svm", "mlp")
        ]
    cells += [
        ("combined", replace(whole, features=f, classifier=c), 0) for f in _COMBINED for c in ("linear-svm", "svm")
    ]
    steps = [count for count in _CURVE if count < most * (1 - 1 / folds.FOLDS)]
    cells += [
        ("curve", replace(whole, features=(f,), classifier="svm"), count) for f in FEATURES[::4] for count in steps
    ]

    monitor.begin("extracting features", 0, 0.03)
    bench = _Bench(samples, findings, monitor, samples.among(range(len(samples)), "", most))
    costs = [
        _COSTS.get(s.classifier, 0.1) * len(s.features) * len(s.alphabet) * (n or s.most_of_each) for _, s, n in cells
    ]
    shares = 0.03 + 0.97 * np.cumsum([0, *costs]) / sum(costs)
    for done, (part, settings, count) in enumerate(cells):
        monitor.begin(str(replace(settings, alphabet="", most_of_each=0))[:80], shares[done], shares[done + 1])
        bench.measure(part, settings, count)


class _Bench:
    def __init__(self, samples: Sealed, findings: Findings, monitor: Monitor, indexes: list[int]) -> None:
        self._samples, self._findings, self._monitor = samples, findings, monitor
        self._pictures = {
            i: isolated.normalise([isolated.ink_of(samples[i].region)])[0] for i in monitor.through(indexes)
        }
        self._described = lru_cache(maxsize=1)(self._describe)
        first = np.concatenate(
            [self._pictures[index] for index in samples.among(indexes, capitals_of(samples), 1)[:12]]
        )
        side = isolated.SIDE
        maps = [1 - isolated.describe(first, (name,)).reshape(-1, side, side) for name in FEATURES[:4]]
        findings.show("features", "Pixels, structure tensor, Hessian and edges", [list(row) for row in maps])

    def _describe(self, indexes: tuple[int, ...], features: tuple[str, ...]) -> np.ndarray:
        pictures = np.concatenate([self._pictures[index] for index in indexes])
        return np.concatenate(
            [isolated.describe(pictures[at : at + 1000], features) for at in range(0, len(indexes), 1000)]
        )

    def measure(self, part: str, settings: Settings, trained_on: int) -> None:
        """By cross-validation. With `trained_on`, each fold learns from only so many samples of each character."""
        samples, started = self._samples, time.monotonic()
        indexes = np.array(samples.among(self._pictures, settings.alphabet, settings.most_of_each))
        alphabet, classes = np.unique(np.array(samples.labels)[indexes], return_inverse=True)
        sources, split = np.array(samples.sources)[indexes], []
        each = trained_on or glyphs.most_glyphs(settings.classifier) // len(alphabet)
        for inside, outside in folds.by_source(sources, classes, _fold_count(set(sources)), settings.seed):
            split.append((np.searchsorted(indexes, samples.among(indexes[inside].tolist(), "", each)), outside))
        features = self._described(tuple(indexes.tolist()), settings.features)
        scores = glyphs.cross_validate(settings.classifier, features, classes, split, settings.seed, self._monitor)
        labels, given = alphabet[classes].tolist(), alphabet[scores.argmax(axis=1)].tolist()
        measures, cells = (
            evaluation.measures(labels, given),
            evaluation.confusion(list(zip(indexes.tolist(), labels, given, strict=True))),
        )
        count = trained_on or settings.most_of_each
        more = {
            "fonts": count if self._findings.is_rendered else None,
            "samples_of_each": count,
            "characters": len(alphabet),
            "seconds": round(time.monotonic() - started),
            "confused": evaluation.most_confused(cells),
        }
        saved = replace(settings, most_of_each=count)
        row = self._findings.add(part, saved, 1 - measures["accuracy"], **measures, **more)
        if part != "curve":
            self._keep_matrix(
                part, row["error"], saved, [{name: c[name] for name in ("label", "given", "count")} for c in cells]
            )

    def _keep_matrix(self, part: str, error: float, settings: Settings, cells: list[dict[str, object]]) -> None:
        """That of each part's best cell, and those of the cell that did best in the paper."""
        matrix, kept = {"part": part, "settings": str(settings), "cells": cells}, self._findings.matrices
        if error <= min(row["error"] for row in self._findings.rows if row["part"] == part):
            kept[:] = [
                *(each for each in kept if (each["part"], each["why"]) != (part, "best")),
                {**matrix, "why": "best"},
            ]
        if (settings.features, settings.classifier) == (("pixels",), "linear-svm"):
            kept.append({**matrix, "why": "paper"})


def _fold_count(sources: set[str]) -> int:
    return min(len(sources), folds.FOLDS) if len(sources) > 1 else folds.FOLDS


def _note(samples: Sealed, findings: Findings, available: int, most: int) -> None:
    sources = set(samples.sources)
    if findings.is_rendered:
        findings.notes.append(f"Rendered from {available} fonts of {len(sources)} families.")
        if available < synthetic_data.FONTS:
            shortage = f"Only {available} usable fonts are installed; the paper had {synthetic_data.FONTS}."
            findings.notes.append(f"{shortage} {synthetic_data.MORE_FONTS}")
    else:
        findings.notes.append(
            f"{len(samples):,} samples from {len(sources):,} sources. Up to {most} of each character are used."
        )
    if len(sources) > 1:
        findings.notes.append(
            f"Cross-validation has {_fold_count(sources)} folds, and no font family or source is in two of them."
        )
    else:
        findings.notes.append("All samples have one source, so the folds are random, and the figures flatter.")
