"""Turned, crowded, very long and very large pictures, with both of the networks."""

import math

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.support import pictures
from tests.support.pictures import HEADING, NOTICE

LEFT = [
    "The harbour board met on Monday",
    "and agreed to repair the old wall",
    "before the storms of next winter",
    "reach the boats that are moored",
    "beneath the northern lighthouse",
]
RIGHT = [
    "Work starts early in September",
    "when the last ferry of the season",
    "has sailed for the outer islands",
    "and the beach huts are emptied",
    "of their chairs and paper lamps",
]


def texts(result):
    return [line.text for line in result.lines]


def direction(line):
    """Degrees anticlockwise."""
    (x, y), (to_x, to_y), *_ = line.polygon
    return math.degrees(math.atan2(y - to_y, to_x - x))


def blank(width, height):
    return Image.new("RGB", (width, height), "white")


@pytest.mark.parametrize("degrees", [10, 25, 45, 70, 90, 135, 180, 200, 270, 320])
def test_a_line_is_read_at_any_angle_and_its_corners_turn_with_it(neural, degrees):
    (line,) = neural.read(pictures.write(blank(460, 460), NOTICE, (230, 230), 30, degrees)).lines
    assert line.text == NOTICE
    assert abs((direction(line) - degrees + 180) % 360 - 180) < 4
    assert np.mean(line.polygon, axis=0) == pytest.approx((230, 230), abs=8)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_page_is_read_in_its_own_order_down_to_its_numbers(neural, degrees):
    lines = [*LEFT[:3], "1986", "906"]
    result = neural.read(pictures.sign("\n".join(lines), 22).rotate(degrees, expand=True))
    assert texts(result) == lines


def test_a_label_that_runs_up_the_side_is_read_with_the_level_text(neural):
    image = pictures.sign("\n".join(LEFT[:3]), 22, canvas=(480, 260), at=(90, 60))
    pictures.write(image, "Boats per week", (30, 130), 22, 90)
    assert sorted(texts(neural.read(image))) == sorted([*LEFT[:3], "Boats per week"])


@pytest.mark.parametrize(("gutter", "degrees"), [(26, 0), (60, 0), (40, 2)])
def test_columns_are_read_one_after_the_other(neural, gutter, degrees):
    image = pictures.columns([LEFT, RIGHT], gutter).rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white")
    assert texts(neural.read(image)) == [HEADING, *LEFT, *RIGHT]


def test_a_table_is_read_row_by_row_with_its_lone_digits(neural):
    rows = [("Smoked herring", "2", "14.50"), ("Brown bread", "1", "3.20"), ("Harbour map", "0", "0.00")]
    rows += [("Green tea", "7", "21.70")]
    image = blank(560, 190)
    for index, row in enumerate(rows):
        for cell, x in zip(row, (20, 300, 440), strict=True):
            ImageDraw.Draw(image).text((x, 20 + 40 * index), cell, "black", ImageFont.load_default(22))
    assert texts(neural.read(image)) == [cell for row in rows for cell in row]


def test_each_word_has_its_own_box(neural):
    image, font = pictures.sign(size=40), ImageFont.load_default(40)
    (line,) = neural.read(image).lines
    assert [word.text for word in line.words] == NOTICE.split()
    for word in line.words:
        start = 24 + font.getlength(NOTICE[: NOTICE.index(word.text)])
        (left, _), (right, _), *_ = word.polygon
        assert (left, right) == pytest.approx((start, start + font.getlength(word.text)), abs=14)


def test_a_headline_and_small_print_are_both_found_in_twelve_megapixels(neural):
    image = pictures.texture(3, (160, 120)).resize((4000, 3000), Image.Resampling.BICUBIC).point(lambda v: 128 + v // 2)
    pictures.write(image, "HARBOUR", (2000, 800), 620)
    pictures.write(image, LEFT[0], (3300, 2800), 18)
    assert texts(neural.read(image)) == ["HARBOUR", LEFT[0]]


def test_a_long_screenshot_gives_each_line_once_across_the_seams(neural):
    lines = [f"Order {1000 + 7 * index} was sent" for index in range(70)]
    image = blank(700, 4700)
    for index, line in enumerate(lines):
        pictures.write(image, line, (150 + 130 * (index % 4), 50 + 66 * index), 22)
    assert texts(neural.read(image)) == lines


def test_a_line_longer_than_a_tile_comes_whole(neural):
    line = " ".join((LEFT + RIGHT) * 3)
    image = pictures.sign(line, 22)
    assert image.width > 9000
    assert texts(neural.read(image)) == [line]


def test_confidence_falls_as_print_wears(neural):
    def confidence(size):
        result = neural.read(pictures.sign("Kravitz Q7X49 Belmondo", 40).resize((12 * size, 2 * size)))
        return max((line.confidence for line in result.lines), default=0)

    assert confidence(40) > 0.5 > confidence(4)


def test_a_closer_look_at_small_print_costs_the_lines_around_it_no_word(neural):
    lines = [f"{left} {right.lower()}" for left, right in zip(LEFT, RIGHT, strict=True)]
    image = pictures.sign("\n".join(lines), 25, canvas=(1000, 2000), at=(10, 100))
    pictures.write(image, "Printed in Hull", (100, 320), 15)
    assert texts(neural.read(image)) == [*lines, "Printed in Hull"]
