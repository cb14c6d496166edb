import numpy as np
import pytest
from PIL import Image, ImageDraw

from recognizer import lexicon
from recognizer.crops import Region
from recognizer.glyphs import segmentation
from recognizer.lexicon import Choice
from tests.support import pictures


@pytest.fixture
def read(pipeline):
    return lambda image, corners=None: pipeline.reader.read(
        [Region(np.asarray(image), pictures.ink_corners(image) if corners is None else corners)]
    )[0]


@pytest.mark.parametrize(
    "text",
    [
        "The quick brown fox jumps over the lazy dog",
        "PACK MY BOX WITH FIVE DOZEN JUGS",
        "0123456789",
        "Wait, what? Yes: 25% off (today)!",
        "post@example.org costs $4.50",
        "Zbigniew Wojtak KT19XYZ",
    ],
)
def test_letters_digits_punctuation_and_spaces_are_read(read, text):
    assert read(pictures.sign(text)).text == text


@pytest.mark.parametrize("options", [{"size": 12}, {"size": 200}, {"ink": "white", "ground": "navy"}, {"ink": "#ccc"}])
def test_size_polarity_and_contrast_do_not_matter(read, options):
    assert read(pictures.sign(**options)).text == pictures.NOTICE


def test_slanted_text_is_set_upright(read):
    image = pictures.sign(at=(50, 20))
    slanted = image.transform(image.size, Image.Transform.AFFINE, (1, 0.25, 0, 0, 1, 0), 3, fillcolor="white")
    assert read(slanted).text == pictures.NOTICE


def test_an_underline_is_cleaned_away(read):
    image = pictures.sign("HARBOUR ROAD")
    corners = pictures.ink_corners(image)
    ImageDraw.Draw(image).line([tuple(corners[3] + [0, 1]), tuple(corners[2] + [0, 1])], "black", 3)
    assert read(image, corners).text == "HARBOUR ROAD"


def test_characters_have_places_confidences_and_runners_up(read):
    sharp = read(pictures.sign()).characters
    assert [character.left for character in sharp] == sorted(character.left for character in sharp)
    assert (sharp[0].left, sharp[-1].right) == pytest.approx((0, 1), abs=0.02)

    blurred = read(pictures.sign(size=8)).characters
    assert min(character.confidence for character in blurred) < min(character.confidence for character in sharp)
    assert any(character.runners_up for character in blurred)
    for character in blurred:
        assert character.text not in dict(character.runners_up)
        assert 0 <= character.confidence + sum(dict(character.runners_up).values()) <= 1.0001


def test_blank_paper_has_no_words(read):
    assert (
        read(Image.new("RGB", (200, 60), "white"), np.array([[9, 9], [190, 9], [190, 50], [9, 50]], float)).text == ""
    )


def test_touching_letters_are_offered_both_apart_and_together():
    ink = np.zeros((32, 40), np.float32)
    ink[8:24, 5:12] = ink[8:24, 13:20] = ink[15, 12] = 1
    assert segmentation.propose(ink).columns.tolist() == [[5, 12], [5, 20], [12, 20]]


def settle(*glyphs, listed=()):
    choices = [[Choice(at, at + 1, text, np.log(p)) for text, p in glyph.items()] for at, glyph in enumerate(glyphs)]
    return "".join(choice.text for choice in lexicon.settle(choices, 0, len(glyphs), set(listed)))


def test_the_word_list_breaks_a_tie():
    glyphs = ({"c": 1}, {"a": 1}, {"l": 0.55, "t": 0.45})
    assert (settle(*glyphs), settle(*glyphs, listed=["cat"])) == ("cal", "cat")


def test_the_word_list_does_not_rewrite_a_clear_name():
    assert settle({"C": 1}, {"a": 1}, {"l": 0.99, "t": 0.01}, listed=["cat"]) == "Cal"


def test_the_word_list_never_rewrites_a_number():
    assert settle({"5": 0.6, "S": 0.4}, {"0": 0.6, "O": 0.4}, listed=["so"]) == "50"


@pytest.mark.parametrize(
    ("odds", "listed", "bounds"),
    [
        (-1, "at the", [0, 2, 5]),
        (-9, "at the", [0, 5]),
        (-1, "at", [0, 5]),
        (1, "", [0, 2, 5]),
        (1, "atthe", [0, 5]),
        (9, "atthe", [0, 2, 5]),
    ],
)
def test_the_word_list_settles_only_a_doubtful_space(odds, listed, bounds):
    assert lexicon.word_bounds("atthe", [-9, odds, -9, -9], set(listed.split())) == bounds


@pytest.mark.parametrize("size", [14, 20, 32, 60])
def test_no_decimal_point_is_swallowed(read, size):
    prices = "0.15 1.25 2.99 3.10 4.50 5.75 6.40 7.05 8.80 9.95"
    assert read(pictures.sign(prices, size)).text.replace(" ", "") == prices.replace(" ", "")


def test_neighbours_decide_between_a_digit_and_its_twin():
    twin = {"O": 0.6, "0": 0.4}
    assert settle({"2": 1}, twin, {"4": 1}) == "204"
    assert settle({"B": 1}, twin, {"X": 1}) == "BOX"
