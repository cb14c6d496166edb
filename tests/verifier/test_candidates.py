import numpy as np
import pytest

from tests import pictures
from verifier.baselines import lines_from_blobs, lines_from_outlines
from verifier.candidates import find_candidates
from verifier.edges import find_edges
from webapp.engine import geometry


def best_overlap(image, corners):
    boxes = geometry.Boxes(candidate.corners for candidate in find_candidates(np.asarray(image)))
    return max(
        shared / (geometry.area(corners) + geometry.area(box) - shared) for box, shared in boxes.meeting(corners)
    )


@pytest.mark.parametrize("size", [9, 14, 40, 150])
def test_a_line_is_found_at_any_size(size):
    image = pictures.sign("HARBOUR ROAD", size)
    assert best_overlap(image, pictures.ink_corners(image)) > 0.7


def test_red_on_green_of_the_same_brightness_is_found():
    image = pictures.sign(ink=(255, 0, 0), ground=(0, 130, 0))
    assert np.ptp(np.asarray(image.convert("L"))) <= 1
    assert best_overlap(image, pictures.ink_corners(image)) > 0.7


@pytest.mark.parametrize("method", [lines_from_blobs, lines_from_outlines])
def test_a_paragraph_is_parted_into_its_lines(method):
    image = pictures.sign("NORTHERN\nHARBOUR\nMUSEUM", 18)
    middles = sorted(top + height / 2 for _, _, top, height, _ in method(find_edges(np.asarray(image))))
    assert middles == pytest.approx([31, 58, 85], abs=4)


def test_baselines_follow_a_slope():
    image = pictures.sign("NORTHERN HARBOUR MUSEUM", 24, at=(30, 60)).rotate(6, 3, fillcolor="white")
    *_, slope = max(lines_from_outlines(find_edges(np.asarray(image))), key=lambda box: box[1] - box[0])
    assert slope == pytest.approx(-np.tan(np.radians(6)), abs=0.015)


def test_long_straight_edges_are_dropped():
    pixels = np.full((200, 300, 3), 255, np.uint8)
    pixels[:, 100:104] = 0
    assert not find_edges(pixels).every.any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (500, 1), (64, 64)])
def test_a_blank_picture_of_any_shape_has_no_candidates(shape):
    assert find_candidates(np.zeros((*shape, 3), np.uint8)) == []
