"""Test videos: text drawn over a moving picture, and encoded as people's tools do it."""

import functools
import io
import math
from fractions import Fraction

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.support import pictures
from webapp.engine.export.subtitles import cues
from webapp.engine.media.decoder import open_video
from webapp.engine.selection import Selection
from webapp.engine.video import pipeline

RATE, SIZE = 25, (640, 360)
DAWN, BRIDGE, WALK = "We should have left before dawn.", "Nobody told me about the bridge.", "Then we walk from here."
DIALOGUE = [(0.4, 1.2, DAWN), (1.6, 2.4, BRIDGE), (2.4, 3.2, WALK)]
_font = functools.cache(ImageFont.load_default)


@functools.cache
def _backdrop(shot, size):
    small = pictures.texture(shot, (size[0] // 3, size[1] // 3))
    return small.resize((2 * size[0], 2 * size[1]), Image.Resampling.BICUBIC).point(lambda value: 2 * value - 140)


def scenery(time, shot=0, size=SIZE, pace=40):
    """The camera swings to and fro."""
    left, top = (
        round(abs((time * speed) % (2 * side) - side)) for speed, side in zip((pace, pace / 3), size, strict=True)
    )
    return _backdrop(shot, size).crop((left, top, left + size[0], top + size[1]))


def write(image, text, at=None, size=26, fill="white", outline=2, anchor="md"):
    at = at or (image.width // 2, image.height - 24)
    options = {"stroke_width": outline, "stroke_fill": "black", "align": "center", "spacing": size // 4}
    ImageDraw.Draw(image).multiline_text(at, text, fill, _font(size), anchor, **options)
    return image


def times(seconds, rate=RATE):
    return [number / rate for number in range(round(seconds * rate))]


def subtitled(script, seconds=3.6, behind=scenery, at_times=None, **style):
    """Pairs of a time and a picture."""
    for time in at_times or times(seconds):
        image = behind(time)
        for start, end, text in script:
            if start <= time + 1e-6 < end:
                write(image, text, **style)
        yield time, image


def encode(frames, kind="mp4", codec="libx264", *, start=0, sound=None, prepare=None, options=None, mux=None, **fields):
    """`sound` names a codec, for a tone that sounds in every odd second. `fields` are set on the codec."""
    frames, content = list(frames), io.BytesIO()
    with av.open(content, "w", kind, mux or {}) as out:
        options = {"preset": "veryfast", "crf": "23", "g": "12"} if options is None and codec == "libx264" else options
        stream = out.add_stream(codec, RATE, options or {})
        stream.codec_context.width, stream.codec_context.height = frames[0][1].size
        for name, value in {"pix_fmt": "yuv420p", "bit_rate": 4_000_000, "thread_count": 1, **fields}.items():
            setattr(stream.codec_context, name, value)
        if prepare:
            prepare(stream)
        voice = sound and out.add_stream(sound, 48_000, layout="mono")
        for time, image in frames:
            picture = av.VideoFrame.from_image(image)
            picture.pts, picture.time_base = round((start + time) * RATE), Fraction(1, RATE)
            out.mux(stream.encode(picture))
            if voice:
                out.mux(voice.encode(tone(start + time, int(time) % 2)))
        for each in out.streams:
            out.mux(each.encode(None))
    return content.getvalue()


def tone(time, loudness, samples=48_000 // RATE):
    first = round(time * 48_000)
    wave = 12_000 * loudness * np.sin(np.arange(first, first + samples) * (2 * np.pi * 440 / 48_000))
    piece = av.AudioFrame.from_ndarray(wave.astype(np.int16)[None], "s16", "mono")
    piece.sample_rate, piece.pts, piece.time_base = 48_000, first, Fraction(1, 48_000)
    return piece


def without(content, start, end, fill=False):
    """With the bytes between two shares of its length lost, or overwritten. A stream loses whole packets."""
    first, last = (round(share * len(content) / 188) * 188 for share in (start, end))
    return content[:first] + bytes(last - first) * fill + content[last:]


@functools.cache
def long_film(loops):
    """An MP4 of the dialogue over and over, and its cues."""
    once, content = encode(subtitled(DIALOGUE)), io.BytesIO()
    with av.open(io.BytesIO(once)) as model, av.open(content, "w", "mp4") as out:
        stream = out.add_stream_from_template(model.streams.video[0])
        for turn in range(loops):
            with av.open(io.BytesIO(once)) as source:
                delay = round(3.6 * turn / source.streams.video[0].time_base)
                for packet in (packet for packet in source.demux(video=0) if packet.size):
                    packet.pts, packet.dts, packet.stream = packet.pts + delay, packet.dts + delay, stream
                    out.mux(packet)
    script = [(round(a + 3.6 * n, 3), round(b + 3.6 * n, 3), text) for n in range(loops) for a, b, text in DIALOGUE]
    return content.getvalue(), script


def read(path, preset, longest_span=math.inf, **selection):
    return pipeline.read_whole(
        path.name, open_video(path), preset, Selection(**selection), lambda share: None, longest_span
    )


def lines_of(result, *fields):
    return [tuple(getattr(line, field) for field in fields) for line in result.pages[0].lines]


def subtitles(result):
    found = cues(line for line in result.pages[0].lines if line.role == "subtitle")
    return [(cue.start, cue.end, cue.text) for cue in found]
