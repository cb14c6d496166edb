"""What reading a file gives. Every output format is rendered from these records."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

Polygon = list[list[float]]  # four corners, clockwise from the text's top left
Interval = tuple[float, float]  # a start and an end, in seconds from a video's first frame

ROLES = ("subtitle", "caption", "ticker", "credits", "logo", "scene")


@dataclass(frozen=True, slots=True)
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
    In a video, a line has a `start`, an `end` and a `role`. If it moves, `path` holds rows of a time and of the
    polygon's shift at that time, across and down.
    """

    polygon: Polygon
    verifier_score: float
    text: str = ""
    confidence: float | None = None
    words: tuple[WordBox, ...] = ()
    characters: tuple[Glyph, ...] = ()
    start: float = 0.0
    end: float = 0.0
    role: str = ""
    path: tuple[list[float], ...] = ()
    review: str = ""  # in the web app: pending, accepted or corrected

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Line":
        """The reverse of `asdict`."""
        words = tuple(WordBox(**word) for word in fields["words"])
        characters = tuple(Glyph(**glyph) for glyph in fields["characters"])
        return cls(**{**fields, "words": words, "characters": characters, "path": tuple(fields["path"])})

    def moved(self, move: Callable[[Polygon], Polygon]) -> "Line":
        words = tuple(replace(word, polygon=move(word.polygon)) for word in self.words)
        return replace(self, polygon=move(self.polygon), words=words)


@dataclass(frozen=True)
class PageResult:
    number: int
    width: int
    height: int
    lines: tuple[Line, ...]
    rejected: tuple[Line, ...] = ()


@dataclass(frozen=True)
class Timing:
    """The span of a video that was read, and the spans in it that could not be decoded."""

    read: Interval
    lost: tuple[Interval, ...] = ()


@dataclass(frozen=True)
class FileResult:
    file: str
    paged: bool
    models: dict[str, str]
    pages: Sequence[PageResult]
    warnings: tuple[str, ...] = ()
    timing: Timing | None = None  # of a video, whose lines are all on one page


@dataclass(frozen=True)
class FileFailure:
    file: str
    error: str
