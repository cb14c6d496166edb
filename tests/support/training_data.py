"""Material to train on: a seven-segment display, which no shipped model reads well, and datasets as files."""

import io
import json
import zipfile
from random import Random

from PIL import Image, ImageDraw

from tests.support import pictures

UNSEEN = "5345823"  # the builtin reader takes its 4 for an H
# Its 4, 6, 7 and 9 are of its maker's own design.
_LIT = ["abcdef", "bc", "abged", "abgcd", "fgbce", "afgcd", "fgedc", "abce", "abcdefg", "abcfg"]
_ENDS = {
    "a": (0, 0, 1, 0),
    "b": (1, 0, 1, 1),
    "c": (1, 1, 1, 2),
    "d": (0, 2, 1, 2),
    "e": (0, 1, 0, 2),
    "f": (0, 0, 0, 1),
}


def display(digits, unit=15):
    image = Image.new("RGB", (3 * round((1.6 * len(digits) + 4) * unit), 18 * unit), "white")
    for place, digit in enumerate(digits):
        for name in _LIT[int(digit)]:
            x0, y0, x1, y1 = _ENDS.get(name, (0, 1, 1, 1))
            dx, dy, left = 0.17 * (x1 - x0), 0.17 * (y1 - y0), 2 + 1.6 * place
            ends = left + x0 + dx, 2 + y0 + dy, left + x1 - dx, 2 + y1 - dy
            ImageDraw.Draw(image).line([3 * unit * end for end in ends], "black", round(0.7 * unit))
    return image.reduce(3)


def displays(count, seed):
    """Pictures and their texts."""
    random = Random(seed)
    texts = [str(random.randrange(10**5, 10**7)) for _ in range(count)]
    return [(display(text, random.randint(12, 18)), text) for text in texts]


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def labelled(pairs):
    """The files of a dataset in the labels.jsonl format."""
    files, rows = {}, []
    for number, (image, text) in enumerate(pairs):
        files[f"{number}.png"] = pictures.encode(image)
        words = [{"text": text, "polygon": pictures.ink_corners(image).tolist()}]
        rows.append(json.dumps({"image": f"{number}.png", "words": words}))
    return files | {"labels.jsonl": "\n".join(rows).encode()}


def regions(count):
    """A folder for each class."""
    texts = {f"text/{n}.png": pictures.sign(f"Gate {n} opens", 14 + n % 12, at=(2, 0)) for n in range(count)}
    clutter = {f"not text/{n}.png": pictures.texture(n, (96, 24)) for n in range(count)}
    return {name: pictures.encode(image) for name, image in (texts | clutter).items()}
