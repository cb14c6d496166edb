import json

import av
import numpy as np
import pytest

from tests.support import clips
from tests.support.clips import DIALOGUE, encode, subtitled
from webapp.engine.media import transcoding
from webapp.engine.media.decoder import open_video


def convert(path, part_seconds):
    video, parts, place = open_video(path), [], None
    while place or not parts:
        parts.append(path.with_name(f"part-{len(parts)}"))
        place = transcoding.write_part(
            video, parts[-1], place, 1, lambda frame: frame.start < len(parts) * part_seconds
        )
        place = json.loads(json.dumps(place))
    transcoding.join(parts, path.with_name("proxy"), lambda: None)
    return path.with_name("proxy"), len(parts)


def loudness(path):
    """For each fifth of a second."""
    levels = np.zeros(18)
    with av.open(path) as source:
        for piece in source.decode(audio=0):
            at = int((piece.time + piece.samples / 96_000) * 5)
            if 0 <= at < len(levels):
                levels[at] += np.abs(piece.to_ndarray()[0]).sum() / 9600
    return levels


@pytest.mark.parametrize(("part_seconds", "count"), [(60, 1), (0.7, 6)])
@pytest.mark.parametrize(
    "how",
    [
        {"kind": "mpegts", "codec": "mpeg2video", "start": 600, "sound": "mp2"},
        {"kind": "matroska", "pix_fmt": "yuv420p10le", "sound": "flac"},
    ],
    ids=["a broadcast", "ten bits"],
)
def test_a_proxy_plays_in_browsers_with_picture_and_sound_on_the_clock_of_the_results(
    saved, builtin, how, part_seconds, count
):
    proxy, parts = convert(saved(encode(subtitled(DIALOGUE), **how)), part_seconds)
    video = open_video(proxy)
    assert (parts, video.browser_type, video.origin) == (count, "video/mp4", 0)
    assert clips.subtitles(clips.read(proxy, builtin)) == DIALOGUE
    assert (loudness(proxy) > 0.1).tolist() == [at // 5 % 2 == 1 for at in range(18)]


def test_a_proxy_of_a_damaged_silent_video_keeps_its_times(saved, builtin):
    script = [(0.4, 1.2, clips.DAWN), (4.8, 5.6, clips.BRIDGE)]
    proxy, _ = convert(saved(clips.without(encode(subtitled(script, 6), "mpegts"), 0.45, 0.55)), 2)
    assert clips.subtitles(clips.read(proxy, builtin)) == script


@pytest.mark.parametrize("size", [(640, 360), (1920, 1080)])
@pytest.mark.parametrize(
    ("pixels", "matrix", "full", "stated"),
    [
        ("yuv420p", "ITU709", True, {"colorspace": 1, "color_range": 2}),
        ("yuv420p", "ITU709", False, {"colorspace": 1, "color_range": 1}),
        ("yuv422p", "ITU601", True, {"colorspace": 6, "color_range": 2}),
        ("yuv420p", "by its size", False, {}),
    ],
)
def test_a_proxy_keeps_the_colours(tmp_path, size, pixels, matrix, full, stated):
    colours = np.array([(24, 24, 24), (220, 30, 30), (20, 200, 60), (240, 240, 240)], np.uint8)
    bars = av.VideoFrame.from_ndarray(colours.repeat(size[0] // 4, axis=0)[None].repeat(size[1], axis=0))
    matrix = matrix if stated else "ITU709" if size[1] >= 720 else "ITU601"
    planes = bars.reformat(format=pixels, dst_colorspace=matrix, dst_color_range="JPEG" if full else "MPEG")
    planes.colorspace, planes.color_range = stated.get("colorspace", 2), stated.get("color_range", 0)
    with av.open(str(tmp_path / "bars.mkv"), "w") as out:
        stream = out.add_stream("ffv1", 25, width=size[0], height=size[1], pix_fmt=pixels, **stated)
        out.mux([*stream.encode(planes), *stream.encode(None)])
    with av.open(convert(tmp_path / "bars.mkv", 60)[0]) as proxy:
        frame = next(proxy.decode(video=0))
    assert (frame.color_range, frame.colorspace in (1, 6)) == (1, True)
    shown = frame.to_ndarray(format="rgb24")[9, frame.width // 8 :: frame.width // 4]
    assert np.abs(shown.astype(int) - colours).max() <= 6
