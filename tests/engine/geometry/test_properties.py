import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp.engine.geometry import quads, rects
from webapp.engine.geometry.matching import LineIndex
from webapp.engine.results import Line

places, sizes, angles = st.integers(-200, 200), st.integers(4, 400), st.integers(0, 359).map(math.radians)
directions = angles.map(lambda angle: np.array([math.cos(angle), math.sin(angle)]))
rectangles = st.builds(
    lambda x, y, *rest: quads.rectangle(np.array([x, y]), *rest), places, places, directions, sizes, sizes
)
level_boxes = st.builds(lambda x, y, width, height: (x, y, x + width, y + height), places, places, sizes, sizes)


def holds(outer, points):
    return all(cv2.pointPolygonTest(outer.astype(np.float32), point, True) > -0.01 for point in points.tolist())


@given(rectangles)
def test_corners_run_clockwise_and_survive_being_fitted_again(corners):
    area = quads.length(corners) * quads.height(corners)
    assert cv2.contourArea(corners.astype(np.float32), oriented=True) == pytest.approx(area, rel=1e-3)
    assert quads.as_rectangle(corners) == pytest.approx(corners, abs=1e-6)
    assert quads.area(quads.as_rectangle(corners[::-1])) == pytest.approx(area, rel=1e-2)
    assert quads.axes(quads.turned_over(corners)) == pytest.approx(-quads.axes(corners))


@given(st.lists(rectangles, min_size=1, max_size=4), directions)
def test_an_enclosure_holds_its_boxes_and_runs_as_asked(found, direction):
    outer = quads.enclose(np.array(found), direction)
    assert holds(outer, np.concatenate(found))
    assert quads.axes(outer)[0] == pytest.approx(direction)


@given(rectangles, st.floats(0.05, 0.95))
def test_two_stretches_make_the_whole(corners, share):
    parts = quads.stretch(corners, 0, share), quads.stretch(corners, share, 1)
    assert sum(map(quads.area, parts)) == pytest.approx(quads.area(corners), rel=1e-3)
    assert holds(corners, np.concatenate(parts))


@given(st.lists(rectangles, max_size=40), rectangles)
def test_the_index_of_boxes_misses_none(found, box):
    def share(other):
        shared = cv2.intersectConvexConvex(box.astype(np.float32), other.astype(np.float32))[0]
        return shared / min(quads.area(box), quads.area(other))

    assert quads.QuadIndex(found).overlapping(box, 0.313) == {
        at for at, other in enumerate(found) if share(other) > 0.313
    }


@given(level_boxes, level_boxes)
def test_level_boxes_agree_with_their_pixels(one, other):
    def pixels(box):
        mask = np.zeros((800, 800), bool)
        mask[box[1] + 200 : box[3] + 200, box[0] + 200 : box[2] + 200] = True
        return mask

    assert rects.area(rects.common(one, other)) == (pixels(one) & pixels(other)).sum()
    assert rects.share_in(one, rects.union([one, other])) == 1
    assert (rects.meet(one, other), rects.around(rects.corners(one))) == (rects.meet(other, one), one)


@given(rectangles, st.floats(0, 0.05))
def test_a_line_is_the_twin_of_itself_nudged_and_of_nothing_at_another_time(corners, nudge):
    line = Line(corners.round(1).tolist(), 1, "text", start=1, end=2)
    moved = (corners + nudge * (corners[3] - corners[0])).round(1).tolist()
    assert LineIndex([line]).twin(Line(moved, 1, start=1, end=2)) == 0
    assert LineIndex([line]).twin(Line(moved, 1, start=2, end=3)) is None
