"""Paint a line of synthetic text in grey, and wear it as screens, cameras and fax machines do."""

from collections.abc import Callable
from random import Random

import cv2
import numpy as np

Extent = tuple[int, int, int, int]  # left, top, right and bottom of the line's ink


def render(cover: np.ndarray, box: Extent, size: float, photo: Callable[[], np.ndarray], random: Random) -> np.ndarray:
    """Grey levels (H, W) for ink `cover` (H, W) of `size` pixels to the em. `photo` gives a ground of that shape."""
    noise = np.random.default_rng(random.getrandbits(32))
    cover = _shape_ink(cover, size, noise, random)
    _add_rules(cover, box, size, random)
    canvas = _paint(cover, size, photo, noise, random)
    return _photograph(canvas, size, noise, random)


def _blotches(shape: tuple[int, ...], grain: float, noise: np.random.Generator) -> np.ndarray:
    """Smooth noise from 0 to 1, with a new value every `grain` pixels."""
    return cv2.resize(noise.random([int(side / grain) + 2 for side in shape], np.float32), shape[::-1])


def _pen(reach: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1, 2 * reach + 1))


def _shape_ink(cover: np.ndarray, size: float, noise: np.random.Generator, random: Random) -> np.ndarray:
    height, width = cover.shape
    if random.random() < 0.1:  # curved signs, crumpled paper and unsteady hands
        grain = size * random.choice([0.6, 4])
        reach = min(0.1 * grain, 0.25 * size)
        x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
        x, y = (axis + (_blotches(cover.shape, grain, noise) - 0.5) * reach for axis in (x, y))
        cover = cv2.remap(cover, x, y, cv2.INTER_LINEAR)
    style = random.random()
    if style < 0.1 and size > 11:  # typewriters and fax machines
        soft = cv2.GaussianBlur(cover, (0, 0), size * random.uniform(0.01, 0.04))
        soft += (_blotches(cover.shape, random.uniform(1, 2.5), noise) - 0.5) * random.uniform(0.1, 0.55)
        cover = np.clip((soft - random.uniform(0.27, 0.5)) * random.choice([4, 50]), 0, 1)
    elif style < 0.18 and size > 13:  # worn paint and faded till rolls
        cover = cover * np.minimum(0.25 + 1.4 * _blotches(cover.shape, size * random.uniform(0.08, 0.4), noise), 1)
    elif style < 0.21 and size > 18:  # dot-matrix print and displays
        pitch = 3 if size > 28 else 2
        cover[::pitch] *= random.uniform(0, 0.6)
        cover[:, ::pitch] *= random.uniform(0, 1)
    elif style < 0.225 and size > 20:  # hollow letters
        cover = cv2.dilate(cover, _pen(1)) - cover
    return cover


def _add_rules(cover: np.ndarray, box: Extent, size: float, random: Random) -> None:
    left, top, right, bottom = box
    strength, weight = random.uniform(0.4, 1), 2 if size > 25 else 1
    draw = random.random()
    if draw < 0.07:
        row = round(bottom + size * random.uniform(-0.18, 0.15))
        start = random.choice([0, left])
        rule = cover[row : row + weight, start : cover.shape[1] - start : random.choice([1, 1, 1, 2])]
        np.maximum(rule, strength, out=rule)
    elif draw < 0.14:
        x0, y0, x1, y1 = (round(size * random.uniform(0.12, 0.7)) + 1 for _ in range(4))
        cv2.rectangle(cover, (left - x0, top - y0), (right + x1, bottom + y1), [strength], weight)


def _paint(
    cover: np.ndarray, size: float, photo: Callable[[], np.ndarray], noise: np.random.Generator, random: Random
) -> np.ndarray:
    """Bright ink on a darker ground. The network's input has no polarity, so the reverse adds nothing."""
    ground, contrast = random.uniform(10, 70), random.triangular(25, 180, 150)
    ink: float | np.ndarray = ground + contrast
    kind, effect = random.random(), random.random()
    reach = max(round(size * random.uniform(0.03, 0.09)), 1)
    if kind < 0.13 and size > 12:  # a subtitle: the picture may be as bright as the letters
        canvas, ink, effect = photo(), random.uniform(190, 255), random.uniform(0, 0.075)
    elif kind < 0.4:
        texture = photo()
        texture -= texture.mean()
        canvas = ground + texture * min(contrast * random.uniform(0.05, 0.28) / (float(texture.std()) + 1), 2)
    else:
        canvas = ground + (_blotches(cover.shape, 4 * size, noise) - 0.5) * contrast * random.choice([0, 0, 0.2, 0.6])
    if effect < 0.06:
        outline = cv2.dilate(cover, _pen(reach))
        canvas *= 1 - (cv2.blur(outline, (3, 3)) if random.random() < 0.3 else outline) * random.uniform(0.7, 1)
    elif effect < 0.13:
        shadow = np.roll(cover, (reach, reach * random.choice([-1, 1, 1])), axis=(0, 1))
        shade = 0 if effect < 0.1 else ground + contrast * random.uniform(0.2, 0.55)
        canvas += (shade - canvas) * cv2.blur(shadow, (reach, reach)) * random.uniform(0.6, 1)
    if random.random() < 0.15:  # uneven light, or letters filled with a gradient
        ink = ink - _blotches(cover.shape, size * random.uniform(0.6, 3), noise) * contrast * 0.55
    canvas += (ink - canvas) * cover ** random.uniform(0.65, 1.4)
    return canvas


def _photograph(canvas: np.ndarray, size: float, noise: np.random.Generator, random: Random) -> np.ndarray:
    draw = random.random()
    if draw < 0.33:
        canvas = cv2.GaussianBlur(canvas, (0, 0), max(size * random.triangular(0.02, 0.085, 0.03), 0.35))
    elif draw < 0.41 and size > 10:  # a moving camera
        reach = max(round(size * random.uniform(0.04, 0.11)), 1)
        streak = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
        x, y = random.choice([(0, random.randint(0, 2 * reach)), (random.randint(0, 2 * reach), 0)])
        cv2.line(streak, (x, y), (2 * reach - x, 2 * reach - y), [1.0])
        canvas = cv2.filter2D(canvas, -1, streak / streak.sum())
    if random.random() < 0.1:  # sharpening leaves a halo
        canvas = canvas + (canvas - cv2.blur(canvas, (3, 3))) * random.uniform(0.5, 1.5)
    if random.random() < 0.35:
        spread = float(np.ptp(canvas)) * random.triangular(0, 0.09, 0.01)
        canvas = canvas + noise.standard_normal(canvas.shape, np.float32) * spread
    pixels: np.ndarray = np.clip(canvas, 0, 255).astype(np.uint8)
    if random.random() < 0.45:
        quality = random.randint(20 if size > 14 else 45, 90)
        encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        pixels = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))
    return pixels
