import numpy as np
import pytest
from PIL import Image

from tests.support import pictures
from verifier.baselines import lines_from_blobs, lines_from_outlines
from verifier.edges import find_edges, find_outlines
from webapp.engine.geometry import quads
from webapp.engine.media.pyramid import Picture
from webapp.engine.ocr.locators.edges import EdgeLocator


def best_overlap(image, corners):
    boxes = quads.QuadIndex(candidate.corners for candidate in EdgeLocator().locate(Picture(image)))
    return max(shared / (quads.area(corners) + quads.area(box) - shared) for box, shared in boxes.meeting(corners))


@pytest.mark.parametrize("size", [9, 14, 40, 150])
def test_a_line_is_found_at_any_size(size):
    image = pictures.sign("HARBOUR ROAD", size)
    assert best_overlap(image, pictures.ink_corners(image)) > 0.7


def test_red_on_green_of_the_same_brightness_is_found():
    image = pictures.sign(ink=(255, 0, 0), ground=(0, 130, 0))
    assert np.ptp(np.asarray(image.convert("L"))) <= 1
    assert best_overlap(image, pictures.ink_corners(image)) > 0.7


@pytest.mark.parametrize("method", [lines_from_blobs, lambda edges: lines_from_outlines(find_outlines(edges))])
def test_a_paragraph_is_parted_into_its_lines(method):
    image = pictures.sign("NORTHERN\nHARBOUR\nMUSEUM", 18)
    boxes = method(find_edges(np.asarray(image)))
    middles = sorted(top + height / 2 for left, right, top, height, _ in boxes if right - left > height)
    assert middles == pytest.approx([31, 58, 85], abs=4)


def test_baselines_follow_a_slope():
    image = pictures.sign("NORTHERN HARBOUR MUSEUM", 24, at=(30, 60)).rotate(6, 3, fillcolor="white")
    *_, slope = max(lines_from_outlines(find_outlines(find_edges(np.asarray(image)))), key=lambda box: box[1] - box[0])
    assert slope == pytest.approx(-np.tan(np.radians(6)), abs=0.015)


def test_long_straight_edges_are_dropped():
    pixels = np.full((200, 300, 3), 255, np.uint8)
    pixels[:, 100:104] = 0
    assert not find_edges(pixels).every.any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (500, 1), (64, 64)])
def test_a_blank_picture_of_any_shape_has_no_candidates(shape):
    assert EdgeLocator().locate(Picture(Image.new("RGB", shape))) == []
