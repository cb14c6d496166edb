import io

import imagecodecs
import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageOps, TiffImagePlugin

from tests.support import pictures
from tests.support.pictures import NOTICE, encode, sign
from webapp.engine.errors import UnreadableFile
from webapp.engine.media import previews
from webapp.engine.media.opening import open_media


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "misnamed.txt"
        path.write_bytes(content)
        return path

    return save


@pytest.fixture
def read(saved, pipeline):
    def lines_by_page(content):
        with open_media(saved(content)) as document:
            pages = [pipeline.read(document.page(number + 1)) for number in range(document.page_count)]
        return [[line.text for line in page.lines] for page in pages]

    return lines_by_page


def deep(top, dtype, floor=0):
    return Image.fromarray((np.asarray(sign().convert("L")) / 255 * (top - floor) + floor).astype(dtype))


def transparent(ink, kind="PNG"):
    image = Image.new("RGBA", sign().size, ink)
    image.putalpha(ImageOps.invert(sign().convert("L")))
    return encode(image, kind)


def keyed_palette():
    image = sign(ink=1, ground=0, mode="P")
    image.putpalette([255, 255, 255] * 2)
    return encode(image, "PNG", transparency=0, optimize=False)


KINDS = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "HEIF", "BMP", "PPM", "JPEG2000", "TIFF", "PDF"]
AWKWARD = {
    "jpeg xl": lambda: imagecodecs.jpegxl_encode(np.asarray(sign())),
    "jpeg xl in 16 bits": lambda: imagecodecs.jpegxl_encode(np.asarray(sign()) * np.uint16(257), usecontainer=True),
    "jpeg xl, white on nothing": lambda: imagecodecs.jpegxl_encode(
        np.asarray(Image.open(io.BytesIO(transparent("white"))))
    ),
    "jpeg xl from a jpeg": lambda: imagecodecs.jpegxl_encode_jpeg(encode(sign(), "JPEG")),
    "cmyk jpeg": lambda: encode(sign().convert("CMYK"), "JPEG"),
    "cmyk tiff": lambda: encode(sign().convert("CMYK"), "TIFF"),
    "lab tiff": lambda: encode(sign().convert("LAB"), "TIFF"),
    "bilevel fax": lambda: encode(sign(mode="1"), "TIFF", compression="group4"),
    "16-bit png": lambda: encode(deep(60_000, np.uint16, floor=9000)),
    "12 bits in 16": lambda: encode(deep(4095, np.uint16), "TIFF"),
    "16-bit pgm": lambda: encode(deep(65_535, np.uint16), "PPM"),
    "float tiff": lambda: encode(deep(1, np.float32), "TIFF"),
    "black on nothing": lambda: transparent("black"),
    "white on nothing": lambda: transparent("white"),
    "white on nothing, webp": lambda: transparent("white", "WEBP"),
    "white on a transparent white": keyed_palette,
    "broken exif in jpeg": lambda: encode(sign(), "JPEG", exif=b"Exif\0\0nonsense"),
    "broken exif in jpeg with dpi": lambda: encode(sign(), "JPEG", exif=b"Exif\0\0nonsense", dpi=(300, 300)),
    "broken exif in png": lambda: encode(sign(), "PNG", exif=b"Exif\0\0nonsense"),
    "bytes after the end": lambda: encode(sign(), "JPEG") + b"%PDF- a motion photo's video",
    "bytes before a pdf": lambda: b"\r\n\r\n" + encode(sign(), "PDF", resolution=200),
    "camera jpeg with a preview": lambda: encode(sign(), "MPO", save_all=True, append_images=[sign("Preview")]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_format_is_known_by_its_content(read, kind):
    assert read(encode(sign(), kind)) == [[NOTICE]]


@pytest.mark.parametrize("case", AWKWARD)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, case):
    assert read(AWKWARD[case]()) == [[NOTICE]]


def test_black_and_white_letters_on_nothing_both_show(read):
    image = Image.new("RGBA", (460, 160))
    for row, ink in enumerate(("black", "white")):
        image.paste(Image.open(io.BytesIO(transparent(ink))), (0, 80 * row))
    assert read(encode(image)) == [[NOTICE, NOTICE]]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize(("orientation", "stored_as"), [(2, 0), (3, 3), (4, 1), (5, 5), (6, 2), (7, 6), (8, 4)])
def test_every_exif_orientation_comes_out_upright(saved, kind, orientation, stored_as):
    exif = Image.Exif()
    exif[0x0112] = orientation
    with open_media(saved(encode(sign().transpose(stored_as), kind, exif=exif.tobytes()))) as document:
        page = document.page(1).crop((0, 0, *document.page(1).size))
        part = document.page(1).crop((20, 10, 90, 40))
    assert np.array_equal(part, page.crop((20, 10, 90, 40)))
    assert page.size == sign().size
    assert np.abs(np.asarray(page, int) - np.asarray(sign())).mean() < 4
    assert Image.open(io.BytesIO(previews.to_jpeg(page, 10**6))).getexif().get(0x0112) is None


def test_a_fax_gets_square_pixels(saved):
    with open_media(saved(encode(Image.new("1", (200, 49)), "TIFF", dpi=(204, 102)))) as document:
        assert document.page(1).size == (200, 98)


@pytest.mark.parametrize("kind", ["TIFF", "PDF", "HEIF"])
def test_every_page_is_read(read, kind):
    assert read(pictures.paged(["First page", "Second page"], kind)) == [["First page"], ["Second page"]]


def test_a_thumbnail_in_a_tiff_is_not_a_page(read):
    out = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(out) as tiff:
        for image, subfile in ((sign(), 0), (sign().reduce(2), 1)):
            image.save(tiff, "TIFF", tiffinfo={254: subfile})
            tiff.newFrame()
    assert read(out.getvalue()) == [[NOTICE]]


def test_a_tiff_that_is_cut_short_gives_its_first_pages_and_says_so(saved):
    content = pictures.paged(["One", "Two", "Three"], compression="tiff_lzw")
    with open_media(saved(content[: len(content) * 3 // 4])) as document:
        assert document.page_count == 2
        assert "after page 2" in document.warnings[0]
        assert document.page(2).size == (520, 90)


def test_an_animation_says_that_only_its_first_frame_is_read(saved):
    with open_media(saved(pictures.paged(["One", "Two"], "PNG"))) as document:
        assert document.page_count == 1
        assert "first frame" in document.warnings[0]


def blank_pdf(pages, size=(612, 792)):
    out, pdf = io.BytesIO(), pypdfium2.PdfDocument.new()
    for _ in range(pages):
        pdf.new_page(*size)
    pdf.save(out)
    return out.getvalue()


@pytest.mark.parametrize(
    ("content", "width"),
    [
        (lambda: blank_pdf(1), 1700),
        (lambda: blank_pdf(1, (14_000, 14_000)), 3464),
        (lambda: encode(Image.new("L", (1200, 600)), "PDF", resolution=600), 1200),
    ],
    ids=["200 dpi", "a poster at less", "a scan at its own"],
)
def test_a_pdf_is_drawn_at_a_resolution_that_suits_it(saved, content, width):
    with open_media(saved(content())) as document:
        assert document.page(1).size[0] == pytest.approx(width, abs=1)


def locked_pdf():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/Root"
    return blank_pdf(1).replace(b"/Root", lock.encode())


def tiff_of(pages):
    page = Image.new("1", (1, 1))
    return encode(page, "TIFF", save_all=True, append_images=[page] * (pages - 1))


def jpeg_xl_claiming(width, height):
    """Each side is stated in 30 bits, and no ratio."""
    fields = 0b110 | (height - 1) << 3 | 0b11 << 36 | (width - 1) << 38
    return b"\xff\x0a" + fields.to_bytes(30, "little")


REFUSED = {
    "a dng": (lambda: encode(sign(), "TIFF", tiffinfo={254: 1, 50706: b"\1\4\0\0"}), "camera's raw data"),
    "another raw file": (lambda: encode(sign(), "TIFF", tiffinfo={254: 1, 330: 8}), "camera's raw data"),
    "half a jpeg xl": (lambda: imagecodecs.jpegxl_encode(np.asarray(sign()))[:900], "damaged"),
    "too many pixels in a jpeg xl": (lambda: jpeg_xl_claiming(20_000, 10_001), "20,000 × 10,001 pixels"),
    "empty": (lambda: b"", "is empty"),
    "a web page": (lambda: b"<!doctype html><p>404", "is not a JPEG"),
    "a format that is not on the list": (lambda: encode(sign(), "EPS"), "is not a JPEG"),
    "half a jpeg": (lambda: encode(sign(), "JPEG")[:3000], "cut short"),
    "half a png": (lambda: encode(sign())[:2000], "cut short"),
    "half a webp": (lambda: encode(sign(), "WEBP")[:900], "damaged"),
    "half a heic": (lambda: encode(sign(), "HEIF")[:900], "damaged"),
    "half a pdf": (lambda: encode(sign(), "PDF")[:900], "damaged"),
    "a locked pdf": (locked_pdf, "password"),
    "just too many pixels": (lambda: pictures.png_claiming(20_000, 10_001), "200 megapixels"),
    "far too many pixels": (lambda: pictures.png_claiming(10**6, 10**6), "200 megapixels"),
    "too many pdf pages": (lambda: blank_pdf(2001), "2,000 pages"),
    "too many tiff pages": (lambda: tiff_of(2001), "2,000 pages"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(saved, case):
    content, cause = REFUSED[case]
    with pytest.raises(UnreadableFile, match=cause), open_media(saved(content())) as document:
        document.page(1)


@pytest.mark.parametrize(
    ("content", "pages"), [(lambda: blank_pdf(2000), 2000), (lambda: pictures.png_claiming(20_000, 10_000), 1)]
)
def test_a_file_at_the_limit_is_taken(saved, content, pages):
    with open_media(saved(content())) as document:
        assert document.page_count == pages


@pytest.mark.parametrize("kind", KINDS)
def test_random_damage_gives_a_picture_or_a_cause(saved, kind):
    random, content = np.random.default_rng(0), np.frombuffer(encode(sign(size=12), kind), np.uint8)
    outcomes = set()
    for _ in range(40):
        damaged = content[: random.choice([len(content), random.integers(20, len(content))])].copy()
        damaged[random.integers(0, min(len(damaged), 300), 2)] = random.integers(0, 256, 2)
        try:
            with open_media(saved(damaged.tobytes())) as document:
                outcomes.add(document.page(1).crop((0, 0, 1, 1)).mode)
        except UnreadableFile:
            outcomes.add("refused")
    assert {"refused"} <= outcomes <= {"refused", "RGB"}


def test_a_very_long_picture_gets_a_preview_that_a_browser_can_show():
    preview = previews.to_jpeg(Image.new("RGB", (50, 100_000)), previews.PREVIEW_PIXELS)
    assert Image.open(io.BytesIO(preview)).size == (16, 32_000)


def test_an_animated_jpeg_xl_gives_its_first_frame_and_says_so(saved, read):
    frames = np.array([sign(text, canvas=(520, 90)) for text in (NOTICE, "Later")])
    with open_media(saved(content := imagecodecs.jpegxl_encode(frames))) as document:
        assert "animated" in document.warnings[0]
    assert read(content) == [[NOTICE]]
