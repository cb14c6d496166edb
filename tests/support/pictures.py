"""Test inputs, drawn with the font that Pillow carries. No shipped model was trained on it."""

import io
import struct
import zlib

import numpy as np
from PIL import Image, ImageDraw, ImageFont

NOTICE = "Gate 27 opens on Monday"
HEADING = "News from the harbour"


def sign(text=NOTICE, size=32, ink="black", ground="white", mode="RGB", canvas=None, at=(24, 20)):
    font = ImageFont.load_default(size)
    _, _, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).multiline_textbbox(at, text, font, spacing=size // 2)
    image = Image.new(mode, canvas or (int(right) + at[0], int(bottom) + at[1]), ground)
    ImageDraw.Draw(image).multiline_text(at, text, ink, font, spacing=size // 2)
    return image


def write(image, text, at, size, degrees=0, ink="black"):
    """Draw a line about the point `at`, turned anticlockwise."""
    mask = sign(text, size, 255, 0, "L", at=(size, size)).rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    image.paste(ink, (at[0] - mask.width // 2, at[1] - mask.height // 2), mask)
    return image


def columns(texts, gutter, size=22):
    """A heading over columns of justified lines."""
    font = ImageFont.load_default(size)
    width = round(max(font.getlength(line) for column in texts for line in column))
    image = Image.new("RGB", (len(texts) * (width + gutter) - gutter + 60, 130 + 30 * len(texts[0])), "white")
    draw = ImageDraw.Draw(image)
    draw.text((image.width / 2, 40), HEADING, "black", ImageFont.load_default(40), anchor="mm")
    for index, column in enumerate(texts):
        for row, line in enumerate(column):
            x, words = 30 + index * (width + gutter), line.split()
            space = (width - font.getlength("".join(words))) / (len(words) - 1)
            for word in words:
                draw.text((x, 100 + 30 * row), word, "black", font)
                x += font.getlength(word) + space
    return image


def ink_corners(image):
    """The box around whatever differs from the top left pixel."""
    pixels = np.asarray(image).astype(int)
    ys, xs = np.nonzero(np.abs(pixels - pixels[0, 0]).max(axis=2) > 30)
    left, top, right, bottom = xs.min(), ys.min(), xs.max() + 1, ys.max() + 1
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)


def texture(seed, size=(480, 320)):
    """Blotches of several sizes, like foliage or gravel."""
    random = np.random.default_rng(seed)
    layers = [
        Image.fromarray(random.integers(0, 256, (size[1] // grain, size[0] // grain, 3), np.uint8)).resize(size)
        for grain in (3, 8, 24)
    ]
    return Image.fromarray(np.mean(layers, axis=0).astype(np.uint8))


def encode(image, kind="PNG", **options):
    out = io.BytesIO()
    image.save(out, kind, **options)
    return out.getvalue()


def paged(texts, kind="TIFF", **options):
    first, *rest = (sign(text, canvas=(520, 90)) for text in texts)
    return encode(first, kind, save_all=True, append_images=rest, **options)


def with_a_broken_second_page(texts):
    content = bytearray(paged(texts, compression="tiff_adobe_deflate"))
    with Image.open(io.BytesIO(content)) as image:
        image.seek(1)
        start = image.tag_v2[273][0]
    content[start : start + 64] = bytes(64)
    return bytes(content)


def png_claiming(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(b"\0")) + chunk(b"IEND", b"")


def gated(text):
    """A TIFF of three pages with this text. `Installation.close_the_gate` holds its reading up at the second."""
    first, *rest = (sign(text, canvas=(width, 90)) for width in (520, 669, 520))
    return encode(first, "TIFF", save_all=True, append_images=rest)
