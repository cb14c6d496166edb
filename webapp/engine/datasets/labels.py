"""What a file of labels says, whatever its format."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from webapp.engine.datasets.sample import DatasetError
from webapp.engine.errors import Invalid
from webapp.engine.results import Polygon

UNREADABLE = "###"  # ICDAR's text for a word that is to be ignored
_FARTHEST = 10**6  # pixels; no picture is this large, so a corner beyond it is a mistake


@dataclass(frozen=True)
class Label:
    """A word or a line; with no `polygon`, the whole picture. What is read in an `ignored` one is not judged."""

    text: str
    polygon: Polygon
    ignored: bool
    where: str = ""  # its file and row

    @classmethod
    def checked(cls, text: object, points: Iterable[Sequence[Any]], ignored: object, where: str) -> "Label":
        """Raises TypeError or ValueError."""
        polygon = [[float(x), float(y)] for x, y in points]
        if not all(math.isfinite(value) and abs(value) < _FARTHEST for corner in polygon for value in corner):
            raise Invalid("a corner is not a finite number of pixels")
        if len(polygon) < 3 or not isinstance(text, str) or ignored not in (True, False):
            raise Invalid("a word needs a polygon of three corners or more, a text, and true or false for ignore")
        return cls(text, polygon, bool(ignored) or text.strip() == UNREADABLE, where)


@dataclass(frozen=True)
class Labelled:
    """A picture's labels. Those of a sample that Textsift exported are `exact`: their boxes are taken as they are."""

    picture: str
    labels: Sequence[Label]
    source: str = ""
    exact: str = ""  # the kind of dataset that it came from


@contextmanager
def at(where: str) -> Iterator[None]:
    """Blame what goes wrong on this file and row."""
    try:
        yield
    except KeyError as error:
        raise DatasetError(f"{where}: the field {error} is missing.") from error
    except Invalid as error:
        raise DatasetError(f"{where}: {error}.") from error
    except json.JSONDecodeError as error:
        raise DatasetError(f"{where}: the JSON is broken or cut short, at character {error.pos + 1:,}.") from error
    except (AttributeError, IndexError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise DatasetError(f"{where}: a value is missing or of the wrong kind, such as a word for a number.") from error


def upright(left: float, top: float, right: float, bottom: float) -> Polygon:
    return [[left, top], [right, top], [right, bottom], [left, bottom]]
