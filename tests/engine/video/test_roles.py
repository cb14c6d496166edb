"""Roles, cues and times, from lines that are made up."""

import pysubs2
import pytest

from webapp.engine import similarity, timecodes
from webapp.engine.export.formats import FORMATS
from webapp.engine.results import FileResult, Glyph, Line, PageResult, Timing, WordBox
from webapp.engine.video import roles, voting

TALK = ["Where were you?", "At the harbour.", "All night?", "Ask anyone.", "I have asked.", "And what did they say?"]


def line(text, start, end, x=640, y=650, height=30, role="caption", sure=1.0, flush=False):
    width = len(text) * height / 2
    left = x if flush else x - width / 2
    polygon = [[left, y], [left + width, y], [left + width, y + height], [left, y + height]]
    words = tuple(WordBox(word, sure, polygon) for word in text.split())
    return Line(polygon, 0.9, text, sure, words, tuple(Glyph(sign, sure) for sign in text), start, end, role)


def talk(**place):
    return [line(text, 3 * at, 3 * at + 2, **place) for at, text in enumerate(TALK)]


def concluded(lines, seconds=120):
    return [(each.role, each.text) for each in roles.conclude(lines, (1280, 720), (0, seconds))[0]]


def exported(name, lines, chosen=()):
    result = FileResult("a", False, {}, (PageResult(1, 1280, 720, tuple(lines)),), (), Timing((0, 9)))
    return "".join(FORMATS[name].render(result, chosen))


@pytest.mark.parametrize("place", [{}, {"x": 100, "flush": True}, {"y": 40}], ids=["centred", "flush left", "on top"])
def test_a_run_of_spoken_lines_in_one_place_is_subtitles(place):
    assert concluded(talk(**place)) == [("subtitle", text) for text in TALK]


@pytest.mark.parametrize(
    ("other", "role"),
    [
        (line("Mind the step.", 20, 22, y=40), "subtitle"),
        (line("Dr Ada Reyes", 20, 24, x=100, flush=True), "caption"),
        (line("PART TWO", 20, 24, y=560, height=70), "caption"),
        (line("Three years later", 20, 24, y=340), "caption"),
        (line("ARCHIVE COPY", 0, 120, y=690, height=20), "logo"),
    ],
    ids=["a cue moved up", "a name", "a large title", "a title card", "a watermark"],
)
def test_other_text_is_judged_beside_the_subtitles(other, role):
    assert sorted(concluded([*talk(), other])) == sorted([*(("subtitle", text) for text in TALK), (role, other.text)])


def test_a_translucent_logo_that_was_found_in_misread_pieces_is_given_once():
    pieces = [("tv.example.com", 1), ("tv.exarnple.corn", 0.7), ("example.com", 0.8), ("tv.example.com", 1)]
    lines = [line(text, 30 * at, 30 * at + 25, 1150, 30, sure=sure) for at, (text, sure) in enumerate(pieces)]
    ((logo,), _) = roles.conclude(lines, (1280, 720), (0, 120))
    assert (logo.role, logo.text, logo.start, logo.end) == ("logo", "tv.example.com", 0, 115)


def test_cues_that_differ_by_a_word_are_no_logo():
    lines = [
        line(f"Take the {word} gate now", 8 * at, 8 * at + 8) for at, word in enumerate(("north", "south", "east"))
    ]
    assert [role for role, _ in concluded(lines, 24)] == ["subtitle"] * 3


def test_each_time_of_a_clock_in_a_corner_is_its_own_line():
    lines = [line(f"10:{15 + at}", 30 * at, 30 * at + 30, 1200, 30) for at in range(4)]
    assert [text for _, text in concluded(lines)] == ["10:15", "10:16", "10:17", "10:18"]


def test_a_sentence_that_is_held_for_long_is_still_a_subtitle():
    assert concluded([line("We should have left.", 1, 29)], 30) == [("subtitle", "We should have left.")]


def test_scraps_are_kept_as_rejected():
    scraps = [
        line("l", 1, 3, 200, 300, sure=0.7),
        line("Exit", 1, 1.2, 900, 300),
        line("Xqz7", 4, 6, 200, 300, sure=0.4),
    ]
    kept, rejected = roles.conclude(scraps, (1280, 720), (0, 120))
    assert (kept, len(rejected)) == ([], 3)


def test_a_vote_outweighs_one_misreading_and_a_doubtful_letter_is_no_change():
    right, doubtful = line("Gate 27 opens", 0, 1), line("Gate 27 opans", 0, 1, sure=0.6)
    assert voting.winner([doubtful, right, doubtful]).text == right.text
    assert not similarity.differ(right, doubtful)
    assert similarity.differ(right, line("Gate 21 opens", 0, 1, sure=0.6))


@pytest.mark.parametrize("name", ["srt", "vtt"])
def test_subtitle_files_join_lines_that_show_together_and_leave_out_other_roles(name):
    lines = [
        line("below", 3601.04, 3603, role="subtitle"),
        line("The longer one above", 3601, 3603.04, y=610, role="subtitle"),
        line("CHANNEL 47", 0, 9, y=20, role="logo"),
    ]

    def events(*chosen):
        return [(e.start, e.end, e.plaintext) for e in pysubs2.SSAFile.from_string(exported(name, lines, chosen), name)]

    assert events() == [(3_601_000, 3_603_040, "The longer one above\nbelow")]
    assert events("logo", "subtitle") == [(0, 9000, "CHANNEL 47"), *events()]


@pytest.mark.parametrize("text", ["<i>not italic</i>", "{\\an8}up", "a --> b", "fish & chips < 5", "C:\\new"])
def test_text_stays_text_in_subtitle_files(text):
    lines = [line(text, 1, 2, role="subtitle")]
    (event,) = pysubs2.SSAFile.from_string(exported("srt", lines), "srt", keep_unknown_html_tags=True)
    assert event.text.replace("\u2060", "") == text
    assert not any(markup in event.text for markup in ("<i>", "{\\a", "-->", "\\n"))
    assert exported("vtt", lines).splitlines()[3] == text.replace("&", "&amp;").replace("<", "&lt;").replace(
        ">", "&gt;"
    )


@pytest.mark.parametrize(
    ("text", "seconds"), [("90", 90), (" 1:30 ", 90), ("1:02:03.5", 3723.5), ("00:00:04,600", 4.6)]
)
def test_times_are_taken_as_people_write_them(text, seconds):
    assert timecodes.parse(text) == timecodes.parse(timecodes.clock(seconds)) == seconds


@pytest.mark.parametrize("text", ["", "-1", "nan", "1:75", "1:2:3:4", "soon"])
def test_what_is_no_time_is_refused(text):
    with pytest.raises(ValueError, match="Give a time"):
        timecodes.parse(text)
