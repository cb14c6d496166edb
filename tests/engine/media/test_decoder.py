"""However a video was saved, it gives the same frames and the same cues."""

import contextlib
import io
import itertools
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from tests.support import clips, pictures
from tests.support.clips import BRIDGE, DAWN, DIALOGUE, WALK, encode, subtitled, subtitles
from webapp.engine.errors import UnreadableFile
from webapp.engine.media import container
from webapp.engine.media.decoder import open_video
from webapp.engine.media.frames import Viewport
from webapp.engine.media.opening import open_media
from webapp.engine.selection import WHOLE

KINDS = {
    "MP4": {},
    "fragmented MP4": {"mux": {"movflags": "frag_keyframe+empty_moov"}, "sound": "aac"},
    "MOV, ProRes in 10 bits": {
        "kind": "mov",
        "codec": "prores_ks",
        "pix_fmt": "yuv422p10le",
        "options": {"profile": "0"},
    },
    "MKV, H.264 in 10 bits": {"kind": "matroska", "pix_fmt": "yuv420p10le", "sound": "flac"},
    "MKV with a late clock": {"kind": "matroska", "start": 600},
    "WebM": {"kind": "webm", "codec": "libvpx", "sound": "libopus", "options": {"deadline": "realtime"}},
    "AVI, MPEG-4 with B-frames": {"kind": "avi", "codec": "mpeg4", "max_b_frames": 2, "sound": "pcm_s16le"},
    "AVI, H.264 with B-frames": {"kind": "avi"},
    "AVI, Motion JPEG": {"kind": "avi", "codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "MPEG-PS": {"kind": "vob", "codec": "mpeg2video", "max_b_frames": 2, "sound": "mp2"},
    "MPEG-TS with a late clock": {"kind": "mpegts", "start": 600, "sound": "aac"},
    "MPEG-TS whose clock wraps": {"kind": "mpegts", "start": round(2**33 / 90_000) - 2},
    "MXF": {"kind": "mxf", "codec": "mpeg2video", "max_b_frames": 2},
    "M2V": {"kind": "mpeg2video", "codec": "mpeg2video", "max_b_frames": 2},
    "WMV": {"kind": "asf", "codec": "wmv2"},
    "FLV": {"kind": "flv", "sound": "aac"},
    "FLV of a live stream": {"kind": "flv", "start": 600, "mux": {"flvflags": "no_duration_filesize"}},
    "Ogg": {"kind": "ogg", "codec": "libvpx", "options": {"deadline": "realtime"}},
    "WTV": {"kind": "wtv", "codec": "mpeg2video", "max_b_frames": 2},
}


def frames_of(path, start=0.0, bookmark=None):
    video = open_video(path)
    return list(video.frames(Viewport.of(video.display, WHOLE, 10**7), start, bookmark, threads=2))


def lost(path):
    spans = [frame.loss for frame in frames_of(path) if frame.loss]
    return spans and (spans[0][0], spans[-1][1])


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_of_file_gives_the_same_cues_and_can_be_entered_anywhere(saved, builtin, name):
    path = saved(encode(subtitled(DIALOGUE), **KINDS[name]))
    result = clips.read(path, builtin)
    assert (subtitles(result), result.warnings, result.timing.read) == (DIALOGUE, (), (0, 3.6))

    frames = frames_of(path)
    later = frames_of(path, 2.82, frames[70].bookmark)
    assert [frame.start for frame in later] == pytest.approx([frame.start for frame in frames[70:]])
    assert all((one.luma == other.luma).all() for one, other in zip(later, frames[70:], strict=True))


@pytest.mark.parametrize(("kind", "codec", "size"), [("rm", "rv20", (640, 352)), ("dv", "dvvideo", (720, 576))])
def test_formats_that_allow_only_some_sizes(saved, builtin, kind, codec, size):
    frames = ((time, image.resize(size)) for time, image in subtitled(DIALOGUE))
    result = clips.read(saved(encode(frames, kind, codec)), builtin)
    assert (subtitles(result), result.warnings) == (DIALOGUE, ())


def test_a_tag_in_latin_1_is_passed_over(saved):
    content = encode(subtitled([], 0.4), "matroska", prepare=lambda stream: stream.metadata.update(title="cafX"))
    assert len(frames_of(saved(content.replace(b"cafX", "café".encode("latin-1"))))) == 10


def test_an_animated_gif_is_a_video_whose_frames_may_each_last_long(saved, builtin):
    slides = [clips.write(Image.new("RGB", clips.SIZE, "teal"), text) for text in (DAWN, "", BRIDGE, WALK)]
    content = pictures.encode(slides[0], "GIF", save_all=True, append_images=slides[1:], duration=[900, 100, 2000, 500])
    with open_media(path := saved(content)) as video:
        assert video.size == clips.SIZE
    assert subtitles(clips.read(path, builtin)) == [(0, 0.9, DAWN), (1, 3, BRIDGE), (3, 3.5, WALK)]


def test_times_come_from_timestamps_when_the_rate_varies(saved, builtin):
    script = [(0.4, 1.2, DAWN), (2.0, 3.0, BRIDGE), (3.6, 4.4, WALK)]
    at_times = [*clips.times(1.6), *(1.6 + time for time in clips.times(3.2, rate=5))]
    result = clips.read(saved(encode(subtitled(script, at_times=at_times), "matroska")), builtin)
    assert (subtitles(result), result.warnings) == (script, ())


@pytest.mark.parametrize("second_start", [0, 5000], ids=["back", "forward"])
def test_streams_that_were_joined_end_to_end_run_on(saved, builtin, second_start):
    first, second = (encode(subtitled(DIALOGUE), "mpegts", start=start, sound="aac") for start in (100, second_start))
    result = clips.read(path := saved(first + second), builtin)
    again = [(round(start + 3.6, 3), round(end + 3.6, 3), text) for start, end, text in DIALOGUE]
    assert (subtitles(result), result.warnings) == (DIALOGUE + again, ())
    assert frames_of(path, 6.82, frames_of(path)[170].bookmark)[0].start == pytest.approx(6.8)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_display_matrix_stands_the_picture_upright(saved, degrees, mirrored):
    upright = clips.write(clips.scenery(0), DAWN)
    stored = (upright.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirrored else upright).rotate(-degrees, expand=True)
    content = encode([(0, stored)], prepare=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored))
    (frame,) = frames_of(saved(content))
    assert np.abs(frame.rgb().astype(int) - np.asarray(upright)).mean() < 6


def test_pixels_that_are_not_square_are_stretched_and_boxes_with_them(saved, builtin):
    squeezed = ((time, image.resize((480, 360))) for time, image in subtitled(DIALOGUE))
    result = clips.read(saved(encode(squeezed, "vob", "mpeg2video", sample_aspect_ratio=Fraction(4, 3))), builtin)
    assert (subtitles(result), result.pages[0].width) == (DIALOGUE, 640)
    assert np.mean(result.pages[0].lines[0].polygon, axis=0)[0] == pytest.approx(320, abs=8)


def test_the_fields_of_an_interlaced_picture_are_not_left_combed(saved):
    def woven(time):
        one, other = (
            clips.write(Image.new("RGB", clips.SIZE), DAWN, (500 - 300 * t, 200)) for t in (time, time + 0.02)
        )
        pixels = np.array(one)
        pixels[1::2] = np.asarray(other)[1::2]
        return Image.fromarray(pixels)

    def combing(flags):
        content = encode(subtitled([], 0.4, woven), "mpegts", "mpeg2video", options={"flags": flags, "qmax": "2"})
        luma = frames_of(saved(content))[5].luma.astype(int)
        return np.abs(2 * luma[1:-1] - luma[:-2] - luma[2:]).sum()

    assert combing("+ildct+ilme") < combing("-ildct") / 3


def test_a_stream_may_change_its_size(saved, builtin):
    small = ((time, image.resize((512, 288))) for time, image in subtitled([(0.4, 1.2, WALK)], 1.6))
    content = encode(subtitled([(0.4, 1.2, DAWN)], 1.6), "mpegts") + encode(small, "mpegts")
    assert subtitles(clips.read(saved(content), builtin)) == [(0.4, 1.2, DAWN), (2.0, 2.8, WALK)]


@pytest.mark.parametrize(
    ("kind", "fill"), [("mpegts", False), ("mp4", True), ("matroska", True), ("avi", True), ("vob", True)]
)
def test_damage_in_the_middle_is_reported_and_the_rest_is_read(saved, builtin, kind, fill):
    script = [(0.4, 1.2, DAWN), (4.8, 5.6, BRIDGE)]
    codec = {"avi": "mpeg4", "vob": "mpeg2video"}.get(kind, "libx264")
    content = encode(subtitled(script, 6), kind, codec, mux={"cluster_time_limit": "400"} if kind == "matroska" else {})
    result = clips.read(saved(clips.without(content, 0.45, 0.55, fill)), builtin)
    assert subtitles(result) == script
    assert 1.5 < result.timing.lost[0][0] < 3 < result.timing.lost[-1][1] < 4.5
    assert "damaged" in result.warnings[0]


@pytest.mark.parametrize("how", [{"mux": {"movflags": "+faststart"}}, {"kind": "matroska"}, {"kind": "avi"}], ids=str)
def test_a_file_that_was_cut_short_names_the_end_that_is_missing(saved, tmp_path, how):
    if "mux" in how:  # the index can be moved to the front only in a real file
        with (
            av.open(io.BytesIO(encode(subtitled([], 6)))) as source,
            av.open(tmp_path / "a.mp4", "w", options=how["mux"]) as out,
        ):
            stream = out.add_stream_from_template(source.streams[0])
            for packet in (packet for packet in source.demux() if packet.size):
                packet.stream = stream
                out.mux(packet)
        content = (tmp_path / "a.mp4").read_bytes()
    else:
        content = encode(subtitled([], 6), **how)
    start, end = lost(saved(content[: len(content) // 2]))
    assert (2 < start < 4, end) == (True, pytest.approx(6, abs=0.1))


def test_a_capture_that_starts_between_key_frames_is_not_damaged(saved):
    content = clips.without(encode(subtitled([], 3), "mpegts", "mpeg2video"), 0, 0.2)
    assert frames_of(path := saved(content))[0].start == 0
    assert not lost(path)


def test_sound_that_outlasts_the_picture_is_no_loss(saved):
    content = io.BytesIO()
    with av.open(content, "w", "matroska") as out:
        stream, voice = out.add_stream("mpeg4", 25), out.add_stream("flac", 48_000, layout="mono")
        out.mux([*stream.encode(av.VideoFrame(640, 480)), *stream.encode(None)])
        out.mux([*voice.encode(clips.tone(0, 1, 48_000 * 4)), *voice.encode(None)])
    assert not lost(saved(content.getvalue()))


def sound_only():
    content = io.BytesIO()
    with av.open(content, "w", "mp4") as out:
        voice = out.add_stream("aac", 48_000, layout="mono")
        out.mux([*voice.encode(clips.tone(0, 1, 48_000)), *voice.encode(None)])
    return content.getvalue()


def blank(width, height, at_times=(0,)):
    return encode([(time, Image.new("RGB", (width, height))) for time in at_times], "matroska")


def with_no_good_frame():
    content = encode(subtitled([], 0.4))
    start, end = content.index(b"mdat") + 4, content.index(b"moov") - 4
    return content[:start] + bytes(end - start) + content[end:]


REFUSED = {
    "sound": (sound_only, "holds sound, but no picture"),
    "an MP4 with no index": (lambda: encode(subtitled([], 1))[:9000], "index is missing"),
    "no frame decodes": (with_no_good_frame, "No frame"),
    "too wide": (lambda: blank(8200, 16), "8,200 × 16 pixels, over the limit of 8K"),
    "too long": (lambda: blank(64, 64, (0, 25 * 3600)), "25.0 hours, over the limit of 24 hours"),
    "a kind that is not on the list": (lambda: encode(subtitled([], 0.2), "nut"), "is not a JPEG"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(saved, name):
    make, cause = REFUSED[name]
    with pytest.raises(UnreadableFile, match=cause), open_media(saved(make())):
        pass


@pytest.mark.parametrize("playlist", ["ffconcat version 1.0\nfile other.ts\n", "#EXTM3U\n#EXTINF:1,\nother.ts\n"])
def test_a_playlist_named_like_a_video_opens_no_other_file(tmp_path, playlist):
    (tmp_path / "other.ts").write_bytes(encode(subtitled([], 0.4), "mpegts"))
    (tmp_path / "film.mp4").write_text(playlist)
    with pytest.raises(UnreadableFile, match="is not a JPEG"):
        open_video(tmp_path / "film.mp4")


def test_a_stream_that_hides_its_length_is_read_up_to_the_limit(saved, monkeypatch):
    path = saved(encode(subtitled([], 3), "mpegts"))
    monkeypatch.setattr(container, "MAX_SECONDS", 2)
    assert frames_of(path)[-1].start == pytest.approx(2)
    assert lost(path)[0] == pytest.approx(2.04)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("MP4", "video/mp4"), ("WebM", "video/webm"), ("MKV with a late clock", ""), ("MOV, ProRes in 10 bits", "")],
)
def test_it_is_known_what_browsers_play(saved, name, expected):
    assert open_video(saved(encode(subtitled([], 0.4), **KINDS[name]))).browser_type == expected


@pytest.mark.parametrize("size", [(2, 2), (16, 16), (3, 301), (301, 3), (33, 17)])
def test_a_tiny_video_has_no_text(saved, builtin, size):
    frames = ((time, pictures.texture(int(5 * time)).resize(size)) for time in clips.times(1))
    result = clips.read(saved(encode(frames, "matroska", "ffv1", pix_fmt="yuv444p")), builtin)
    assert (result.pages[0].lines, result.pages[0].width) == ((), size[0])


@pytest.mark.parametrize(
    "name", ["MP4", "WebM", "AVI, MPEG-4 with B-frames", "MPEG-PS", "MPEG-TS with a late clock", "MXF"]
)
def test_random_damage_gives_frames_in_order_or_a_cause(saved, name):
    small = ((time, image.resize((160, 96))) for time, image in subtitled(DIALOGUE, 1.6))
    content, random, opened = encode(small, **KINDS[name]), np.random.default_rng(0), 0
    for _ in range(40):
        damaged = np.frombuffer(content, np.uint8).copy()
        for at in random.integers(0, len(content) / random.choice([1, 50]), 6):
            damaged[at : at + 8] = random.integers(0, 256)
        with contextlib.suppress(UnreadableFile):
            frames = frames_of(saved(damaged.tobytes()))
            assert all(frame.start < frame.end for frame in frames)
            assert all(one.end <= other.start + 1e-6 for one, other in itertools.pairwise(frames))
            opened += 1
    assert opened
