"""Open a picture or PDF by its content, and decode its pages one at a time."""

import logging
import math
import struct
import traceback
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import BinaryIO, Protocol

import pillow_heif
import pypdfium2
from PIL import Image, TiffImagePlugin, UnidentifiedImageError

from webapp.engine.errors import Readable, UnknownKind, UnreadableFile, open_file
from webapp.engine.media import jpeg_xl
from webapp.engine.media.conversion import Source, as_displayed

logger = logging.getLogger(__name__)

MAX_PIXELS = 200_000_000  # of a page; a decoded one of this size takes about a gigabyte
MAX_PAGES = 2000  # a thick book; the results of all pages are held at once

_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "HEIF", "BMP", "PPM", "JPEG2000", "TIFF")
_TOO_MANY_PIXELS = f"over the limit of {MAX_PIXELS // 10**6} megapixels"
_TOO_MANY_PAGES = f"The file has more than {MAX_PAGES:,} pages."
_SUBFILE_TYPE = 254  # a TIFF tag
_THUMBNAIL_OR_MASK = 0b101  # its bits for images that are no page
_SUB_IMAGES = 330  # a TIFF tag, under which a raw file keeps its real picture
_DNG_VERSION = 50706  # a TIFF tag that only DNG has
_CANON_RAW = b"CR\x02"  # after a TIFF's header
_RAW = "The file is a camera's raw data, which Textsift cannot develop. Export it as a JPEG or a TIFF."
_ANIMATED = "The picture is animated, and only its first frame was read."
_DAMAGED = "The file is damaged or cut short. Copy or export it again."

# Decoders report bad data with exceptions of all these kinds.
_DECODER_ERRORS = (
    OSError,
    ValueError,
    SyntaxError,
    TypeError,
    EOFError,
    LookupError,
    RuntimeError,
    ArithmeticError,
    struct.error,
)

_PDF_SCALE = 200 / 72  # pixels for each point: 200 dpi
_PDF_PIXELS = 12_000_000  # a poster is drawn at a lower resolution
_PDF_SCAN_PIXELS = 40_000_000  # a scan keeps its own resolution up to this size

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Pillow warns of oversized pictures, which are refused below, and of metadata that it passes over.
warnings.filterwarnings("ignore", module=r"PIL\.")


def page_warning(number: int, error: Exception) -> str:
    return f"Page {number} was not read. {error}"


class Document(Protocol):
    page_count: int
    paged: bool  # whether results name their page
    warnings: list[str]
    stored_image: Image.Image | None  # the last page that was asked for, as the file holds it, if Pillow reads that

    def page(self, number: int) -> Source:
        """Page `number`, from 1, which is valid until the next is asked for. Raises UnreadableFile."""


@contextmanager
def open_document(path: Readable) -> Iterator[Document]:
    """Check a file's kind and limits from its headers alone. Raises UnreadableFile."""
    with open_file(path) as file, read_document(file) as document:
        yield document


@contextmanager
def read_document(file: BinaryIO) -> Iterator[Document]:
    with _decoding():
        document = _identify(file)
    with closing(document):
        yield document


def _identify(file: BinaryIO) -> "_Picture | _JpegXl | Pdf":
    head = file.read(1024)  # a PDF's signature may be anywhere in these
    file.seek(0)
    if head.startswith(jpeg_xl.SIGNATURES):
        return _JpegXl(file)
    try:
        image = Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        if b"%PDF-" in head:
            return Pdf(file)
        raise UnknownKind from None
    if image.format == "GIF" and getattr(image, "is_animated", False):
        raise UnknownKind("An animated GIF is a video.")
    if isinstance(image, TiffImagePlugin.TiffImageFile) and _is_raw(image, head):
        raise UnreadableFile(_RAW)
    return _Picture(image)


def _is_raw(image: TiffImagePlugin.TiffImageFile, head: bytes) -> bool:
    """A raw file is built like a TIFF, and all that a TIFF decoder finds in it is a preview."""
    tags = image.tag_v2
    hides_its_picture = _SUB_IMAGES in tags and tags.get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK
    return bool(hides_its_picture) or _DNG_VERSION in tags or head[8:].startswith(_CANON_RAW)


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:
        raise UnreadableFile(f"The picture is {_TOO_MANY_PIXELS}.") from error
    except _DECODER_ERRORS as error:
        if isinstance(error, pypdfium2.PdfiumError) and error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise UnreadableFile("The PDF is protected by a password.") from error
        if _is_our_mistake(error):
            raise
        logger.info("A decoder refused a file: %r", error)
        raise UnreadableFile(_DAMAGED) from error


def _is_our_mistake(error: Exception) -> bool:
    """These kinds mean bad data only where a decoder raised them. Raised by our own lines, they mean a bug."""
    *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
    return isinstance(error, TypeError | LookupError) and innermost.f_globals["__name__"].startswith("webapp.")


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadableFile(f"The picture has {width:,} × {height:,} pixels, {_TOO_MANY_PIXELS}.")


class _Picture:
    def __init__(self, image: Image.Image) -> None:
        self._image = image
        self.stored_image: Image.Image | None = image
        self._frames: list[int] = []
        self.warnings: list[str] = []
        if image.format in ("TIFF", "HEIF"):
            self._list_pages()
        else:
            self._add_page()
            # The further pictures in a camera's JPEG are previews and depth maps.
            if image.format != "MPO" and getattr(image, "is_animated", False):
                self.warnings.append(_ANIMATED)
        self.page_count = len(self._frames)
        self.paged = self.page_count > 1

    def _list_pages(self) -> None:
        for frame in range(3 * MAX_PAGES):  # each page may bring a thumbnail and a mask
            try:
                with _decoding():
                    try:
                        self._image.seek(frame)
                    except EOFError:
                        break
            except UnreadableFile as error:
                self.warnings.append(f"No page after page {len(self._frames)} could be found. {error}")
                break
            tags = self._image.tag_v2 if isinstance(self._image, TiffImagePlugin.TiffImageFile) else {}
            if not tags.get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                self._add_page()
        if not self._frames:
            self._image.seek(0)
            self._add_page()

    def _add_page(self) -> None:
        _check_size(*self._image.size)
        if len(self._frames) == MAX_PAGES:
            raise UnreadableFile(_TOO_MANY_PAGES)
        self._frames.append(self._image.tell())

    def page(self, number: int) -> Source:
        with _decoding():
            self._image.seek(self._frames[number - 1])
            return as_displayed(self._image)

    def close(self) -> None:
        self._image.close()


class _JpegXl:
    page_count, paged = 1, False
    stored_image: Image.Image | None = None

    def __init__(self, file: BinaryIO) -> None:
        self._file, header = file, jpeg_xl.read_header(file)
        _check_size(header.width, header.height)
        self.warnings = [_ANIMATED] if header.is_animated else []

    def page(self, number: int) -> Source:
        with _decoding():
            return as_displayed(jpeg_xl.decode(self._file))

    def close(self) -> None:
        pass


class Pdf:
    paged = True
    stored_image: Image.Image | None = None

    def __init__(self, file: BinaryIO) -> None:
        self._pdf = pypdfium2.PdfDocument(file)
        self._pdf.init_forms()  # or what was typed into a form is not drawn
        self.page_count = len(self._pdf)
        self.warnings: list[str] = []
        if self.page_count > MAX_PAGES:
            self.close()
            raise UnreadableFile(_TOO_MANY_PAGES)

    @contextmanager
    def opened(self, number: int) -> Iterator[pypdfium2.PdfPage]:
        """Raises UnreadableFile."""
        with _decoding(), closing(self._pdf[number - 1]) as page:
            yield page

    def page(self, number: int) -> Source:
        with self.opened(number) as page:
            area = math.prod(page.get_size())
            pixels = min(area * _PDF_SCALE**2, _PDF_PIXELS)
            for scan in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
                width, height = scan.get_px_size()
                if width * height > MAX_PIXELS:
                    raise UnreadableFile(f"A picture in the PDF has {width:,} × {height:,} pixels, {_TOO_MANY_PIXELS}.")
                pixels = max(pixels, min(width * height, _PDF_SCAN_PIXELS))
            image: Image.Image = page.render(scale=math.sqrt(pixels / area)).to_pil().convert("RGB")
            return image

    def close(self) -> None:
        self._pdf.close()
