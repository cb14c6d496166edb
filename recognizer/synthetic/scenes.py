"""Synthetic pictures: lines of text over photographs, panels and clutter, worn as real pictures are."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from recognizer.synthetic.fonts import Face
from recognizer.synthetic.typesetting import TypesetLine, typeset

SIZE = 384  # pixels, each way
_SMALLEST_EM = 8  # pixels; the locator finds nothing smaller
_USUAL_EM = 13  # pixels; most lines are small, since those are the hard ones
_LARGEST_EM = 56  # pixels; larger text looks the same once it is normalised
_LEAST_CONTRAST = 45.0  # distance in RGB between the ink and its ground


@dataclass(frozen=True)
class PlacedLine:
    """`owner` is the setting's map of characters; `corners` (4, 2) is where its corners lie in the scene."""

    text: str
    owner: np.ndarray
    corners: np.ndarray


@dataclass(frozen=True)
class Scene:
    """`pixels` is (SIZE, SIZE, 3) RGB. Scenes with the same `source` share a photograph."""

    pixels: np.ndarray
    lines: tuple[PlacedLine, ...]
    source: int


class Painter:
    def __init__(self, faces: Sequence[Face], phrase: Callable[[Random], str], photos: Sequence[np.ndarray]) -> None:
        families: dict[str, list[Face]] = defaultdict(list)
        for face in faces:
            families[face.family].append(face)
        self._families = list(families.values())
        self._phrase = phrase
        self._photos = photos

    def paint(self, seed: int, with_text: bool = True) -> Scene:
        random = Random(seed)
        source = random.randrange(len(self._photos))
        if random.random() < (0.4 if with_text else 0.85):
            canvas = _photo_crop(self._photos[source], random)
        else:
            canvas = _gradient(random)
        for _ in range(random.choice([0, 0, 2, 6] if with_text else [0, 0, 0, 8, 30])):
            _draw_clutter(canvas, random)
        lines: list[PlacedLine] = []
        top = random.randint(0, 20)
        while with_text and top < SIZE - 16:
            top = self._paragraph(canvas, top, lines, random) + random.randint(4, 24)
        return _wear(canvas, lines, source, random)

    def _paragraph(self, canvas: np.ndarray, top: int, lines: list[PlacedLine], random: Random) -> int:
        """Paint a few lines in one style from row `top`, and return the row below them."""
        family = random.choice(self._families)
        face = random.choices(family, [0.3 if member.italic else 1 for member in family])[0]
        size = math.exp(random.triangular(math.log(_SMALLEST_EM), math.log(_LARGEST_EM), math.log(_USUAL_EM)))
        left = random.randint(2, 60)
        typeset_lines = [
            self._fitting_line(face, size, SIZE - left - 2, random) for _ in range(random.choice([1, 1, 2, 3]))
        ]
        placed: list[tuple[TypesetLine, int]] = []
        cover = np.zeros((SIZE, SIZE), np.float32)
        row = bottom = top
        for typeset_line in filter(None, typeset_lines):
            height, width = typeset_line.cover.shape
            if row + height >= SIZE:
                break
            cover[row : row + height, left : left + width] = typeset_line.cover
            placed.append((typeset_line, row))
            bottom = row + height
            row = bottom + max(round(size * random.uniform(0.08, 0.6)), 1)
        if not placed:
            return top + 8
        right = left + max(typeset_line.cover.shape[1] for typeset_line, _ in placed)
        _paint_text(canvas, cover, (left, top, right, bottom), size, random)
        for typeset_line, row in placed:
            height, width = typeset_line.cover.shape
            corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32) + np.array(
                [left, row], np.float32
            )
            lines.append(PlacedLine(typeset_line.text, typeset_line.owner, corners))
        return bottom

    def _fitting_line(self, face: Face, size: float, room: int, random: Random) -> TypesetLine | None:
        text = self._phrase(random)[: int(room / size / 0.6)]
        typeset_line = typeset(text, face, size, random)
        return typeset_line if typeset_line and typeset_line.cover.shape[1] <= room else None


def _colour(random: Random) -> np.ndarray:
    if random.random() < 0.55:
        return np.full(3, random.choice([0, 20, 235, 255, random.randrange(256)]), np.float32)
    return np.array([random.randrange(256) for _ in range(3)], np.float32)


def _gradient(random: Random) -> np.ndarray:
    colour, change = _colour(random), random.choice([0, 0, 15, 50])
    corners = colour + np.array([random.uniform(-change, change) for _ in range(4)], np.float32).reshape(2, 2, 1)
    ground: np.ndarray = cv2.resize(corners, (SIZE, SIZE), interpolation=cv2.INTER_LINEAR)
    return ground


def _photo_crop(photo: np.ndarray, random: Random) -> np.ndarray:
    height, width = photo.shape[:2]
    side = round(min(height, width) * random.uniform(0.25, 1))
    y, x = random.randint(0, height - side), random.randint(0, width - side)
    crop = cv2.resize(photo[y : y + side, x : x + side], (SIZE, SIZE), interpolation=cv2.INTER_AREA)
    crop = np.rot90(crop, random.randrange(4))[..., random.sample(range(3), 3)]
    return np.ascontiguousarray(crop, np.float32)


def _draw_clutter(canvas: np.ndarray, random: Random) -> None:
    """A shape, often repeated in rows as windows, railings and icons are."""
    x, y = random.randrange(SIZE), random.randrange(SIZE)
    width, height = (round(math.exp(random.uniform(0.7, 4.2))) for _ in range(2))
    outline = np.array([[random.uniform(0, width), random.uniform(0, height)] for _ in range(random.randint(2, 7))])
    kind, colour, thickness = random.randrange(3), _colour(random).tolist(), random.choice([-1, -1, 1, 2])
    pitch, slope = width + random.randint(2, 14), random.choice([0, 0, random.uniform(-0.2, 0.2)])
    for row in range(random.choice([1, 1, 3])):
        for column in range(random.choice([1, 1, 4, 12])):
            left = x + column * pitch + random.randint(0, 1)
            top = round(y + row * (height * 1.4 + 2) + column * pitch * slope)
            if kind == 0:
                cv2.rectangle(canvas, (left, top), (left + width, top + height), colour, thickness)
            elif kind == 1:
                cv2.ellipse(canvas, (left, top), (width // 2, height // 2), 0, 0, 360, colour, -1)
            elif thickness < 0:
                cv2.fillPoly(canvas, [(outline + np.array([left, top])).astype(np.int32)], colour)
            else:
                cv2.polylines(canvas, [(outline + np.array([left, top])).astype(np.int32)], False, colour, thickness)


def _paint_text(
    canvas: np.ndarray, cover: np.ndarray, box: tuple[int, int, int, int], size: float, random: Random
) -> None:
    left, top, right, bottom = box
    ground = canvas[top:bottom, left:right]
    busy = float(ground.std(axis=(0, 1)).max())
    if random.random() < (0.6 if busy > 25 else 0.2):
        pad = round(size * random.uniform(0.15, 0.8))
        panel = canvas[max(top - min(pad, 4), 0) : bottom + min(pad, 6), max(left - pad, 0) : right + pad]
        panel += (_colour(random) - panel) * random.choice([1, 1, 0.8])
        busy *= 0.2
    mean = ground.mean(axis=(0, 1))
    colours = [_colour(random) for _ in range(12)]
    distances = [float(np.linalg.norm(colour - mean)) for colour in colours]
    enough = min(_LEAST_CONTRAST + 4 * busy, max(distances))
    ink = next(colour for colour, distance in zip(colours, distances, strict=True) if distance >= enough)

    rows = np.s_[max(top - 6, 0) : bottom + 6]
    band, cover = canvas[rows], cover[rows]
    opposite = np.float32(0 if ink.mean() > 110 else 255)
    reach = max(round(size * random.uniform(0.03, 0.08)), 1)
    effect = random.random()
    if effect < (0.5 if busy > 25 else 0.12):
        outline = cv2.dilate(cover, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1, 2 * reach + 1)))
        band += (opposite - band) * outline[..., None]
    elif effect > 0.9:
        shadow = cv2.blur(np.roll(cover, (reach, reach), axis=(0, 1)), (reach + 1, reach + 1))
        band += (opposite - band) * 0.7 * shadow[..., None]
    elif effect > 0.87:
        cv2.line(canvas, (left, bottom + reach - 1), (right, bottom + reach - 1), ink.tolist(), 1)
    if size > 14 and random.random() < 0.15:  # worn print and uneven light
        blotches = np.random.default_rng(random.getrandbits(32)).random((len(cover) // 3 + 1, SIZE // 3), np.float32)
        cover = cover * np.minimum(0.3 + 1.4 * cv2.resize(blotches, cover.shape[::-1]), 1)
    band += (ink - band) * (cover ** random.uniform(0.65, 1.4))[..., None]


def _wear(canvas: np.ndarray, lines: list[PlacedLine], source: int, random: Random) -> Scene:
    if random.random() < 0.3:
        square = np.array([[0, 0], [SIZE, 0], [SIZE, SIZE], [0, SIZE]], np.float32)
        moved = square + np.array([random.uniform(0, 30) for _ in range(8)], np.float32).reshape(4, 2) * np.sign(
            1 - square
        )
        view = cv2.getPerspectiveTransform(square, moved)
        canvas = cv2.warpPerspective(canvas, view, (SIZE, SIZE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        lines = [
            PlacedLine(line.text, line.owner, cv2.perspectiveTransform(line.corners[None], view)[0]) for line in lines
        ]
    if random.random() < 0.3:
        canvas = cv2.GaussianBlur(canvas, (0, 0), random.uniform(0.3, 0.8))
    if random.random() < 0.3:
        noise = np.random.default_rng(random.getrandbits(32)).standard_normal((SIZE, SIZE, 1), np.float32)
        canvas = canvas + noise * random.uniform(1, 7)
    pixels = np.clip(canvas, 0, 255).astype(np.uint8)
    if random.random() < 0.5:
        _, encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, random.randint(40, 95)])
        pixels = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return Scene(pixels, tuple(lines), source)
