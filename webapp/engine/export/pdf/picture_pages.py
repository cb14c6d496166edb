"""A picture as a PDF's page. Its own compressed data goes in unchanged wherever the PDF format can hold it."""

import io
import math
import struct
from collections.abc import Callable
from typing import Any

import numpy as np
import pikepdf
from pikepdf import Array, Dictionary, Matrix, Name
from PIL import Image, ImageChops, TiffImagePlugin

from webapp.engine.media import conversion
from webapp.engine.media.documents import Document

_USUAL_DPI = 200  # for a picture that states none; PDF pages are drawn at the same
_LEAST_DPI = 50  # a picture that states less has stated nothing
_LONGEST_SIDE = 14_400  # points; the format's limit
_SPACES = {"1": Name.DeviceGray, "L": Name.DeviceGray, "RGB": Name.DeviceRGB, "CMYK": Name.DeviceCMYK}
_LOSSY = ("JPEG", "JPEG2000", "WEBP", "AVIF", "HEIF")
_QUALITIES = (95, 90, 85, 80, 75)  # of JPEG; the best is taken that is no larger than the original
_FEW_COLOURS = 128  # a picture with no more is a drawing, which JPEG would blur
_FEW_GREYS = 16  # the same for a grey picture
_LARGEST_JPEG = 65_500  # pixels along a side

Encoded = tuple[bytes, dict[str, Any]]  # an image's data, and the entries that describe it


def add(pdf: pikepdf.Pdf, document: Document, number: int, read_file: Callable[[], bytes], share: int) -> pikepdf.Page:
    """`share` is the page's part of the file's bytes. Raises UnreadableFile."""
    shown, stored = document.page(number), document.stored_image
    turn = conversion.turn_of(stored) if stored else None
    if stored is None or stored.has_transparency_data or stored.mode not in (*_SPACES, "P"):
        image, turn = shown.crop((0, 0, *shown.size)), None
        image = image.convert("L") if stored and Image.getmodebase(stored.mode) == "L" else image
        data, entries = _encoded(image, _is_lossy(stored), share)
    else:
        image = stored
        data, entries = _unchanged(stored, read_file) or _encoded(stored, _is_lossy(stored), share)
    if image.mode in ("L", "RGB", "CMYK") and image is stored and (profile := image.info.get("icc_profile")):
        entries["ColorSpace"] = _with_profile(pdf, profile, image.mode)

    width, height = _points(shown.size, stored)
    page = pdf.add_blank_page()
    page.MediaBox = Array([0, 0, width, height])
    picture = pdf.make_stream(data, Subtype=Name.Image, Width=image.width, Height=image.height, **entries)
    page.Resources = Dictionary(XObject=Dictionary(Picture=picture))
    page.Contents = pdf.make_stream(
        b"q %b cm /Picture Do Q" % (_upright(turn) @ Matrix().scaled(width, height)).encode()
    )
    return page


def _points(size: tuple[int, int], stored: Image.Image | None) -> tuple[float, float]:
    """The page's width and height. A fax's pixels have been made square, so the resolution across holds for both."""
    stated = float(stored.info.get("dpi", (0, 0))[0]) if stored else 0
    dpi = stated if math.isfinite(stated) and stated >= _LEAST_DPI else _USUAL_DPI
    scale = min(72 / dpi, _LONGEST_SIDE / max(size))
    return round(size[0] * scale, 3), round(size[1] * scale, 3)


def _upright(turn: conversion.Turn | None) -> Matrix:
    """It turns the square of side 1 in which a PDF draws a picture. Its y runs upwards."""
    if turn is None:
        return Matrix()
    corners = conversion.Turned(Image.new("RGB", (1, 1)), turn).to_source(np.array([[0, 1], [1, 1], [0, 0]]))
    origin, right, up = corners * [1, -1] + [0, 1]
    return Matrix(*map(float, (*(right - origin), *(up - origin), *origin))).inverse()


def _with_profile(pdf: pikepdf.Pdf, profile: bytes, mode: str) -> pikepdf.Object:
    fits = profile[16:20].strip() == {"L": b"GRAY"}.get(mode, mode.encode())  # its header names its colour space
    return Array([Name.ICCBased, pdf.make_stream(profile, N=len(mode))]) if fits else _SPACES[mode]


def _is_lossy(stored: Image.Image | None) -> bool:
    return stored is None or stored.format in _LOSSY or "jpeg" in str(stored.info.get("compression"))


def _unchanged(image: Image.Image, read_file: Callable[[], bytes]) -> Encoded | None:
    if image.format in ("JPEG", "MPO"):
        inverted = {"Decode": [1, 0] * 4} if image.mode == "CMYK" else {}  # as Pillow reads it too
        return read_file(), {**_jpeg_entries(image), **inverted}
    if image.format == "JPEG2000":
        return read_file(), {"Filter": Name.JPXDecode}
    return _from_png(read_file()) if image.format == "PNG" else None


def _encoded(image: Image.Image, is_lossy: bool, most_bytes: int) -> Encoded:
    is_a_drawing = image.getcolors(_FEW_GREYS if image.mode == "L" else _FEW_COLOURS) is not None
    if is_lossy and not is_a_drawing and max(image.size) <= _LARGEST_JPEG:
        image = image if image.mode == "L" else image.convert("RGB")
        for quality in _QUALITIES:
            if len(data := _saved(image, "JPEG", quality=quality, optimize=True)) <= most_bytes:
                break
        return data, _jpeg_entries(image)
    if image.mode == "1" and len((fax := _as_fax(image))[0]) <= most_bytes:
        return fax
    deflated = _from_png(_saved(image.convert("RGB") if image.mode == "CMYK" else image, "PNG"))
    assert deflated
    return min(deflated, fax, key=lambda each: len(each[0])) if image.mode == "1" else deflated


def _saved(image: Image.Image, kind: str, **options: Any) -> bytes:
    """Without the metadata that came with it."""
    plain = image.copy()
    plain.info = {}
    plain.save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def _jpeg_entries(image: Image.Image) -> dict[str, Any]:
    return {"Filter": Name.DCTDecode, "ColorSpace": _SPACES[image.mode], "BitsPerComponent": 8}


def _as_fax(image: Image.Image) -> Encoded:
    """CCITT group 4, cut out of a TIFF of one strip. It is made for ink that is 1 on paper that is 0."""
    tiff = _saved(ImageChops.invert(image), "TIFF", compression="group4", strip_size=2**31)
    with TiffImagePlugin.TiffImageFile(io.BytesIO(tiff)) as written:
        (start,), (length,) = (
            written.tag_v2[tag] for tag in (TiffImagePlugin.STRIPOFFSETS, TiffImagePlugin.STRIPBYTECOUNTS)
        )
    options = Dictionary(K=-1, Columns=image.width, Rows=image.height)
    entries = {"Filter": Name.CCITTFaxDecode, "DecodeParms": options, "ColorSpace": Name.DeviceGray}
    return tiff[start : start + length], {**entries, "BitsPerComponent": 1}


def _from_png(content: bytes) -> Encoded | None:
    """None unless its rows are in order, with at most 8 bits and no alpha."""
    width, _, bits, kind, _, _, is_interlaced = struct.unpack_from(">IIBBBBB", content, 16)
    if is_interlaced or bits > 8 or kind not in (0, 2, 3):  # grey, RGB and a palette
        return None
    chunks: dict[bytes, list[bytes]] = {}
    at = 8
    while at + 8 <= len(content) and b"IEND" not in chunks:
        length, name = struct.unpack_from(">I4s", content, at)
        chunks.setdefault(name, []).append(content[at + 8 : at + 8 + length])
        at += length + 12
    space: pikepdf.Object = Name.DeviceGray if kind == 0 else Name.DeviceRGB
    if kind == 3:
        space = Array([Name.Indexed, Name.DeviceRGB, len(chunks[b"PLTE"][0]) // 3 - 1, chunks[b"PLTE"][0]])
    options = Dictionary(Predictor=15, Colors=3 if kind == 2 else 1, Columns=width, BitsPerComponent=bits)
    entries = {"Filter": Name.FlateDecode, "DecodeParms": options, "ColorSpace": space, "BitsPerComponent": bits}
    return b"".join(chunks[b"IDAT"]), entries
