"""A PDF of the pages' pictures, with their words laid invisibly over them."""

import ctypes
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import ImageFont
from pypdfium2 import raw

from webapp.engine.results import PageResult, WordBox
from webapp.engine.unreadable import Readable

_POINTS = 72 / 200  # for each pixel
_LONGEST_SIDE = 14_400  # points; the format's limit
_GLYPH = 20  # every character borrows this one's shape, so that no script needs a font of its own
_BASELINE = 0.2  # of a box's height, from its bottom


def write(pages: Sequence[PageResult], pictures: Sequence[Readable], out: Path) -> None:
    """`pictures` are JPEG files. PDFium allows no threads, so call this in the sandbox."""
    characters = sorted({" ", *(character for page in pages for line in page.lines for character in line.text)})
    codes = {character: code for code, character in enumerate(characters, 1)}
    with pypdfium2.PdfDocument.new() as pdf:
        font = _font(pdf, characters)
        advance = ctypes.c_float()
        raw.FPDFFont_GetGlyphWidth(font, ord(" "), 1, advance)
        for page, picture in zip(pages, pictures, strict=True):
            scale = min(_POINTS, _LONGEST_SIDE / max(page.width, page.height))
            sheet, image = pdf.new_page(page.width * scale, page.height * scale), pypdfium2.PdfImage.new(pdf)
            image.load_jpeg(io.BytesIO(picture.read_bytes()), inline=True)
            image.set_matrix(pypdfium2.PdfMatrix().scale(*sheet.get_size()))
            sheet.insert_obj(image)
            for word in (word for line in page.lines for word in line.words):
                text = raw.FPDFPageObj_CreateTextObj(pdf, font, 1)
                spelt = [codes[character] for character in f"{word.text} "]
                raw.FPDFText_SetCharcodes(text, (ctypes.c_uint32 * len(spelt))(*spelt), len(spelt))
                raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
                raw.FPDFPageObj_Transform(text, *_matrix(word, advance.value, page.height, scale))
                raw.FPDFPage_InsertObject(sheet, text)
            sheet.gen_content()
            sheet.close()
        pdf.save(out)
        raw.FPDFFont_Close(font)


def _font(pdf: pypdfium2.PdfDocument, characters: Sequence[str]) -> object:
    """Its codes, from 1, stand for `characters`."""
    pairs = (
        f"1 beginbfchar <{at:04X}> <{each.encode('utf-16-be').hex()}> endbfchar"
        for at, each in enumerate(characters, 1)
    )
    meanings = "\n".join(
        [
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Textsift def /CMapType 2 def",
            "1 begincodespacerange <0000> <FFFF> endcodespacerange",
            *pairs,
            "endcmap CMapName currentdict /CMap defineresource pop end end",
        ]
    )
    shapes = ImageFont.load_default(10).font_bytes  # type: ignore[union-attr]
    glyphs = _GLYPH.to_bytes(2, "big") * (len(characters) + 1)
    font, glyph_map = ((ctypes.c_uint8 * len(data)).from_buffer_copy(data) for data in (shapes, glyphs))
    return raw.FPDFText_LoadCidType2Font(pdf, font, len(shapes), meanings.encode(), glyph_map, len(glyphs))


def _matrix(word: WordBox, advance: float, page_height: int, scale: float) -> list[float]:
    """From text of size 1 to the word's box. A PDF's y runs upwards."""
    top_left, _, bottom_right, bottom_left = (np.array(word.polygon) * [1, -1] + [0, page_height]) * scale
    up = top_left - bottom_left
    along = (bottom_right - bottom_left) / (advance * len(word.text))
    return [*along.tolist(), *up.tolist(), *(bottom_left + _BASELINE * up).tolist()]
