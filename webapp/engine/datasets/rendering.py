"""Samples drawn from fonts. A font's family is its source."""

import math
import string
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import count, islice
from pathlib import Path
from random import Random

import cv2
import numpy as np
import platformdirs
from PIL import Image, ImageDraw

from recognizer.synthetic.fonts import Face, text_fonts, usable_faces
from recognizer.synthetic.scenes import SIZE, Painter
from webapp.engine.datasets.labels import upright
from webapp.engine.datasets.sample import CHARACTERS, REGIONS, TEXT, DatasetError, Sample
from webapp.engine.media.pyramid import Picture

_GREEK = "αβγδεζηθικλμνξοπρστυφχψω"
_CYRILLIC = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
ALPHABETS = {
    "Latin": string.ascii_letters + string.digits,
    "Capitals": string.ascii_uppercase,
    "Digits": string.digits + ".:-",
    "Greek": _GREEK.upper() + _GREEK + "ςάέήίόύώ",
    "Cyrillic": _CYRILLIC.upper() + _CYRILLIC,
}
MOST_FACES = 400  # more would add time and little variety
_SIZES = (40, 18, 28, 22, 34, 15)  # pixels to the em; few faces are drawn at more of them
_DRAWINGS = 36  # of each character that are aimed at; few faces are drawn at several sizes to reach it
_LINES = 400  # shared among all families
_LINES_OF_A_FAMILY = 10  # at least, however many families there are
_ENOUGH_OF_THE_ALPHABET = 0.5  # the share that a face must draw in order to be used


def installed() -> list[Path]:
    shared = platformdirs.site_data_dir(multipath=True).split(":")
    folders = [Path(folder, "fonts") for folder in (platformdirs.user_data_dir(), *shared)]
    folders += [
        Path.home() / ".fonts",
        Path.home() / "Library/Fonts",
        Path("/Library/Fonts"),
        Path("/System/Library/Fonts"),
    ]
    return text_fonts(sorted({path.resolve() for folder in folders for path in folder.rglob("*") if path.is_file()}))


@cache
def installed_families() -> dict[str, list[Path]]:
    families = defaultdict(list)
    for face in usable_faces(installed(), "", needed=""):
        families[face.family].append(face.path)
    return dict(sorted(families.items(), key=lambda pair: pair[0].casefold()))


def check_font(path: Path, name: str) -> None:
    if not usable_faces([path], "", needed=""):
        raise DatasetError(f"{name} is not a TrueType or OpenType font.")


def samples(
    fonts: Iterable[Path], alphabet: str, kind: str, tick: Callable[[float], None] = lambda share: None
) -> Iterator[Sample]:
    """Raises DatasetError."""
    faces = usable_faces(fonts, alphabet, needed="")
    faces = [face for face in faces if len(face.characters) >= _ENOUGH_OF_THE_ALPHABET * len(alphabet)]
    if not faces:
        raise DatasetError("None of these fonts has half of the alphabet's characters.")
    faces = spread(faces)[:MOST_FACES]
    if kind == CHARACTERS:
        for done, face in enumerate(faces):
            tick(done / len(faces))
            for size in _SIZES[: math.ceil(_DRAWINGS / len(faces))]:
                yield from characters(face, alphabet, size)
        return
    families = dict.fromkeys(face.family for face in faces)
    for done, family in enumerate(families):
        tick(done / len(families))
        members = [face for face in faces if face.family == family]
        yield from islice(_lines(members, kind), max(_LINES // len(families), _LINES_OF_A_FAMILY))


def spread(faces: Sequence[Face]) -> list[Face]:
    """In an order that takes one face of every family before a second of any."""
    shuffled, turns = (
        Random(0).sample(sorted(faces, key=lambda face: face.path.name), len(faces)),
        defaultdict[str, Iterator[int]](count),
    )
    return sorted(shuffled, key=lambda face: next(turns[face.family]))


def characters(face: Face, alphabet: str, size: int = _SIZES[0]) -> Iterator[Sample]:
    """Each box is as high as a line of these letters would be, which is what tells c from C."""
    font, drawn = face.at(size), [character for character in alphabet if character in face.characters]
    heights = np.array([font.getbbox(character, anchor="ls")[1::2] for character in drawn])
    top, bottom = np.percentile(heights[:, 0], 10), np.percentile(heights[:, 1], 95)
    for character in drawn:
        tile = Image.new("L", (4 * size, 3 * size))
        ImageDraw.Draw(tile).text((size, 2 * size), character, 255, font, anchor="ls")
        if (box := tile.getbbox()) and bottom - top >= 2:
            corners = np.array(upright(box[0], 2 * size + top, max(box[2], box[0] + 2), 2 * size + bottom))
            picture = Picture(Image.fromarray(255 - np.asarray(tile)).convert("RGB"))
            yield Sample.from_picture(picture, corners, character, face.family, f"{face.family}, {size} px")


def nonsense(letters: Sequence[str]) -> Callable[[Random], str]:
    """What makes up a line of words from these characters."""
    groups = [[c for c in letters if test(c)] for test in (str.islower, str.islower, str.isupper, str.isdigit)]
    groups = [*filter(None, groups), list(letters)]

    def phrase(random: Random) -> str:
        words = (random.choices(random.choice(groups), k=random.randint(2, 7)) for _ in range(random.randint(1, 4)))
        return " ".join(map("".join, words))

    return phrase


def _lines(faces: Sequence[Face], kind: str) -> Iterator[Sample]:
    painter = Painter(faces, nonsense(sorted(faces[0].characters)), [blotches(0)])
    for seed in range(_LINES):
        scene = painter.paint(seed)
        picture = Picture(Image.fromarray(scene.pixels))
        for line in scene.lines:
            label = TEXT if kind == REGIONS else line.text
            yield Sample.from_picture(picture, line.corners.astype(float), label, faces[0].family, faces[0].family)


def blotches(seed: int) -> np.ndarray:
    """A stand-in for a photograph: patches of colour at several sizes."""
    random = np.random.default_rng(seed)
    layers = [cv2.resize(random.integers(0, 256, (cells, cells, 3), np.uint8), (SIZE, SIZE)) for cells in (4, 12, 48)]
    return np.asarray(np.average(layers, axis=0, weights=random.dirichlet((3, 2, 1))), np.uint8)
