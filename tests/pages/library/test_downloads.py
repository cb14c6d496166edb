"""Exports hold the reviewed text. Each is read back by a library that is not ours."""

import base64
import csv
import io
import zipfile
from xml.etree import ElementTree

import alto
import lxml.html
import numpy as np
import pypdf
import pypdfium2
import pysubs2
import pytest
from hocr_spec import HocrValidator
from PIL import Image

from tests.support import pictures
from tests.support.clips import DAWN

AWKWARD = '=SUM(A1) <b>&amp; "Müller" 杂货'


@pytest.fixture
def reviewed(people, act, notice):
    first, second, third = notice.lines
    act("revise", (first, {"verdict": "correct", "text": AWKWARD}), (second, {"verdict": "reject"}))
    notice.texts = [AWKWARD, third.text]
    notice.ask = lambda name: people.viewer.client.get(f"{people.url}assets/{notice.asset.pk}/export/{name}")
    notice.get = lambda name: notice.ask(name).getvalue()
    return notice


def test_text_and_spreadsheet(reviewed):
    assert reviewed.get("text").decode().splitlines() == reviewed.texts
    rows = csv.DictReader(io.StringIO(reviewed.get("csv").decode("utf-8-sig")))
    assert [row["text"] for row in rows] == [f"'{AWKWARD}", reviewed.texts[1]]


def test_hocr(reviewed, tmp_path):
    (tmp_path / "a.hocr").write_bytes(content := reviewed.get("hocr"))
    assert HocrValidator("standard").validate(str(tmp_path / "a.hocr")).is_valid()
    rows = lxml.html.fromstring(content).find_class("ocr_line")
    assert [" ".join(row.text_content().split()) for row in rows] == reviewed.texts
    left, top, right, bottom = map(int, rows[1].get("title").split()[1:])
    assert [left, top, right, bottom] == pytest.approx(np.take(reviewed.lines[2].polygon, [0, 1, 4, 5]), abs=2)


def test_alto(reviewed):
    document = alto.parse(reviewed.get("alto").decode())
    assert document.extract_words() == " ".join(reviewed.texts).split()
    assert document.extract_text_lines()[1].vpos == pytest.approx(reviewed.lines[2].polygon[0][1], abs=2)


def test_a_searchable_pdf_holds_the_reviewed_words_in_their_place(reviewed):
    content = reviewed.get("pdf")
    (page,) = pypdf.PdfReader(io.BytesIO(content), strict=True).pages
    assert page.extract_text().split() == " ".join(reviewed.texts).split()
    sheet = pypdfium2.PdfDocument(content)[0]
    drawn, original = (
        sheet.render(scale=200 / 72).to_pil().convert("L").resize((560, 300)),
        page.images[0].image.convert("L"),
    )
    assert np.abs(np.asarray(drawn, int) - np.asarray(original, int)).mean() < 3
    text = sheet.get_textpage()
    text.count_rects(*text.search("station").get_next())
    left, bottom, right, top = np.divide(text.get_rect(0), 72 / 200)
    (_, line_top), _, (line_right, line_bottom), _ = reviewed.lines[2].polygon
    assert (right, line_top < 300 - (top + bottom) / 2 < line_bottom) == (pytest.approx(line_right, abs=15), True)
    assert right - left > 70


def test_an_annotated_picture(reviewed):
    reply = reviewed.ask("annotated")
    root = ElementTree.fromstring(reply.getvalue())
    assert ([label.text for label in root.findall(".//{*}text")], len(root.findall(".//{*}polygon"))) == (
        reviewed.texts,
        2,
    )
    assert Image.open(io.BytesIO(base64.b64decode(root[0].get("href").partition(",")[2]))).size == (560, 300)
    assert reply["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize("name", ["srt", "vtt"])
def test_subtitles_follow_the_review(people, act, film, name):
    _, bridge, walk = film.lines
    act("revise", (bridge, {"verdict": "correct", "text": "Nobody told Müller.", "end": 2.2}), (walk, {"role": "logo"}))
    events = pysubs2.SSAFile.from_string(
        people.viewer.client.get(f"{people.url}assets/{film.asset.pk}/export/{name}").getvalue().decode()
    )
    assert [(event.end, event.plaintext) for event in events] == [(1200, DAWN), (2200, "Nobody told Müller.")]


def test_a_selection_is_one_archive_with_safe_distinct_names_and_a_list_of_what_was_left_out(
    people, add, reviewed, film
):
    twins = [
        add(pictures.encode(pictures.sign(text)), name).asset
        for text, name in (("One", "x/NOTICE.jpg"), ("Two", "..\\a\x07.png"))
    ]
    chosen = {"asset": [asset.pk for asset in (reviewed.asset, film.asset, *twins)], "format": "alto"}
    archive = zipfile.ZipFile(io.BytesIO(b"".join(people.viewer.client.post(f"{people.url}export/", chosen))))
    assert sorted(archive.namelist()) == [".._a .xml", "NOTICE (2).xml", "Not exported.txt", "notice.xml"]
    assert archive.read("Not exported.txt").decode().startswith("film.mp4: It has not been read")
    assert alto.parse(archive.read(".._a .xml").decode()).extract_words() == ["Two"]
    assert people.outsider.client.post(f"/teams/{people.outsider.team_id}/export/", chosen).status_code == 302
