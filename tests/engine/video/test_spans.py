"""A video that is cut into spans gives what one unbroken pass gives, wherever the cuts fall."""

import pytest

from tests.support import clips
from tests.support.clips import BRIDGE, DAWN, WALK, encode, scenery, subtitled, write
from webapp.engine.media.decoder import open_video
from webapp.engine.selection import Selection
from webapp.engine.video import spans

pytestmark = pytest.mark.slow

SECONDS = 24
# With two spans the cut is at 12 s, and with four at 6 s and 18 s too.
SCRIPT = [(0.4, 2, DAWN), (5.2, 6.04, BRIDGE), (6.04, 8, WALK), (11.96, 13, DAWN), (13, 17.96, WALK), (18, 23, BRIDGE)]
NEWS = "Ferries will sail again on Monday. The harbour board meets tonight. Tickets are sold at the station. " * 2


def both_ways(path, preset, longest, **selection):
    whole, cut = (clips.read(path, preset, each, **selection) for each in (SECONDS, longest))
    assert len(spans.plan(open_video(path), Selection(**selection), longest)) > 1
    assert cut.timing == whole.timing
    return whole, cut


@pytest.fixture(scope="module")
def frames():
    return list(subtitled(SCRIPT, SECONDS, lambda time: write(scenery(time), "HARBOUR TV", (90, 40), 20)))


@pytest.mark.parametrize(("kind", "longest"), [("mp4", 12), ("mpegts", 6.1)])
def test_cues_at_the_cuts_and_a_logo_across_them(saved, builtin, frames, kind, longest):
    whole, cut = both_ways(saved(encode(frames, kind, start=3 if kind == "mpegts" else 0)), builtin, longest)
    fields = ("text", "start", "end", "role")
    assert clips.lines_of(cut, *fields) == clips.lines_of(whole, *fields)
    assert clips.subtitles(cut) == SCRIPT
    assert ("HARBOUR TV", 0, SECONDS, "logo") in clips.lines_of(cut, *fields)


def test_a_tickers_sentences_come_whole_and_once(saved, builtin):
    def frame(time):
        image = scenery(time)
        image.paste("navy", (0, 310, 640, 350))
        return write(image, NEWS, (round(640 - 120 * time), 330), 22, outline=0, anchor="lm")

    whole, cut = both_ways(saved((time, frame(time)) for time in clips.times(SECONDS)), builtin, 6)
    assert clips.lines_of(cut, "text", "role") == clips.lines_of(whole, "text", "role")
    assert len(cut.pages[0].lines) == 6


def test_damage_at_a_cut_is_named_once(saved, builtin, frames):
    whole, cut = both_ways(saved(clips.without(encode(frames), 0.42, 0.56, fill=True)), builtin, 12)
    ((start, end),) = cut.timing.lost
    assert start < 11 < 13 < end
    assert clips.subtitles(cut) == clips.subtitles(whole)


def test_a_file_that_is_shorter_than_it_says(saved, builtin, frames):
    content = encode(frames, "matroska")
    whole, cut = both_ways(saved(content[: len(content) * 2 // 5]), builtin, 6)
    assert (cut.warnings, cut.timing.lost[-1][1]) == (whole.warnings, SECONDS)
    assert clips.subtitles(cut) == SCRIPT[:3]


def test_only_the_part_that_is_asked_for_is_cut_up(saved, builtin, frames):
    _, cut = both_ways(saved(frames), builtin, 6, start=7, end=17)
    assert clips.subtitles(cut) == [(7, 8, WALK), (11.96, 13, DAWN), (13, 17, WALK)]
