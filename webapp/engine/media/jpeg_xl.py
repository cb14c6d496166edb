"""JPEG XL, which Pillow lacks. Its decoder cannot stop at the header, so the size is read here, to be checked first."""

import os
import struct
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from PIL import Image

_CODESTREAM = b"\xff\x0a"  # the signature of a bare file
_CONTAINER = b"\0\0\0\x0cJXL \r\n\x87\n"  # the signature of one in boxes
SIGNATURES = (_CODESTREAM, _CONTAINER)

_HEADER_BYTES = 64  # more than the fields below can take
_MOST_BOXES = 100  # before the codestream
_RATIOS = (0, 1, 12 / 10, 4 / 3, 3 / 2, 16 / 9, 5 / 4, 2)  # of width to height; with 0 the width is stated
# A number's first two bits choose how many more bits it has, and what is added to them (ISO/IEC 18181-1).
_SIDE = ((9, 1), (13, 1), (18, 1), (30, 1))
_PREVIEW_EIGHTHS = ((0, 16), (0, 32), (5, 1), (9, 33))  # a preview's side, where it is given in eighths
_PREVIEW_SIDE = ((6, 1), (8, 65), (10, 321), (12, 1345))  # and where it is given in pixels


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    is_animated: bool


class _Bits:
    def __init__(self, content: bytes) -> None:
        self._rest = int.from_bytes(content, "little")

    def take(self, count: int) -> int:
        self._rest, taken = divmod(self._rest, 1 << count)
        return taken

    def number(self, choices: tuple[tuple[int, int], ...]) -> int:
        count, offset = choices[self.take(2)]
        return self.take(count) + offset


def read_header(file: BinaryIO) -> Header:
    """Raises ValueError or struct.error."""
    bits = _Bits(_codestream_start(file).removeprefix(_CODESTREAM))
    width, height = _size(bits)
    if bits.take(1) or not bits.take(1):  # all of the metadata is as by default, or it has no further fields
        return Header(width, height, is_animated=False)
    bits.take(3)  # the orientation, which the decoder applies
    if bits.take(1):  # the size at which to show it
        _size(bits)
    if bits.take(1):  # a preview's size
        side = _PREVIEW_EIGHTHS if bits.take(1) else _PREVIEW_SIDE
        bits.number(side)
        if not bits.take(3):
            bits.number(side)
    return Header(width, height, is_animated=bool(bits.take(1)))


def _size(bits: _Bits) -> tuple[int, int]:
    is_small = bits.take(1)

    def side() -> int:
        return 8 * (bits.take(5) + 1) if is_small else bits.number(_SIDE)

    height, ratio = side(), _RATIOS[bits.take(3)]
    return int(height * ratio) if ratio else side(), height


def _codestream_start(file: BinaryIO) -> bytes:
    if (start := file.read(_HEADER_BYTES)).startswith(_CODESTREAM):
        return start
    file.seek(0)
    start = b""
    for _ in range(_MOST_BOXES):
        end = file.tell()
        size, kind = struct.unpack(">I4s", file.read(8))
        end += struct.unpack(">Q", file.read(8))[0] if size == 1 else size
        if kind == b"jxlp":  # a part of the codestream, after its number
            file.seek(4, os.SEEK_CUR)
        if kind in (b"jxlc", b"jxlp"):
            start += file.read(min(end - file.tell(), _HEADER_BYTES) if size else _HEADER_BYTES)
        if start and (kind == b"jxlc" or len(start) >= _HEADER_BYTES or not size):
            return start
        file.seek(end)
    raise ValueError("no codestream")


def decode(file: BinaryIO) -> Image.Image:
    """The first frame, upright."""
    import imagecodecs  # few files need it

    file.seek(0)
    pixels = np.asarray(imagecodecs.jpegxl_decode(file.read(), index=0))
    pixels = pixels[0] if pixels.ndim == 4 else pixels
    if pixels.dtype.kind == "f":
        pixels = (255 * pixels.clip(0, 1)).round().astype(np.uint8)
    elif pixels.dtype == np.uint16 and pixels.ndim == 3:  # Pillow holds 16 bits only of grey
        pixels = (pixels >> 8).astype(np.uint8)
    return Image.fromarray(pixels)
