"""Between the engine's results and a run's rows."""

from django.db.models import Prefetch

from webapp.detections.models import Line, Page, Run
from webapp.engine import results


def save_page(run: Run, result: results.PageResult) -> None:
    page = Page.objects.create(run=run, number=result.number, width=result.width, height=result.height)
    Line.objects.bulk_create(
        Line(
            page=page,
            rejected=rejected,
            position=position,
            polygon=line.polygon,
            verifier_score=line.verifier_score,
            text=line.text,
            confidence=line.confidence,
            words=[[word.confidence, word.polygon] for word in line.words],
            characters=[[glyph.confidence, glyph.runners_up] for glyph in line.characters],
        )
        for rejected, lines in ((False, result.lines), (True, result.rejected))
        for position, line in enumerate(lines)
    )


def glyphs(line: Line) -> tuple[results.Glyph, ...]:
    return tuple(results.Glyph(text, *rest) for text, rest in zip(line.text, line.characters, strict=True))


def _words(line: Line) -> tuple[results.WordBox, ...]:
    return tuple(results.WordBox(text, *rest) for text, rest in zip(line.text.split(), line.words, strict=True))


def file_result(run: Run) -> results.FileResult:
    """What the run has read so far, without its rejected candidates."""
    pages = run.pages.filter(error="").prefetch_related(Prefetch("lines", Line.objects.filter(rejected=False)))
    warnings = run.warnings if run.job.state == "done" else ["The reading of this file has not finished."]
    return results.FileResult(
        run.asset.name, run.asset.paged, run.model_names, tuple(map(_page_result, pages)), tuple(warnings)
    )


def _page_result(page: Page) -> results.PageResult:
    lines = (
        results.Line(line.polygon, line.verifier_score, line.text, line.confidence, _words(line), glyphs(line))
        for line in page.lines.all()
    )
    return results.PageResult(page.number, page.width, page.height, tuple(lines))
