"""Each line comes out once, from its first frame to its last."""

import json
from dataclasses import asdict

import pytest
from PIL import Image, ImageDraw

from tests.support import clips
from tests.support.clips import BRIDGE, DAWN, DIALOGUE, WALK, lines_of, scenery, subtitled, subtitles, write
from webapp.engine.errors import UnreadableFile
from webapp.engine.media.decoder import open_video
from webapp.engine.results import Line
from webapp.engine.selection import Selection
from webapp.engine.video import pipeline
from webapp.engine.video.detection import region_ocr

FERRY = "Ferry service resumes on Monday after the storm, while three coastal roads stay closed."
SCHOOLS = "Schools will open at ten"
CREW = [f"{job} Unit {number}" for number, job in enumerate(("Director", "Producer", "Editor", "Camera", "Sound"), 11)]

SCRIPTS = {
    "brief cues": [(0.2, 1.0, DAWN), (1.2, 1.52, "No."), (1.8, 2.0, "OK"), (2.4, 3.2, BRIDGE)],
    "the first and the last frame": [(0, 0.44, DAWN), (1.48, 2.48, BRIDGE), (3.2, 3.6, WALK)],
    "one digit changes": [
        (0.2, 1.0, "The train leaves at 10:15"),
        (1.0, 1.8, "The train leaves at 10:45"),
        (1.8, 2.6, "The train leaves at 10:43"),
        (2.6, 3.4, "The train leaves at 10:48"),
    ],
    "a cue is repeated": [(0.2, 1.0, "Yes."), (1.08, 1.8, "Yes."), (2.6, 3.2, "Yes.")],
    "two lines": [(0.2, 1.4, f"{DAWN}\n{WALK}"), (1.4, 2.4, f"{BRIDGE}\n{WALK}"), (2.6, 3.4, "- Why?\n- Ask her...")],
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_cues_are_right_to_the_frame(saved, neural_preset, name):
    assert subtitles(clips.read(saved(subtitled(SCRIPTS[name])), neural_preset)) == SCRIPTS[name]


@pytest.mark.parametrize(
    "style", [{"fill": "yellow"}, {"outline": 0}, {"size": 18, "outline": 1}, {"size": 38}], ids=str
)
def test_colour_outline_and_size_need_no_setting(saved, neural_preset, style):
    assert subtitles(clips.read(saved(subtitled(DIALOGUE, **style)), neural_preset)) == DIALOGUE


def test_the_classic_preset_reads_video_too(saved, named_preset):
    assert subtitles(clips.read(saved(subtitled(DIALOGUE)), named_preset("classic"))) == DIALOGUE


def test_one_word_changes_in_small_type_on_a_still_picture(saved, neural_preset):
    script = [
        (at * 0.6, at * 0.6 + 0.6, f"Take the {word} gate now") for at, word in enumerate(("north", "south", "east"))
    ]
    frames = subtitled(script, 1.8, lambda time: scenery(0, size=(1920, 1080)), size=22)
    assert subtitles(clips.read(saved(frames), neural_preset)) == [(round(a, 3), round(b, 3), t) for a, b, t in script]


@pytest.mark.parametrize("outline", [2, 0])
def test_a_cue_stays_one_across_cuts_and_a_flash(saved, neural_preset, outline):
    def behind(time):
        return Image.new("RGB", clips.SIZE, "white") if 1.6 <= time < 1.72 else scenery(time, shot=int(time))

    script = [(0.4, 3.2, DAWN)]
    assert subtitles(clips.read(saved(subtitled(script, behind=behind, outline=outline)), neural_preset)) == script


def test_a_cue_that_fades_in_and_out_is_one(saved, neural_preset):
    def behind(time):
        return Image.blend(scenery(time), write(scenery(time), DAWN), min(max(min(time - 0.4, 3.2 - time) / 0.6, 0), 1))

    ((start, end, text),) = subtitles(clips.read(saved(subtitled([], behind=behind)), neural_preset))
    assert (start, end, text) == (pytest.approx(0.5, abs=0.15), pytest.approx(3.1, abs=0.15), DAWN)


def test_a_line_that_is_typed_in_is_given_once_and_whole(saved, neural_preset):
    def behind(time):
        return write(scenery(time), BRIDGE[: int(time * 20)] if time < 3.2 else "", (60, 330), anchor="ld")

    assert lines_of(clips.read(saved(subtitled([], behind=behind)), neural_preset), "text", "end") == [(BRIDGE, 3.2)]


def test_nothing_is_invented(saved, neural_preset):
    result = clips.read(saved(subtitled([], behind=lambda time: scenery(time, int(2 * time)))), neural_preset)
    assert (result.pages[0].lines, result.warnings) == ((), ())


def test_a_long_cue_is_read_only_a_few_times(saved, builtin, monkeypatch):
    readings, read_at = [], region_ocr._read_at
    monkeypatch.setattr(region_ocr, "_read_at", lambda *arguments: readings.append(1) or read_at(*arguments))
    assert subtitles(clips.read(saved(subtitled([(0.4, 7.6, DAWN)], 8)), builtin)) == [(0.4, 7.6, DAWN)]
    assert 1 <= len(readings) <= 6


def studio(time):
    image = write(scenery(time, int(time / 1.5)), "CHANNEL 47", (620, 16), 18, anchor="ra")
    if 0.8 <= time < 2.8:
        ImageDraw.Draw(image).rectangle((20, 220, 230, 256), "navy")
        write(image, "Harbour Report", (30, 225), 24, outline=0, anchor="la")
    return image


def test_a_logo_and_a_name_are_told_from_the_dialogue(saved, neural_preset):
    result = clips.read(saved(subtitled(DIALOGUE, behind=studio)), neural_preset)
    assert subtitles(result) == DIALOGUE
    others = [line for line in lines_of(result, "role", "text", "start", "end") if line[0] != "subtitle"]
    assert others == [("logo", "CHANNEL 47", 0, 3.6), ("caption", "Harbour Report", 0.8, 2.8)]


def ticker(time, label=""):
    image = scenery(time, int(time / 3), pace=15)
    ImageDraw.Draw(image).rectangle((0, 320, 640, 356), "darkred")
    write(image, f"{FERRY} {SCHOOLS}", (640 - round(230 * time), 326), 22, outline=0, anchor="la")
    if label:
        ImageDraw.Draw(image).rectangle((0, 320, 120, 356), "navy")
        write(image, label, (12, 326), 22, outline=0, anchor="la")
    return image


@pytest.mark.parametrize("label", ["", "NEWS"])
def test_a_ticker_is_stitched_into_whole_sentences(saved, neural_preset, label):
    result = clips.read(saved(subtitled([], 8.4, lambda time: ticker(time, label))), neural_preset)
    others = [line for line in lines_of(result, "role", "text") if line != ("logo", label)]
    assert others == [("ticker", FERRY), ("ticker", SCHOOLS)]
    first, second = (line for line in result.pages[0].lines if line.role == "ticker")
    assert (first.start, second.start) == pytest.approx((0, 3.8), abs=0.3)


def roll(time):
    image = Image.new("RGB", clips.SIZE)
    for row, text in enumerate(CREW):
        write(image, text, (320, 390 + 50 * row - round(130 * time)), outline=0)
    return image


def test_each_line_of_rolling_credits_is_given_once(saved, neural_preset):
    result = clips.read(saved(subtitled([], 5, roll)), neural_preset)
    assert lines_of(result, "role", "text") == [("credits", text) for text in CREW]
    (start, _, high), *_, (end, _, low) = result.pages[0].lines[2].path
    assert (low - high) / (end - start) == pytest.approx(-130, rel=0.03)


def test_a_sign_that_the_camera_pans_over_is_scene_text(saved, neural_preset):
    street = scenery(0, size=(1200, 360))
    ImageDraw.Draw(street).rectangle((480, 280, 720, 330), "white")
    write(street, "Fish Market", (600, 322), 32, "black", 0)
    frames = subtitled(
        [], 3.6, lambda time: street.crop((round(100 + 90 * time), 0, round(100 + 90 * time) + 640, 360))
    )
    assert lines_of(clips.read(saved(frames), neural_preset), "role", "text", "start", "end") == [
        ("scene", "Fish Market", 0, 3.6)
    ]


def test_a_reading_keeps_to_its_time_range_and_its_region(saved, builtin):
    path = saved(subtitled(DIALOGUE, behind=studio))
    whole, part = clips.read(path, builtin), clips.read(path, builtin, start=0.8, end=2.0, region=(0.1, 0.8, 1, 1))
    assert lines_of(part, "start", "end", "text") == [(0.8, 1.2, DAWN), (1.6, 2.0, BRIDGE)]
    assert (part.timing.read, part.pages[0].width) == ((0.8, 2.0), 640)
    (same,) = (line for line in whole.pages[0].lines if line.text == DAWN)
    assert part.pages[0].lines[0].polygon[0] == pytest.approx(same.polygon[0], abs=6)


def test_a_start_after_the_end_is_an_error(saved, builtin):
    with pytest.raises(UnreadableFile, match="no frame to read from 1:00 on"):
        clips.read(saved(subtitled([], 1)), builtin, start=60)


@pytest.mark.parametrize(
    ("script", "seconds", "behind"),
    [(DIALOGUE, 3.6, studio), ([], 8.4, ticker), ([], 5, roll)],
    ids=["still", "crawl", "roll"],
)
def test_a_reading_that_is_paused_again_and_again_gives_the_same_lines(saved, builtin, script, seconds, behind):
    path = saved(clips.encode(subtitled(script, seconds, behind), "mpegts"))
    video, found, place, pauses = open_video(path), [], None, 0
    while not pauses or place:
        work, place = pipeline.SpanReader(video, builtin, Selection(), 2, place), None
        for count, ended in enumerate(work.steps()):
            found += [Line.from_dict(json.loads(json.dumps(asdict(line)))) for line in ended]
            if count >= 16 and work.can_pause:
                place = json.loads(json.dumps(work.place()))
                break
        pauses += 1
    lines, unbroken = pipeline.conclude(found, video.size, work.timing).lines, clips.read(path, builtin).pages[0].lines
    assert pauses > 4
    assert [(line.role, line.text) for line in lines] == [(line.role, line.text) for line in unbroken] != []
    slack = 0 if script else 0.1
    assert [line.start for line in lines] == pytest.approx([line.start for line in unbroken], abs=slack)
    assert [line.end for line in lines] == pytest.approx([line.end for line in unbroken], abs=slack)
