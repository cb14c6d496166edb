"""An asset's reviewed text, as the records that the output formats take."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from webapp.assets.models import Asset
from webapp.detections import persistence, sources
from webapp.engine import results
from webapp.engine.export.formats import Detail
from webapp.engine.geometry import quads
from webapp.review import entries
from webapp.review.models import CONFIRMED, Entry


def file_result(asset: Asset, detail: Detail = Detail.CHARACTERS) -> results.FileResult | None:
    """None if nothing of it has been read. Each page's lines are loaded when it is asked for."""
    run = sources.run_of(asset)
    if run is None or not sources.has_text(run):
        return None
    timing = run.timing if asset.is_video else None
    found: Sequence[results.PageResult] = _Pages(asset, detail)
    if not found:
        so_far, timing = persistence.video_so_far(run)
        found = [so_far]
    warnings = run.warnings if run.is_current else ["The reading of this file has not finished."]
    return results.FileResult(asset.name, asset.paged, run.model_names, found, tuple(warnings), timing)


class _Pages(Sequence[results.PageResult]):
    def __init__(self, asset: Asset, detail: Detail) -> None:
        self._asset, self._detail = asset, detail
        self._pages = [page for page in sources.pages_of(asset).values() if not page.error]

    def __len__(self) -> int:
        return len(self._pages)

    def __getitem__(self, index: Any) -> Any:
        page = self._pages[index]
        rows = entries.text_of(self._asset).filter(page=page.number)
        if self._detail >= Detail.WORDS:
            rows = rows.select_related("line").defer(*[] if self._detail == Detail.CHARACTERS else ["line__characters"])
        found = tuple(as_line(entry, self._detail) for entry in rows.iterator())
        return results.PageResult(page.number, page.width, page.height, found)


def as_line(entry: Entry, detail: Detail) -> results.Line:
    """A person's verdict is certain. Words keep the machine's boxes while those still fit."""
    confidence = 1.0 if entry.state in CONFIRMED else entry.confidence or 0.0
    return replace(
        entries.place(entry),
        confidence=confidence,
        words=_words(entry, confidence) if detail >= Detail.WORDS else (),
        characters=glyphs(entry) if detail == Detail.CHARACTERS else (),
        review=entry.state,
    )


def _words(entry: Entry, confidence: float) -> tuple[results.WordBox, ...]:
    texts, machine = list(re.finditer(r"\S+", entry.text)), entry.line
    if machine and machine.polygon == entry.polygon and len(machine.words) == len(texts):
        return tuple(
            results.WordBox(text[0], 1.0 if entry.state in CONFIRMED else own, polygon)
            for text, (own, polygon) in zip(texts, machine.words, strict=True)
        )
    corners = np.array(entry.polygon)
    places = (quads.to_polygon(quads.stretch(corners, *np.divide(text.span(), len(entry.text)))) for text in texts)
    return tuple(results.WordBox(text[0], confidence, place) for text, place in zip(texts, places, strict=True))


def glyphs(entry: Entry) -> tuple[results.Glyph, ...]:
    """With the reader's doubts, until a person has settled them."""
    if entry.line and entry.state not in CONFIRMED and entry.text in entry.line.text:
        first = entry.line.text.index(entry.text)
        return persistence.glyphs(entry.line)[first : first + len(entry.text)]
    return tuple(results.Glyph(character, 1.0) for character in entry.text)
