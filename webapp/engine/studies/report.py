"""A study's findings as sections of HTML, and as one page that needs no other file."""

import json
from collections.abc import Callable, Sequence
from statistics import fmean

from jinja2 import PackageLoader
from markupsafe import Markup

from webapp.engine.paths import FRONT_END
from webapp.engine.reporting import charts, matrices, rendering
from webapp.engine.studies import published
from webapp.engine.studies.catalogue import STUDIES
from webapp.engine.studies.findings import Findings, Row
from webapp.engine.training.settings import CLASSIFIERS, FEATURES, MEASURES, ratio_name

Section = tuple[str, Markup]  # a title, and HTML
Button = Callable[[int, Markup], str]  # what a page makes of a row's main figure, from the row's number and its HTML

_NAMES = FEATURES["verifier"] | FEATURES["glyphs"] | CLASSIFIERS["glyphs"]
_CLEARLY = 0.5  # points of error by which one classifier must differ from the other
_TEMPLATES = rendering.ENVIRONMENT.overlay(loader=PackageLoader(__package__))


def page(findings: Findings) -> str:
    style = "".join((FRONT_END / "static/css" / name).read_text() for name in ("base.css", "figures.css"))
    context = {"listing": STUDIES[findings.study], "style": Markup(style), "sections": sections(findings)}
    return _TEMPLATES.get_template("page.html").render(context) + "\n"


def results(findings: Findings) -> str:
    return json.dumps({"study": findings.study, "notes": findings.notes, "rows": findings.rows}, indent=1) + "\n"


def sections(findings: Findings, button: Button = lambda number, html: html) -> list[Section]:
    """A study's template gives them by calling `section`. Those that are still empty are left out."""
    found: list[Section] = []

    def section(title: str, caller: Callable[[], Markup]) -> str:
        if html := caller().strip():
            found.append((title, html))
        return ""

    _TEMPLATES.get_template(f"{findings.study}.html").render(
        findings=findings,
        parts=_by_part(findings),
        section=section,
        button=button,
        sweep_chart=_sweep_chart,
        matrix=matrices.table,
        effect_of_unequal_classes=_effect_of_unequal_classes,
        ratio_name=ratio_name,
        published=published,
        measures=MEASURES,
    )
    return found


def _by_part(findings: Findings) -> dict[str, list[Row]]:
    """Each row also gets its number, and the titles of its feature, of its classifier and of both together."""
    parts: dict[str, list[Row]] = {}
    for number, row in enumerate(findings.rows):
        feature = " + ".join(_NAMES[name] for name in row["feature"].split("+"))
        classifier = _NAMES[row["classifier"]]
        titles = {"feature_title": feature, "classifier_title": classifier, "title": f"{feature} · {classifier}"}
        parts.setdefault(row["part"], []).append({**row, "number": number, **titles})
    return parts


def _sweep_chart(rows: Sequence[Row], across: str, up: str, marks: dict[float, str], axes: Sequence[str]) -> Markup:
    """`marks` name the values of the field `across`, which are spaced evenly."""
    curves: dict[str, list[list[float]]] = {}
    for row in rows:
        curves.setdefault(row["title"], []).append([list(marks).index(row[across]), row[up]])
    return charts.lines(curves, axes[0], axes[1], percent=True, marks=list(marks.values()))


def _effect_of_unequal_classes(swept: Sequence[Row]) -> dict[str, float | bool] | None:
    """The points by which each classifier's error changes. None until the sweep has reached its end."""
    ratios = sorted({row["ratio"] for row in swept})
    if ratios[0] * ratios[-1] > 1.01:
        return None

    def mean(classifier: str, *among: float) -> float:
        errors = [row["error"] for row in swept if row["classifier"] == classifier and row["ratio"] in among]
        return 100 * fmean(errors) if errors else 0

    svm, mlp = (mean(name, ratios[0], ratios[-1]) - mean(name, 1) for name in ("svm", "mlp"))
    return {"svm": svm, "mlp": mlp, "is_clear": abs(svm - mlp) >= _CLEARLY}
