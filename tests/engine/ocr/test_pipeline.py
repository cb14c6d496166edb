from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageDraw, ImageFont

from recognizer.results import Character, Word
from tests.support import pictures
from webapp.engine.ocr import line_builder
from webapp.engine.ocr.scoring import CandidateInfo


@pytest.fixture
def pipeline(any_pipeline):
    return any_pipeline


def texts(result):
    return [line.text for line in result.lines]


def test_lines_come_once_each_in_reading_order(pipeline):
    image = pictures.sign("Opening hours", 60, canvas=(900, 300))
    image.paste(pictures.sign("Monday\nTuesday", 22), (0, 130))
    image.paste(pictures.sign("Closed\nUntil noon", 22), (500, 128))
    assert texts(pipeline.read(image)) == ["Opening hours", "Monday", "Closed", "Tuesday", "Until noon"]


def test_a_line_has_clockwise_corners_and_a_glyph_for_each_character(pipeline):
    image = pictures.sign()
    (line,) = pipeline.read(image).lines
    assert np.array(line.polygon) == pytest.approx(pictures.ink_corners(image), abs=8)
    assert "".join(glyph.text for glyph in line.characters) == line.text == pictures.NOTICE


def test_text_that_fills_the_picture_stays_inside_it(pipeline):
    image = pictures.sign()
    image = image.crop((*(pictures.ink_corners(image)[0] - 1), *(pictures.ink_corners(image)[2] + 1)))
    (line,) = pipeline.read(image).lines
    assert line.text == pictures.NOTICE
    assert (np.array(line.polygon) >= 0).all()
    assert (np.array(line.polygon) <= image.size).all()


def test_an_outlined_subtitle_is_read_over_a_busy_picture(pipeline):
    image = pictures.texture(2, (640, 200))
    style = {"font": ImageFont.load_default(34), "stroke_width": 2, "stroke_fill": "black"}
    ImageDraw.Draw(image).text((40, 130), "We should have left before dawn.", "white", **style)
    assert texts(pipeline.read(image)) == ["We should have left before dawn."]


def test_each_place_goes_to_the_words_that_together_have_most_merit_there():
    def word(text, left, right, merit):
        corners = np.array([[left, 0], [right, 0], [right, 20], [left, 20]], float)
        return line_builder.PlacedWord(Word(tuple(Character(letter, 1, 0, 1) for letter in text)), corners, 1, merit, 1)

    run_together = [word("foryou", 0, 60, 3), word("tomorrow", 70, 150, 4)]
    cut_short = [word("for", 0, 28, 2), word("you", 32, 60, 2), word("tom", 70, 100, 1)]
    assert [
        line_builder.to_line(row).text for row in line_builder.join(line_builder.best_words([run_together, cut_short]))
    ] == ["for you tomorrow"]


@pytest.mark.parametrize("text", ["OK", "42", "100", "1101", "We are in"])
def test_short_text_and_plain_digits_are_kept(pipeline, text):
    assert texts(pipeline.read(pictures.sign(text))) == [text]


def test_texture_gives_rejected_candidates_and_no_lines(named_pipeline):
    result = named_pipeline("builtin").read(pictures.texture(1))
    scores = [line.verifier_score for line in result.rejected]
    assert result.lines == ()
    assert scores == sorted(scores, reverse=True)
    assert len(scores) > 5


def test_what_the_verifier_turns_away_is_kept_unread(named_pipeline):
    pipeline = named_pipeline("builtin")
    strict = replace(pipeline, verifier=replace(pipeline.verifier, offset=-100))
    result = strict.read(pictures.sign())
    assert result.lines == ()
    assert {(line.text, line.confidence) for line in result.rejected} == {("", None)}


def test_progress_passes_through_the_stages_and_never_goes_back(pipeline):
    reports = []
    pipeline.read(pictures.sign(), progress=lambda *report: reports.append(report))
    stages, shares = zip(*reports, strict=True)
    assert list(dict.fromkeys(stages)) == ["locating", "verifying", "reading"]
    assert list(shares) == sorted(shares)


@pytest.mark.parametrize("canvas", [(40_000, 60), (420, 40_000)])
def test_a_picture_longer_than_opencvs_coordinates_is_read_to_its_end(pipeline, canvas):
    image = pictures.sign(size=24, canvas=canvas, at=(canvas[0] - 400, canvas[1] - 45))
    assert texts(pipeline.read(image)) == [pictures.NOTICE]


def test_the_verifier_and_the_reader_decide_together(pipeline):
    def is_accepted(confidence, verifier_score):
        word = Word(tuple(Character(letter, confidence, 0, 1) for letter in "KTRX"))
        return bool(pipeline.rule.accepted_words([word], CandidateInfo(verifier_score, 0.7, 4, False, False)))

    assert is_accepted(0.9, 0.99)
    assert not is_accepted(0.9, 0.05)
    assert not is_accepted(0.5, 0.99)


def test_a_gap_in_the_middle_does_not_hide_a_line_from_the_verifier(pipeline):
    (line,) = pipeline.read(pictures.sign("Northern harbour     Southern harbour", 24)).lines
    assert line.verifier_score > 0.9


def test_a_picture_of_one_pixel_has_no_text(pipeline):
    assert pipeline.read(pictures.sign().crop((0, 0, 1, 1))).lines == ()
