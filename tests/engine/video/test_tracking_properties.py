from itertools import pairwise

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from tests.support import clips
from tests.support.clips import BRIDGE, DAWN, WALK
from webapp.engine.geometry import rects
from webapp.engine.results import Glyph, Line, WordBox
from webapp.engine.video import merging, spans
from webapp.engine.zoo import presets

TEXTS = [DAWN, BRIDGE, WALK]


@st.composite
def scripts(draw, most):
    """Cues of different texts, some with no gap between them, in frames."""
    cues, reached = [], 0
    for number in range(draw(st.integers(1, most))):
        start = reached + draw(st.sampled_from([0, 0, 1, 3, 12, 40]))
        reached = start + draw(st.integers(10, 45))
        cues.append((start / clips.RATE, reached / clips.RATE, TEXTS[number % 3]))
    return cues


@settings(max_examples=8, phases=[Phase.generate])  # shrinking a video takes minutes
@given(scripts(7), st.integers(0, 3), st.integers(0, 80), st.floats(0.3, 1.2))
@pytest.mark.slow
def test_any_script_is_timed_to_the_frame_however_it_is_cut_into_spans(tmp_path_factory, script, shot, pace, share):
    path, seconds = tmp_path_factory.mktemp("clip") / "clip", script[-1][1] + 0.4
    path.write_bytes(clips.encode(clips.subtitled(script, seconds, lambda time: clips.scenery(time, shot, pace=pace))))
    found = clips.subtitles(clips.read(path, presets.builtin(), share * seconds))
    assert [cue[:2] for cue in found] == [cue[:2] for cue in script]
    assert all(Levenshtein.distance(read[2], shown[2]) <= 1 for read, shown in zip(found, script, strict=True))


def piece(start, end, text):
    polygon = rects.corners((100, 300, 540, 330)).tolist()
    words = tuple(WordBox(word, 0.99, polygon) for word in text.split())
    return Line(polygon, 0.9, text, 0.99, words, tuple(Glyph(each, 0.99) for each in text), start, end, "caption")


@given(scripts(8), st.data())
def test_pieces_join_into_their_showings_in_whatever_order_they_come(script, data):
    pieces = []
    for start, end, text in script:
        cuts = data.draw(st.sets(st.sampled_from(np.arange(start + 0.1, end - 0.1, 0.1).tolist()), max_size=3))
        pieces += [piece(*times, text) for times in pairwise([start, *sorted(cuts), end])]
    joined = merging.joined(data.draw(st.permutations(pieces)), clips.SIZE)
    assert [(each.line.start, each.line.end, each.line.text) for each in joined] == script


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 60))))
def test_losses_cover_just_what_was_lost_and_never_touch(given_losses):
    lost = []
    for loss in given_losses:
        lost = spans.with_loss(lost, *loss)
    assert {at for each in lost for at in range(*each)} == {at for each in given_losses for at in range(*each)}
    assert all(one[1] < other[0] for one, other in pairwise(lost))
