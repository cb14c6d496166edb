"""Write a searchable PDF. Every page of the original is in it, whether or not it was read."""

import ctypes
from collections.abc import Sequence
from pathlib import Path

import pikepdf
import pypdfium2
from pikepdf import Dictionary, Matrix, Name

from webapp.engine.errors import UnreadableFile
from webapp.engine.export.pdf import own_text, picture_pages
from webapp.engine.export.pdf.font import ADVANCE, Font
from webapp.engine.export.pdf.text_layer import Layer, Row
from webapp.engine.media.documents import Document, Pdf, open_document

_FONT = Name("/TextsiftInvisible")
_MOST_SLOPE = 0.15  # the sine of an angle


def write(original: Path, layers: Sequence[Layer], out: Path) -> None:
    """Raises UnreadableFile. PDFium allows no threads, so a server calls this in a sandbox."""
    try:
        with open_document(original) as document:
            pdf = pikepdf.open(original) if isinstance(document, Pdf) else _of_pictures(document, original)
            with pdf:
                if len(pdf.pages) != document.page_count:
                    raise pikepdf.PdfError("the two readers find different pages")
                font, pages = Font(pdf), list(pdf.pages)
                for layer in layers:
                    _lay(layer, pages[layer.number - 1], document, font)
                font.finish()
                pdf.save(
                    out,
                    encryption=pdf.is_encrypted or None,  # with the limits that its author set
                    fix_metadata_version=False,
                    object_stream_mode=pikepdf.ObjectStreamMode.generate,
                )
    except (pikepdf.PdfError, pikepdf.PasswordError) as error:
        cause = "The PDF is too damaged for text to be added to it. Print it to a new PDF, and use that."
        raise UnreadableFile(cause) from error


def _of_pictures(document: Document, original: Path) -> pikepdf.Pdf:
    pdf, share = pikepdf.new(), original.stat().st_size // document.page_count
    for number in range(1, document.page_count + 1):
        try:
            picture_pages.add(pdf, document, number, original.read_bytes, share)
        except UnreadableFile:
            _add_notice(pdf, f"Page {number} of the original is damaged, and could not be decoded.")
    return pdf


def _add_notice(pdf: pikepdf.Pdf, text: str) -> None:
    page = pdf.add_blank_page()
    font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
    page.Resources = Dictionary(Font=Dictionary(Notice=font))
    page.Contents = pdf.make_stream(f"BT /Notice 12 Tf 72 720 Td ({text}) Tj ET".encode())


def _lay(layer: Layer, page: pikepdf.Page, document: Document, font: Font) -> None:
    if not layer.rows:
        return
    if isinstance(document, Pdf):
        with document.opened(layer.number) as shown:
            to_page = _from_pixels(shown, layer)
            rows = own_text.missing_from(shown, layer.rows, to_page.inverse())
        own_text.remove_invisible(page)
    else:
        _, _, width, height = map(float, page.MediaBox.as_list())
        rows, to_page = list(layer.rows), Matrix(width / layer.width, 0, 0, -height / layer.height, 0, height)
    if rows:
        page.add_resource(font.object, Name.Font, _FONT)
        page.contents_add(b"q\n", prepend=True)  # so that whatever the page leaves set does not reach our text
        words = b"\n".join(_content(row, font) for row in rows)
        page.contents_add(b"\nQ q %b cm BT 3 Tr\n%b\nET Q" % (to_page.encode(), words))


def _from_pixels(page: pypdfium2.PdfPage, layer: Layer) -> Matrix:
    """As PDFium drew the page to be read: cropped and turned."""

    def place(x: int, y: int) -> tuple[float, float]:
        across, up = ctypes.c_double(), ctypes.c_double()
        pypdfium2.raw.FPDF_DeviceToPage(page, 0, 0, layer.width, layer.height, 0, x, y, across, up)
        return across.value, up.value

    (x, y), (right_x, right_y), (low_x, low_y) = place(0, 0), place(layer.width, 0), place(0, layer.height)
    along = (right_x - x) / layer.width, (right_y - y) / layer.width
    return Matrix(*along, (low_x - x) / layer.height, (low_y - y) / layer.height, x, y)


def _content(row: Row, font: Font) -> bytes:
    """In whole pixels, which compress well. Each word is stretched to its place, and a space follows it.

    Poppler cuts a word that slopes into pieces, so a line that is nearly level goes down in steps of level words.
    """
    (across, down), size = row.direction, max(round(row.size), 1)
    is_nearly_level = min(abs(across), abs(down)) < _MOST_SLOPE
    x, y = (round(across), round(down)) if is_nearly_level else (round(across, 4), round(down, 4))
    run, rise = across * x + down * y, across * y - down * x  # of the baseline, along the words and above them
    parts = [f"{_FONT} {size} Tf {x:.4f} {y:.4f} {y:.4f} {-x:.4f} {row.origin[0]:.0f} {row.origin[1]:.0f} Tm".encode()]
    reached = 0, 0
    for text, start, end in row.words:
        place = round(run * start), round(rise * (start + end) / 2)
        stretch = max(round(100 * run * (end - start) / (ADVANCE * size * len(text))), 1)
        step = place[0] - reached[0], place[1] - reached[1]
        parts.append(b"%d %d Td %d Tz%bTj" % (*step, stretch, font.spell(f"{text} ")))
        reached = place
    return b" ".join(parts)
