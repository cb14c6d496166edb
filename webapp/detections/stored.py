"""Between the engine's results and a run's rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from webapp.detections.models import Line, Page, Run
from webapp.engine import results
from webapp.engine.video import reading, spans

SHARED = ("polygon", "verifier_score", "text", "confidence", "start", "end", "role")  # by a row and a result


def save_page(run: Run, result: results.PageResult) -> None:
    page = Page.objects.create(run=run, number=result.number, width=result.width, height=result.height)
    _save_lines(page, result.lines, rejected=False)
    _save_lines(page, result.rejected, rejected=True)


def add_pieces(run: Run, number: int, found: Sequence[results.Line]) -> None:
    """Lines of a video's span as they ended, before they are joined and given their roles."""
    size = {"width": run.asset.width, "height": run.asset.height}
    page, _ = Page.objects.get_or_create(run=run, number=number, defaults=size)
    _save_lines(page, found, rejected=False, first=page.lines.count())


def pieces(run: Run) -> tuple[list[results.Line], results.Timing]:
    """All that has been read of a video."""
    found = defaultdict[int, list[results.Line]](list)
    for line in Line.objects.filter(page__run=run).select_related("page").iterator():
        found[line.page.number].append(as_result(line))
    watched = [
        spans.Watched(span.bounds, found[span.number], span.timing, span.ran_out) for span in run.spans.defer("place")
    ]
    return spans.join(watched) if watched else (found[1], run.timing)


def _save_lines(page: Page, lines: Iterable[results.Line], *, rejected: bool, first: int = 0) -> None:
    Line.objects.bulk_create(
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
    )


def glyphs(line: Line) -> tuple[results.Glyph, ...]:
    return tuple(results.Glyph(text, *rest) for text, rest in zip(line.text, line.characters, strict=True))


def as_result(line: Line) -> results.Line:
    words = tuple(results.WordBox(text, *rest) for text, rest in zip(line.text.split(), line.words, strict=True))
    shared = {name: getattr(line, name) for name in SHARED}
    return results.Line(words=words, characters=glyphs(line), path=tuple(line.path), **shared)


def video_so_far(run: Run) -> tuple[results.PageResult, results.Timing]:
    """What a run would give if the video held no more than has been read."""
    found, timing = pieces(run)
    return reading.conclude(found, run.asset.frame_size, timing), timing
