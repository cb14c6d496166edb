"""Font faces for synthetic text."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from PIL import ImageFont

_PROBE_SIZE = 48
_UNASSIGNED = "\U0010fffd"  # draws the face's "missing glyph" box


@dataclass(frozen=True)
class Face:
    path: Path
    family: str
    italic: bool
    characters: frozenset[str]
    capitals_only: bool = False

    def at(self, size: int) -> ImageFont.FreeTypeFont:
        return _open(self.path, size)


@cache
def _open(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def usable_faces(paths: Iterable[Path], alphabet: str) -> list[Face]:
    """The faces that draw letters and digits, with the characters that each has."""
    faces = []
    for path in paths:
        try:
            font = _open(path, _PROBE_SIZE)
            missing = bytes(font.getmask(_UNASSIGNED))
            drawn = frozenset(c for c in alphabet if bytes(font.getmask(c)) not in (b"", missing))
        except OSError:  # a bitmap font, which has no such size
            continue
        if drawn >= set("AZaz09"):
            family, style = font.getname()
            italic = any(word in f"{family} {style}".lower() for word in ("italic", "oblique"))
            faces.append(Face(path, family or path.stem, italic, drawn, not _has_small_letters(font)))
    return faces


def _has_small_letters(font: ImageFont.FreeTypeFont) -> bool:
    """Small capitals would teach the wrong shapes for a to z."""
    (_, x_top, _, x_bottom), (_, h_top, _, _), (_, _, _, p_bottom) = (font.getbbox(c) for c in "xhp")
    return x_top - h_top >= 0.1 * _PROBE_SIZE and p_bottom - x_bottom >= 0.1 * _PROBE_SIZE
