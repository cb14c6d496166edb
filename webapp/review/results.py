"""An asset's reviewed text, as the records that the output formats take."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from webapp.assets.models import Asset
from webapp.detections import stored
from webapp.detections.models import Run
from webapp.engine import geometry, lines, results
from webapp.review import entries
from webapp.review.models import Entry, State


def source_run(asset: Asset) -> Run | None:
    """The run that the entries come from: the current one or, until there is one, the newest."""
    return (
        asset.runs.select_related("job", "locator", "verifier", "reader").order_by("-is_current", "-created_at").first()
    )


def file_result(asset: Asset) -> results.FileResult | None:
    """None if nothing of it has been read."""
    run = source_run(asset)
    if run is None or not (pages := list(run.pages.filter(error=""))):
        return None
    timing = run.timing if asset.is_video else None
    if asset.is_video and not run.is_current:
        so_far, timing = stored.video_so_far(run)
        found = [so_far]
    else:
        by_page = defaultdict(list)
        for entry in entries.text_of(asset).select_related("line").iterator():
            by_page[entry.page].append(as_line(entry))
        found = [
            results.PageResult(page.number, page.width, page.height, tuple(by_page[page.number])) for page in pages
        ]
    warnings = run.warnings if run.is_current else ["The reading of this file has not finished."]
    return results.FileResult(asset.name, asset.paged, run.model_names, tuple(found), tuple(warnings), timing)


def as_line(entry: Entry) -> results.Line:
    """A person's verdict is certain. Words keep the machine's boxes while those still fit."""
    machine = stored.as_result(entry.line) if entry.line else None
    is_sure = entry.state in (State.ACCEPTED, State.CORRECTED)
    confidence = 1.0 if is_sure else entry.confidence or 0.0
    texts, corners = list(re.finditer(r"\S+", entry.text)), np.array(entry.polygon)
    if machine and machine.polygon == entry.polygon and len(machine.words) == len(texts):
        words = [replace(word, text=text[0]) for word, text in zip(machine.words, texts, strict=True)]
    else:
        places = (
            lines.to_polygon(geometry.stretch(corners, *np.divide(text.span(), len(entry.text)))) for text in texts
        )
        words = [results.WordBox(text[0], confidence, place) for text, place in zip(texts, places, strict=True)]
    return replace(
        entries.place(entry),
        confidence=confidence,
        words=tuple(replace(word, confidence=1.0) if is_sure else word for word in words),
        characters=glyphs(entry),
        review=entry.state,
    )


def glyphs(entry: Entry) -> tuple[results.Glyph, ...]:
    """With the reader's doubts, until a person has settled them."""
    if entry.line and entry.state not in (State.ACCEPTED, State.CORRECTED) and entry.text in entry.line.text:
        first = entry.line.text.index(entry.text)
        return stored.glyphs(entry.line)[first : first + len(entry.text)]
    return tuple(results.Glyph(character, 1.0) for character in entry.text)
