"""What reading a file gives. Every output format is rendered from these records."""

from dataclasses import dataclass, field

Polygon = list[list[float]]  # four corners, clockwise from the text's top left


@dataclass(frozen=True)
class Glyph:
    text: str
    confidence: float
    runners_up: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class WordBox:
    text: str
    confidence: float
    polygon: Polygon


@dataclass(frozen=True)
class Line:
    """`characters` has one entry for each character of `text`, spaces included, and `words` one for each word.

    A candidate that the verifier turned away was not read: it has no text and no confidence.
    """

    polygon: Polygon
    verifier_score: float
    text: str = ""
    confidence: float | None = None
    words: tuple[WordBox, ...] = ()
    characters: tuple[Glyph, ...] = ()


@dataclass(frozen=True)
class PageResult:
    number: int
    width: int
    height: int
    lines: tuple[Line, ...]
    rejected: tuple[Line, ...] = ()


@dataclass(frozen=True)
class FileResult:
    file: str
    paged: bool
    models: dict[str, str]
    pages: tuple[PageResult, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class FileFailure:
    file: str
    error: str
