"""A study's findings as sections of HTML, and as one page that needs no other file."""

import json
from collections.abc import Callable, Iterator, Sequence
from html import escape
from statistics import fmean

from webapp.engine.paths import FRONT_END
from webapp.engine.reporting import charts, tables
from webapp.engine.studies import published
from webapp.engine.studies.catalogue import STUDIES
from webapp.engine.studies.findings import Findings, Row
from webapp.engine.training.settings import CLASSIFIERS, FEATURES, MEASURES, ratio_name

Section = tuple[str, str]  # a title, and HTML
Button = Callable[[int, str], str]  # what a page makes of a row's main figure, from the row's number and that HTML

_NAMES = FEATURES["verifier"] | FEATURES["glyphs"] | CLASSIFIERS["glyphs"]
_TURNED_TESTS = {
    "trained": (
        "The turned letters",
        "These are the training pictures themselves, as the paper's 208 appear to be. The paper has all 208 right "
        "and no false acceptance. A letter is right if its own machine accepts it, and scores above every other.",
    ),
    "angles": ("Unseen angles", "The same letters, at 15° and 30° past each angle of the training."),
    "fonts": ("Unseen fonts", "Machines that know one font, on letters of other families at the eight angles."),
    "many": ("Unseen fonts, after learning many", "The same test, for machines that have learnt up to 30 fonts."),
}


def page(findings: Findings) -> str:
    listing = STUDIES[findings.study]
    style = "".join((FRONT_END / "static/css" / name).read_text() for name in ("base.css", "figures.css"))
    body = "".join(
        f'<section class="panel stack"><h2>{escape(title)}</h2>{html}</section>' for title, html in sections(findings)
    )
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{listing.title}</title>'
    top = f"<h1>{listing.title}</h1>{tables.paragraph(listing.about)}"
    return f'<!doctype html><html lang="en">{head}<style>{style}</style><main class="broad">{top}{body}</main></html>\n'


def results(findings: Findings) -> str:
    return json.dumps({"study": findings.study, "notes": findings.notes, "rows": findings.rows}, indent=1) + "\n"


def sections(findings: Findings, button: Button = lambda number, html: html) -> list[Section]:
    writer = _Writer(findings, button)
    found = [("Material", "".join(map(tables.paragraph, findings.notes)) + writer.pictures("features"))]
    found += {"verifier": writer.verifier, "glyphs": writer.glyphs, "rotation": writer.rotation}[findings.study]()
    return [(title, html) for title, html in found if html]


def _name(row: Row, field: str) -> str:
    return " + ".join(_NAMES[name] for name in row[field].split("+"))


def _names(row: Row) -> list[str]:
    return [_name(row, "feature"), _name(row, "classifier")]


def _confused(row: Row) -> str:
    pairs = ", ".join(f"{label}→{given}\N{NO-BREAK SPACE}{count}" for label, given, count in row["confused"])
    return f'<span class="confused">{escape(pairs or "–")}</span>'


def _curves(rows: Sequence[Row], across: str, up: str) -> tuple[dict[str, list[list[float]]], list[float]]:
    """For a chart whose marks are the values of `across`, evenly spaced."""
    marks, curves = list(dict.fromkeys(row[across] for row in rows)), dict[str, list[list[float]]]()
    for row in rows:
        curves.setdefault(" · ".join(_names(row)), []).append([marks.index(row[across]), row[up]])
    return curves, marks


class _Writer:
    def __init__(self, findings: Findings, button: Button) -> None:
        self._findings, self._button = findings, button

    def _part(self, part: str) -> list[Row]:
        return [{**row, "number": number} for number, row in enumerate(self._findings.rows) if row["part"] == part]

    def _figure(self, row: Row, field: str, rivals: Sequence[Row] = ()) -> str:
        is_best = rivals and row["error"] <= min(each["error"] for each in rivals)
        return self._button(
            row["number"], f"<b>{tables.percent(row[field])}</b>" if is_best else tables.percent(row[field])
        )

    def _sweep(
        self, rows: Sequence[Row], across: str, field: str, name: Callable[[float], str], titles: Sequence[str]
    ) -> str:
        curves, marks = _curves(rows, across, field)
        names, cells = [name(mark) for mark in marks], {(" · ".join(_names(row)), row[across]): row for row in rows}
        body = [
            [curve, *(self._figure(cells[curve, m], field) if (curve, m) in cells else "" for m in marks)]
            for curve in curves
        ]
        return charts.lines(curves, titles[0], titles[1], percent=True, marks=names) + tables.table(
            [titles[1], *names], body
        )

    def pictures(self, part: str) -> str:
        html = "".join(tables.picture(each) for each in self._findings.pictures if each["part"] == part)
        return html and f'<div class="columns">{html}</div>'

    def verifier(self) -> Iterator[Section]:
        rows, swept = self._part("main"), self._part("sweep")
        honest = [row for row in rows if row["split"] == "source"]
        shuffled = {(row["feature"], row["classifier"]): row for row in rows if row["split"] == "random"}
        body = []
        for row in honest:
            other = shuffled.get(key := (row["feature"], row["classifier"]))
            errors = [
                self._figure(row, "error", honest),
                self._figure(other, "error") if other else "",
                tables.percent(published.WINDOW_ERRORS.get(key)),
            ]
            times = [f"{row['seconds']:.0f} s", f"{row['microseconds_a_window']:.0f} µs"]
            body.append(
                [
                    *_names(row),
                    *errors,
                    tables.percent(row["region_precision"]),
                    tables.percent(row["region_recall"]),
                    *times,
                ]
            )
        if honest:
            heads = [
                "Feature",
                "Classifier",
                "By source",
                "Random split",
                "The paper",
                "Region precision",
                "Region recall",
                "Fitting",
                "A window",
            ]
            about = (
                "The first three figures are the error on windows, with both classes counting equally. A random "
                "split puts windows of one picture, and even of one line, on both sides, and so it flatters. The "
                "regions are those of the split by source."
            )
            yield "Features and classifiers", tables.paragraph(about) + tables.table(heads, body)
        if swept:
            about = "The training set keeps its size while its classes grow unequal. The test stays the same. "
            figures = self._sweep(
                swept, "ratio", "error", ratio_name, ("Text to the rest, in training", "Window error")
            )
            yield "Unequal classes", tables.paragraph(about + _verdict(swept)) + figures

    def glyphs(self) -> Iterator[Section]:
        unit = "fonts" if self._findings.is_rendered else "samples of each"
        for part in dict.fromkeys(row["part"] for row in self._findings.rows):
            rows = self._part(part)
            size = f"{rows[0]['characters']} characters, {rows[0]['samples_of_each']} {unit}"
            if part == "curve":
                yield (
                    "The learning curve",
                    self._sweep(
                        rows, "samples_of_each", "accuracy", str, (f"{unit.capitalize()} to train on", "Accuracy")
                    ),
                )
            else:
                title = {"all": "Every character", "combined": "Combined features"}.get(part, "Accuracy")
                yield f"{title}: {size}", self._grid(rows) + self._details(part, rows)

    def _grid(self, rows: Sequence[Row]) -> str:
        classifiers, body = list(dict.fromkeys(row["classifier"] for row in rows)), dict[str, list[str]]()
        for row in rows:
            paper = published.ACCURACIES.get((row["fonts"], row["feature"], row["classifier"]))
            beside = (
                f" <small>paper {tables.percent(paper)}</small>" if paper and row["part"].startswith("capitals") else ""
            )
            body.setdefault(_name(row, "feature"), []).append(self._figure(row, "accuracy", rows) + beside)
        return tables.table(
            ["Feature", *(_NAMES[name] for name in classifiers)], [[name, *cells] for name, cells in body.items()]
        )

    def _details(self, part: str, rows: Sequence[Row]) -> str:
        names = ("accuracy", "precision", "recall", "f1", "f2", "kappa")
        body = [[*_names(row), *(f"{row[name]:.3f}" for name in names), _confused(row)] for row in rows]
        html = f"<p>Most confused by the best: {_confused(min(rows, key=lambda row: row['error']))}</p>"
        html += tables.folded(
            "All measures",
            tables.table(["Feature", "Classifier", *(MEASURES[name] for name in names), "Most confused"], body),
        )
        for each in (each for each in self._findings.matrices if each["part"] == part):
            whose = "the best" if each["why"] == "best" else "the paper's method"
            html += tables.folded(
                f"Confusion matrix of {whose}: {each['settings']}", tables.matrix(each["cells"], most=62)
            )
        return html

    def rotation(self) -> Iterator[Section]:
        heads = [
            "Feature",
            "Classifier",
            "Accuracy",
            "Right",
            "Nearest is right",
            "False acceptances",
            "Specificity",
            "Non-letters accepted",
            "Most confused (∅: refused)",
        ]
        for part, (title, about) in _TURNED_TESTS.items():
            if rows := self._part(part):
                body = [
                    [
                        *_names(row),
                        self._figure(row, "accuracy", rows),
                        f"{row['right']} of {row['letters']}",
                        tables.percent(row["nearest"]),
                        str(row["false_acceptances"]),
                        f"{row['specificity']:.2%}",
                        tables.percent(row["non_letters_accepted"]),
                        _confused(row),
                    ]
                    for row in rows
                ]
                yield title, tables.paragraph(about) + tables.table(heads, body) + _why_not(rows)
        if noisy := self._part("noise"):
            yield (
                "Noise",
                self._sweep(noisy, "noise", "error", lambda share: f"{100 * share:g}%", ("Pixels flipped", "Error")),
            )
        yield "Letters that a turn makes alike", self.pictures("alike")


def _why_not(rows: Sequence[Row]) -> str:
    if not any(row["part"] == "trained" and row["false_acceptances"] for row in rows):
        return ""
    return tables.paragraph(
        "Why not all: the paper trains each machine against non-letters alone, so nothing tells it to refuse another "
        "letter, and letters with much the same sums of ink accept each other. The last column names them."
    )


def _verdict(swept: Sequence[Row]) -> str:
    """On the paper's claim that the SVM suffers less, once the sweep has reached its end."""
    ratios = sorted({row["ratio"] for row in swept})
    if ratios[0] * ratios[-1] > 1.01:
        return ""

    def mean(classifier: str, *among: float) -> float:
        errors = [row["error"] for row in swept if row["classifier"] == classifier and row["ratio"] in among]
        return 100 * fmean(errors) if errors else 0

    svm, mlp = (mean(name, ratios[0], ratios[-1]) - mean(name, 1) for name in ("svm", "mlp"))
    finding = (
        "neither clearly suffers less"
        if abs(svm - mlp) < 0.5
        else "the SVM suffers less, as the paper claims"
        if svm < mlp
        else "the MLP suffers less, against the paper's claim"
    )
    changes = f"the SVM's error changes by {svm:+.1f} points, and the MLP's by {mlp:+.1f}"
    return f"From equal classes to the two extremes {changes}: {finding}."
