import csv
import io
import json

import pytest

from webapp.engine.export.formats import FORMATS
from webapp.engine.results import FileResult, Line, PageResult, WordBox

BOX = [[1, 2], [30, 2], [30, 12], [1, 12]]


def result(text, file="a.png"):
    line = Line(BOX, 0.9, text, 0.8, words=(WordBox(text, 0.8, BOX),))
    page = PageResult(1, 40, 20, (line,), rejected=(Line(BOX, 0.1, "rejected", 0.2),))
    return FileResult(file, False, {}, (page,))


def csv_row(rendered):
    (row,) = csv.DictReader(io.StringIO(FORMATS["csv"].header + "".join(FORMATS["csv"].render(rendered)), newline=""))
    return row


@pytest.mark.parametrize("text", ["=1+1", "+44 20", "-5", "@SUM(A1)", "\t=1", " =1"])
def test_no_csv_cell_is_a_formula(text):
    row = csv_row(result(text, file=text))
    assert (row["file"], row["text"]) == (f"'{text}", f"'{text}")


def test_commas_quotes_and_line_breaks_stay_in_their_cell():
    row = csv_row(result('Say "no", twice;=1', file="a\nb.png"))
    assert (row["file"], row["text"], row["x2"]) == ("a\nb.png", 'Say "no", twice;=1', "30")


def test_a_file_is_one_json_line_whatever_its_name():
    (line,) = "".join(FORMATS["jsonl"].render(result("Café", file="a\n\u2028b"))).splitlines()
    assert json.loads(line)["file"] == "a\n\u2028b"


@pytest.mark.parametrize("name", FORMATS)
def test_rejected_candidates_are_never_exported(name):
    rendered = "".join(FORMATS[name].render(result("kept")))
    assert "kept" in rendered
    assert "rejected" not in rendered
