"""Font faces for synthetic text."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from PIL import ImageFont

_PROBE_SIZE = 48  # pixels to the em; large enough to measure an ascender
_NOT_TEXT = "symbol dings d050000l marlett initials keyboard keyfont keys icons arrows"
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


def text_fonts(paths: Iterable[Path]) -> list[Path]:
    """Some fonts put pictures where the letters should be."""
    fonts = (path for path in paths if path.suffix.lower() in (".ttf", ".otf", ".ttc"))
    return [path for path in fonts if not any(name in path.name.lower() for name in _NOT_TEXT.split())]


def usable_faces(paths: Iterable[Path], alphabet: str, needed: str = "AZaz09") -> list[Face]:
    """The faces that draw the `needed` characters, each with those of `alphabet` that it has."""
    faces = []
    for path in paths:
        try:
            font = _open(path, _PROBE_SIZE)
            missing = bytes(font.getmask(_UNASSIGNED))
            drawn = frozenset(c for c in alphabet if bytes(font.getmask(c)) not in (b"", missing))
        except OSError:  # a bitmap font, which has no such size
            continue
        if drawn >= set(needed):
            family, style = font.getname()
            italic = any(word in f"{family} {style}".lower() for word in ("italic", "oblique"))
            faces.append(Face(path, family or path.stem, italic, drawn, not _has_small_letters(font)))
    return faces


def _has_small_letters(font: ImageFont.FreeTypeFont) -> bool:
    """Small capitals would teach the wrong shapes for a to z."""
    (_, x_top, _, x_bottom), (_, h_top, _, _), (_, _, _, p_bottom) = (font.getbbox(c) for c in "xhp")
    return x_top - h_top >= 0.1 * _PROBE_SIZE and p_bottom - x_bottom >= 0.1 * _PROBE_SIZE
