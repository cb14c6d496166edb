import json
from dataclasses import replace

import pytest

from tests.support import pictures
from webapp.engine.datasets.labels import Label
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.evaluation import benchmark
from webapp.engine.evaluation.benchmark import read_labels
from webapp.engine.evaluation.metrics import Tally
from webapp.engine.results import Line
from webapp.engine.zoo import presets


def box(left, right, top=0, bottom=20):
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def test_a_word_counts_once_and_only_in_its_place():
    labels = [Label("Old", box(0, 30), False), Label("harbour", box(40, 110), False), Label("", box(200, 300), True)]
    labels.append(Label("wall", box(0, 40, 50, 70), False))
    found = [("OLD harbour!", box(0, 115), 0.9), ("old", box(0, 30), 0.3), ("wall", box(120, 160), 0.3)]
    tally = Tally()
    tally.add(labels, [Line(place, 1, text, sure) for text, place, sure in [*found, ("blur", box(210, 290), 0.5)]])
    expected = {"words": 3, "precision": 0.5, "recall": 0.6667, "f1": 0.5714, "calibration_error": 0.2333}
    assert tally.summary() == {**expected, "wrong_in_first_fifth": 0}


ROW = json.dumps({"image": "a.png", "words": [{"text": pictures.NOTICE, "polygon": box(24, 400, 24, 58)}]})


@pytest.fixture
def folder(tmp_path):
    def with_labels(text):
        pictures.sign().save(tmp_path / "a.png")
        (tmp_path / "labels.jsonl").write_bytes(text.encode())
        return tmp_path

    return with_labels


@pytest.mark.parametrize("verifies", [True, False])
def test_the_report_has_accuracy_time_and_memory(folder, verifies):
    report = benchmark.measure(folder(f"\ufeff{ROW}\r\n\r\n"), replace(presets.builtin(), verifies=verifies), None)
    assert (report["pictures"], report["words"], report["f1"]) == (1, 5, 1)
    assert {"seconds", "peak_megabytes"} < set(report)
    assert (report["models"]["verifier"] == "none") != verifies


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{ROW}\n{ROW}", "row 2: .* is listed twice"),
        (ROW.replace("a.png", "b.png"), "row 1: .*b.png is missing"),
        (ROW.replace("polygon", "box"), "row 1: the field 'polygon' is missing"),
        (f"\n{ROW[:-1]}", "row 2: the JSON is broken or cut short"),
        (ROW.replace("400", "NaN"), "row 1: a corner is not a finite number"),
        ("", "lists no pictures"),
    ],
)
def test_a_fault_in_the_labels_is_named_with_its_row(folder, text, cause):
    with pytest.raises(DatasetError, match=cause):
        read_labels(folder(text))


def test_a_name_as_a_mac_spells_it_finds_its_picture(folder, tmp_path):
    pictures.sign().save(tmp_path / "caf\u00e9.png")
    (path,) = read_labels(folder(ROW.replace("a.png", "cafe\u0301.png")))
    assert path.samefile(tmp_path / "caf\u00e9.png")
