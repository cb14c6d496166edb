"""Between the engine's results and a run's rows."""

from collections.abc import Callable, Iterable, Sequence

from django.db.models import QuerySet

from webapp.accounts import batches
from webapp.detections.models import Line, Page, Run
from webapp.engine import results
from webapp.engine.video import pipeline, spans
from webapp.jobs.claims import Claim

SHARED = ("polygon", "verifier_score", "text", "confidence", "start", "end", "role")  # by a row and a result

Enter = Callable[[Claim, Run], None]  # makes a run's saved pages the asset's text; the review app does that


def save_page(claim: Claim, run: Run, result: results.PageResult, progress: float, also: Callable[[], None]) -> None:
    """In as many steps as its lines need. `also` runs in the last, which makes the page count as saved."""
    delete_pages(run.pages.filter(stage=Page.Stage.DRAFT), claim.step)  # that of an earlier attempt
    page = Page(run=run, number=result.number, width=result.width, height=result.height)
    rows = [*_rows(page, result.lines, rejected=False), *_rows(page, result.rejected, rejected=True)]
    for batch, is_last in batches.of(rows):
        with claim.step(progress if is_last else None, resumable=is_last):
            page.stage = Page.Stage.SAVED if is_last else Page.Stage.DRAFT
            page.save()
            Line.objects.bulk_create(batch)
            if is_last:
                also()


def delete_pages(pages: QuerySet[Page], step: batches.Step) -> None:
    if keys := list(pages.values_list("pk", flat=True)):
        batches.delete(Line.objects.filter(page__in=pages), step)
        batches.delete(Page.objects.filter(pk__in=keys), step)


def add_pieces(run: Run, number: int, found: Sequence[results.Line]) -> None:
    """Lines of a video's span as they ended, before they are joined and given their roles."""
    size = {"width": run.asset.width, "height": run.asset.height}
    page, _ = Page.objects.get_or_create(run=run, number=number, stage=Page.Stage.PIECES, defaults=size)
    Line.objects.bulk_create(_rows(page, found, rejected=False, first=page.lines.count()))


def pieces(run: Run) -> tuple[list[results.Line], results.Timing]:
    """All that has been read of a video."""
    found = {
        page.number: [as_result(line) for line in page.lines.iterator()]
        for page in run.pages.filter(stage=Page.Stage.PIECES)
    }
    watched = [
        spans.SpanResult(span.bounds, found.get(span.number, []), span.timing, span.ran_out)
        for span in run.spans.defer("place")
    ]
    return spans.join(watched) if watched else (found.get(1, []), run.timing)


def _rows(page: Page, lines: Iterable[results.Line], *, rejected: bool, first: int = 0) -> list[Line]:
    return [
        Line(
            page=page,
            rejected=rejected,
            position=position,
            words=[[word.confidence, word.polygon] for word in line.words],
            characters=[[glyph.confidence, glyph.runners_up] for glyph in line.characters],
            path=line.path,
            **{name: getattr(line, name) for name in SHARED},
        )
        for position, line in enumerate(lines, first)
    ]


def glyphs(line: Line) -> tuple[results.Glyph, ...]:
    return tuple(results.Glyph(text, *rest) for text, rest in zip(line.text, line.characters, strict=True))


def as_result(line: Line, *, with_characters: bool = True) -> results.Line:
    words = tuple(results.WordBox(text, *rest) for text, rest in zip(line.text.split(), line.words, strict=True))
    shared = {name: getattr(line, name) for name in SHARED}
    characters = glyphs(line) if with_characters else ()
    return results.Line(words=words, characters=characters, path=tuple(line.path), **shared)


def video_so_far(run: Run) -> tuple[results.PageResult, results.Timing]:
    """What a run would give if the video held no more than has been read."""
    found, timing = pieces(run)
    return pipeline.conclude(found, run.asset.frame_size, timing), timing
