"""A searchable PDF is the original's own pages under invisible text. Poppler reads and draws it."""

import io
import subprocess
from itertools import pairwise

import numpy as np
import pikepdf
import pytest
from PIL import Image, ImageFilter

from tests.support import pictures
from webapp.engine.export.pdf import searchable, text_layer
from webapp.engine.media.documents import open_document
from webapp.engine.results import Line, PageResult, WordBox

A4 = (2480, 3508)  # at 300 dpi
ROWS = [f"Row {number} of a tight (and plain) page \\ in print" for number in range(30)]


@pytest.fixture
def poppler(program):
    program("pdftotext", install="apt-get install poppler-utils")
    return lambda *command: subprocess.run(command, capture_output=True, check=True)


@pytest.fixture
def made(tmp_path, named_pipeline):
    """The searchable PDF of a file, of which only some pages may have been read."""

    def make(content, numbers=(1,), pages=None):
        (original := tmp_path / "original").write_bytes(content)
        with open_document(original) as document:
            pages = pages or [named_pipeline("builtin").read(document.page(number), number) for number in numbers]
        searchable.write(original, [text_layer.of(page) for page in pages], tmp_path / "out.pdf")
        return tmp_path / "out.pdf"

    return make


@pytest.fixture
def text_of(poppler):
    def read(path):
        result = poppler("pdftotext", path, "-")
        assert result.stderr == b""
        return [[row for row in page.splitlines() if row] for page in result.stdout.decode().split("\f")[:-1]]

    return read


@pytest.fixture
def drawn(poppler):
    def draw(path, size):
        result = poppler(
            "pdftoppm", "-singlefile", "-cropbox", "-scale-to-x", str(size[0]), "-scale-to-y", str(size[1]), path
        )
        return np.asarray(Image.open(io.BytesIO(result.stdout)).filter(ImageFilter.BoxBlur(2)), int)

    return draw


def box(left, top, right, bottom):
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def with_overlapping_words(rows):
    """Each word's box reaches well into the next one's."""
    lines = []
    for number, row in enumerate(rows):
        top, starts = 100 + 100 * number, np.cumsum([200] + [30 * (len(word) + 1) for word in row.split()]).tolist()
        places = (box(left - 8, top, right + 8, top + 70) for left, right in pairwise(starts))
        words = tuple(WordBox(word, 1, place) for word, place in zip(row.split(), places, strict=True))
        lines.append(Line(box(192, top, starts[-1] + 8, top + 70), 1, row, 1, words))
    return PageResult(1, *A4, tuple(lines))


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("1", "TIFF", {"compression": "group4", "dpi": (300, 300)}),
        ("1", "PDF", {"resolution": 300}),
        ("1", "PNG", {"dpi": (300, 300)}),
        ("L", "JPEG", {"dpi": (300, 300)}),
        ("L", "TIFF", {"compression": "tiff_lzw", "dpi": (300, 300)}),
    ],
)
def test_a_scan_keeps_its_size_and_its_words_stay_apart(made, text_of, mode, kind, options):
    content = pictures.encode(pictures.sign("\n".join(ROWS), 64, mode=mode, canvas=A4), kind, **options)
    rows = [*ROWS, "Café Müller 杂货 𠮷"]
    path = made(content, pages=[with_overlapping_words(rows)])
    with pikepdf.open(path) as pdf:
        assert list(map(float, pdf.pages[0].MediaBox)) == pytest.approx([0, 0, 595.2, 841.9], abs=0.1)
    assert (text_of(path), path.stat().st_size <= 1.2 * len(content)) == ([rows], True)


def test_the_words_of_a_page_that_lay_askew_stay_whole(made, text_of):
    page = pictures.sign("\n".join(texts := [pictures.NOTICE, pictures.HEADING]), 64, at=(80, 80))
    content = pictures.encode(page.rotate(2, Image.Resampling.BICUBIC, fillcolor="white"), "JPEG", dpi=(72, 72))
    assert text_of(made(content)) == [texts]


def turned(orientation, turn, kind="JPEG"):
    (exif := Image.Exif())[274] = orientation
    return pictures.encode(SIGN.transpose(turn), kind, exif=exif)


def pdf_that_is(**entries):
    with pikepdf.open(io.BytesIO(pictures.encode(SIGN.rotate(entries.get("Rotate", 0), expand=True), "PDF"))) as pdf:
        for name, value in entries.items():
            pdf.pages[0][f"/{name}"] = value
        pdf.save(content := io.BytesIO())
    return content.getvalue()


SIGN = pictures.sign(ink="navy", ground="khaki", canvas=(520, 200))
ORIGINALS = {
    **{
        kind: lambda kind=kind: pictures.encode(SIGN, kind)
        for kind in ("PNG", "JPEG", "WEBP", "HEIF", "JPEG2000", "GIF")
    },
    "a palette": lambda: pictures.encode(SIGN.quantize(16)),
    "transparent": lambda: pictures.encode(pictures.sign(ink="white", ground=(0, 0, 0, 0), mode="RGBA")),
    "16 bits": lambda: pictures.encode(Image.fromarray(np.asarray(SIGN.convert("L")) * np.uint16(16))),
    "cmyk": lambda: pictures.encode(pictures.sign().convert("CMYK"), "JPEG"),
    "a fax": lambda: pictures.encode(pictures.sign(mode="1"), "TIFF", compression="group4"),
    "turned": lambda: turned(6, Image.Transpose.ROTATE_90),
    "mirrored": lambda: turned(7, Image.Transpose.TRANSVERSE),
    "a turned tiff": lambda: turned(8, Image.Transpose.ROTATE_270, "TIFF"),
    "a turned page": lambda: pdf_that_is(Rotate=90),
    "a cropped page": lambda: pdf_that_is(CropBox=[10, 90, 480, 195]),
}


@pytest.mark.parametrize("name", ORIGINALS)
def test_it_looks_like_the_original_and_a_word_is_found_where_it_shows(made, text_of, drawn, poppler, tmp_path, name):
    path = made(ORIGINALS[name]())
    with open_document(tmp_path / "original") as document:
        shown = (page := document.page(1)).crop((0, 0, *page.size))
    assert text_of(path) == [[pictures.NOTICE]]
    if name != "a turned page":  # Poppler scales that before it turns it
        blurred = np.asarray(shown.filter(ImageFilter.BoxBlur(2)), int)
        assert np.abs(drawn(path, shown.size) - blurred).mean() < (12 if name == "cmyk" else 4)
    with pikepdf.open(path) as pdf:
        left, _, right, _ = map(float, pdf.pages[0].cropbox)
    width = 520 if name == "a turned page" else right - left
    rows = poppler("pdftotext", "-tsv", "-cropbox", path, "-").stdout.decode().splitlines()
    start, top, length = (float(cell) * shown.width / width for cell in rows[-1].split("\t")[6:9])
    (_, ink_top), _, (ink_right, _), _ = pictures.ink_corners(shown)
    assert (start + length, top) == pytest.approx((ink_right, ink_top), abs=0.03 * shown.width)


def test_pages_that_were_not_read_are_there_too(made, text_of):
    texts = ["Harbour", "Station", "Bridge"]
    assert text_of(made(pictures.paged(texts, "PDF", resolution=200), (1, 3))) == [["Harbour"], [], ["Bridge"]]
    first, second, third = text_of(made(pictures.with_a_broken_second_page(texts), (1, 3)))
    assert (first, "damaged" in second[0], third) == (["Harbour"], True, ["Bridge"])


def test_text_that_the_page_has_already_is_not_doubled(made, text_of):
    with pikepdf.open(made(pictures.encode(SIGN, "PDF"))) as pdf:  # so it has an earlier, invisible layer
        font = pikepdf.Dictionary(Type=pikepdf.Name.Font, Subtype=pikepdf.Name.Type1, BaseFont=pikepdf.Name.Helvetica)
        pdf.pages[0].add_resource(font, pikepdf.Name.Font, pikepdf.Name.Stamp)
        pdf.pages[0].contents_add(b" BT /Stamp 24 Tf 30 50 Td (Received in March) Tj ET")
        pdf.save(content := io.BytesIO(), encryption=pikepdf.Encryption(owner="its author", user=""))
    assert text_of(made(content.getvalue())) == [[pictures.NOTICE, "Received in March"]]
