"""The text that a PDF's page has of its own. A word must be found once, so ours may not lie on top of it."""

import ctypes
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np
import pikepdf
import pypdfium2
from pypdfium2 import raw
from rapidfuzz import fuzz

from webapp.engine import search_keys
from webapp.engine.export.pdf.text_layer import Row

_INVISIBLE = 3  # a text rendering mode
_SETS_INVISIBLE = re.compile(rb"(?<![\d.])3\s+Tr")
_SHOWING = ("Tj", "TJ", "'", '"')
_SAME_WORD = 75  # percent; a word that was read with a slip is still the page's own


def remove_invisible(page: pikepdf.Page) -> None:
    """That of an earlier OCR, which ours replaces. The page looks the same without it."""
    page.contents_coalesce()
    contents = [page.obj.Contents] if "/Contents" in page.obj else []
    for stream in (*contents, *_forms(page.obj, set())):
        if _SETS_INVISIBLE.search(stream.read_bytes()):
            stream.write(pikepdf.unparse_content_stream(list(_visible(pikepdf.parse_content_stream(stream)))))


def _forms(holder: pikepdf.Object, seen: set[tuple[int, int]]) -> Iterator[pikepdf.Object]:
    for _, part in holder.get("/Resources", pikepdf.Dictionary()).get("/XObject", pikepdf.Dictionary()).items():
        if isinstance(part, pikepdf.Stream) and part.get("/Subtype") == "/Form" and part.objgen not in seen:
            seen.add(part.objgen)
            yield part
            yield from _forms(part, seen)


Instruction = pikepdf.ContentStreamInstruction | pikepdf.ContentStreamInlineImage


def _visible(instructions: Sequence[Instruction]) -> Iterator[Instruction]:
    """A block of text loses its words only if none of them shows: each word's place follows from the one before."""
    modes, block, shows = [0], list[Instruction](), False
    for each in instructions:
        name = str(each.operator)
        if name == "q":
            modes.append(modes[-1])
        elif name == "Q" and len(modes) > 1:
            modes.pop()
        elif name == "Tr" and each.operands:
            modes[-1] = int(each.operands[0])
        shows |= name in _SHOWING and modes[-1] != _INVISIBLE
        block.append(each)
        if name == "ET":
            yield from (part for part in block if shows or str(part.operator) not in _SHOWING)
            block, shows = [], False
    yield from block


def missing_from(page: pypdfium2.PdfPage, rows: Sequence[Row], to_pixels: pikepdf.Matrix) -> list[Row]:
    """The rows, without the words that the page's visible text already has in their place."""
    letters, centres = _visible_letters(page, to_pixels)
    if not letters.size:
        return list(rows)
    left = []
    for row in rows:
        (across, down), offsets = row.direction, centres - row.origin
        along, above = offsets @ (across, down), offsets @ (down, -across)
        is_in_it = (along > row.words[0][1] - row.size) & (along < row.words[-1][2] + row.size)
        own = search_keys.exact_key(
            "".join(letters[is_in_it & (above > -0.3 * row.size) & (above < row.size)])
        ).replace(" ", "")
        least = 100 if row.is_corrected else _SAME_WORD
        if words := tuple(word for word in row.words if not _is_in(word[0], own, least)):
            left.append(replace(row, words=words))
    return left


def _is_in(word: str, own: str, least: int) -> bool:
    plain = search_keys.exact_key(word).replace(" ", "")
    return bool(own) and (not plain or (2 * len(own) > len(plain) and fuzz.partial_ratio(plain, own) >= least))


def _visible_letters(page: pypdfium2.PdfPage, to_pixels: pikepdf.Matrix) -> tuple[np.ndarray, np.ndarray]:
    """The letters (N,) and their centres (N, 2)."""
    letters, centres, box = [], [], raw.FS_RECTF()
    with closing(page.get_textpage()) as text:
        for index in range(text.count_chars()):
            holder, code = raw.FPDFText_GetTextObject(text, index), raw.FPDFText_GetUnicode(text, index)
            if holder and code <= 0x10FFFF and raw.FPDFTextObj_GetTextRenderMode(holder) != _INVISIBLE:
                raw.FPDFText_GetLooseCharBox(text, index, ctypes.byref(box))
                letters.append(chr(code))
                centres.append(to_pixels.transform(((box.left + box.right) / 2, (box.top + box.bottom) / 2)))
    return np.array(letters), np.array(centres)
