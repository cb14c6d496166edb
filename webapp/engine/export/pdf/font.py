"""A font for invisible text. Every character has the same shape, so that no script needs a font of its own."""

import io
from collections.abc import Iterable

import pikepdf
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Array, Dictionary, Name

ADVANCE = 0.5  # of the font's size, for every character

_NAME = "Textsift"
_EM = 1000  # font units, as PDF counts them
_ASCENT = 800  # of an ordinary Latin font, so that a selection covers the letters
_DESCENT = -200  # the rest of the em
_WIDTH = round(ADVANCE * _EM)
_PAIRS_IN_A_GROUP = 100  # the most that a character map allows


class Font:
    """Characters get their codes as they turn up. Call `finish` before the file is saved."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf, self._codes = pdf, dict[str, int]()
        self.object = pdf.make_indirect(
            Dictionary(Type=Name.Font, Subtype=Name.Type0, BaseFont=Name(f"/{_NAME}"), Encoding=Name("/Identity-H"))
        )

    def spell(self, text: str) -> bytes:
        """As a string in a page's content."""
        codes = b"".join(self._codes.setdefault(each, len(self._codes) + 1).to_bytes(2, "big") for each in text)
        escaped = codes.replace(b"\\", b"\\\\").replace(b"(", b"\\(").replace(b")", b"\\)").replace(b"\r", b"\\r")
        return b"(" + escaped + b")"

    def finish(self) -> None:
        pdf, shapes = self._pdf, _true_type()
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=self.object.BaseFont,
            Flags=5,  # of fixed width, and symbolic
            FontBBox=[0, _DESCENT, _WIDTH, _ASCENT],
            ItalicAngle=0,
            Ascent=_ASCENT,
            Descent=_DESCENT,
            CapHeight=_ASCENT,
            StemV=80,
            FontFile2=pdf.make_stream(shapes, Length1=len(shapes)),
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=self.object.BaseFont,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=pdf.make_indirect(descriptor),
            DW=_WIDTH,
            CIDToGIDMap=pdf.make_stream(b"\0\1" * (len(self._codes) + 1)),
        )
        self.object.DescendantFonts = Array([pdf.make_indirect(glyphs)])
        self.object.ToUnicode = pdf.make_stream("\n".join(self._character_map()).encode())

    def _character_map(self) -> Iterable[str]:
        pairs = [f"<{code:04x}> <{each.encode('utf-16-be').hex()}>" for each, code in self._codes.items()]
        yield f"/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /{_NAME} def /CMapType 2 def"
        yield "1 begincodespacerange <0000> <ffff> endcodespacerange"
        for first in range(0, len(pairs), _PAIRS_IN_A_GROUP):
            group = pairs[first : first + _PAIRS_IN_A_GROUP]
            yield from (f"{len(group)} beginbfchar", *group, "endbfchar")
        yield "endcmap CMapName currentdict /CMap defineresource pop end end"


def _true_type() -> bytes:
    """Its one shape is a box, which some readers take for the extent of a selection."""
    pen, builder, names = TTGlyphPen(None), FontBuilder(_EM), [".notdef", "box"]
    pen.moveTo((0, _DESCENT))
    for corner in ((0, _ASCENT), (_WIDTH, _ASCENT), (_WIDTH, _DESCENT)):
        pen.lineTo(corner)
    pen.closePath()
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({})
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (_WIDTH, 0)))
    builder.setupHorizontalHeader(ascent=_ASCENT, descent=_DESCENT)
    builder.setupNameTable({"familyName": _NAME}, mac=False)
    builder.setupPost(keepGlyphNames=False)
    builder.save(content := io.BytesIO())
    return content.getvalue()
