"""Between the engine's results and a run's rows."""

from collections.abc import Iterable, Sequence

from django.db.models import Prefetch

from webapp.detections.models import Line, Page, Run
from webapp.engine import results
from webapp.engine.video import reading
from webapp.jobs.models import State

_SHARED = ("polygon", "verifier_score", "text", "confidence", "start", "end", "role")  # by a row and a result


def save_page(run: Run, result: results.PageResult) -> None:
    page = Page.objects.create(run=run, number=result.number, width=result.width, height=result.height)
    _save_lines(page, result.lines, rejected=False)
    _save_lines(page, result.rejected, rejected=True)


def add_pieces(run: Run, found: Sequence[results.Line]) -> None:
    """Lines of a video as they ended, before they are joined and given their roles."""
    size = {"width": run.asset.width, "height": run.asset.height}
    page, _ = Page.objects.get_or_create(run=run, number=1, defaults=size)
    _save_lines(page, found, rejected=False, first=page.lines.count())


def pieces(run: Run) -> list[results.Line]:
    return [as_result(line) for line in Line.objects.filter(page__run=run).iterator()]


def _save_lines(page: Page, lines: Iterable[results.Line], *, rejected: bool, first: int = 0) -> None:
    Line.objects.bulk_create(
        Line(
            page=page,
            rejected=rejected,
            position=position,
            words=[[word.confidence, word.polygon] for word in line.words],
            characters=[[glyph.confidence, glyph.runners_up] for glyph in line.characters],
            path=line.path,
            **{name: getattr(line, name) for name in _SHARED},
        )
        for position, line in enumerate(lines, first)
    )


def glyphs(line: Line) -> tuple[results.Glyph, ...]:
    return tuple(results.Glyph(text, *rest) for text, rest in zip(line.text, line.characters, strict=True))


def as_result(line: Line) -> results.Line:
    words = tuple(results.WordBox(text, *rest) for text, rest in zip(line.text.split(), line.words, strict=True))
    shared = {name: getattr(line, name) for name in _SHARED}
    return results.Line(words=words, characters=glyphs(line), path=tuple(line.path), **shared)


def file_result(run: Run) -> results.FileResult:
    """What the run has read so far, without its rejected candidates."""
    rows = run.pages.filter(error="").prefetch_related(Prefetch("lines", Line.objects.filter(rejected=False)))
    pages = [results.PageResult(p.number, p.width, p.height, tuple(map(as_result, p.lines.all()))) for p in rows]
    asset, warnings = run.asset, run.warnings
    if run.job.state != State.DONE:
        warnings = ["The reading of this file has not finished."]
        if asset.is_video:
            pages = [reading.conclude(page.lines, asset.frame_size, run.timing) for page in pages]
    timing = run.timing if asset.is_video else None
    return results.FileResult(asset.name, asset.paged, run.model_names, tuple(pages), tuple(warnings), timing)
