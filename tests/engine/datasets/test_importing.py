"""Each format, clean and as people save it."""

import io
import json
import zipfile

import pytest

from tests.support import pictures, training_data
from webapp.engine.datasets import bundles, exporting
from webapp.engine.datasets.sample import DatasetError

TEXTS = ["Café, 2nd floor; left", 'The "Anchor" 27']
IMAGES = [pictures.sign(text, 24) for text in TEXTS]
BOXES = [pictures.ink_corners(image).astype(int).tolist() for image in IMAGES]
PICTURES = {f"img_{number}.png": pictures.encode(image) for number, image in enumerate(IMAGES)}
ROWS = list(zip(PICTURES, BOXES, TEXTS, strict=True))


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


def icdar(row):
    return {f"gt_{name[:-4]}.txt": row(box, text) + "\n" for name, box, text in ROWS}


def table(name, sign, cell=quoted, header=""):
    return {name: header + "".join(f"{picture}{sign}{cell(text)}\n" for picture, _, text in ROWS)}


def dumped(value):
    return json.dumps(value, ensure_ascii=False)


COCO = {
    "images": [{"id": number, "file_name": name} for number, name in enumerate(PICTURES)],
    "annotations": [
        {"image_id": number, "bbox": [*box[0], box[2][0] - box[0][0], box[2][1] - box[0][1]], "text": text}
        for number, (_, box, text) in enumerate(ROWS)
    ],
}
FORMATS = {
    "icdar 2015": icdar(lambda box, text: "".join(f"{x},{y}," for x, y in box) + text + "\n1,1,9,1,9,9,1,9,###"),
    "icdar 2015 with semicolons": icdar(lambda box, text: "".join(f"{x};{y};" for x, y in box) + quoted(text)),
    "icdar 2013": icdar(lambda box, text: " ".join(map(str, [*box[0], *box[2], dumped(text)]))),
    "icdar 2013 with commas": icdar(lambda box, text: ", ".join(map(str, [*box[0], *box[2], dumped(text)]))),
    "paddle": {"Label.txt": "".join(f"old/{n}\t{dumped([{'transcription': t, 'points': b}])}\n" for n, b, t in ROWS)},
    "paddle, saved by a spreadsheet": {
        "Label.txt": "".join(f"{n}\t{quoted(dumped([{'transcription': t, 'points': b}]))}\n" for n, b, t in ROWS)
    },
    "csv with line breaks in cells": table("labels.csv", ",", lambda text: quoted(text.replace(" ", "\n", 1))),
    "csv with tabs in cells": table("labels.csv", ",", lambda text: quoted(text.replace(" ", "\t", 1))),
    "coco": {"annotations.json": json.dumps(COCO, indent=1, ensure_ascii=False)},
    "jsonl": {
        "labels.jsonl": "".join(dumped({"image": n, "words": [{"text": t, "polygon": b}]}) + "\n" for n, b, t in ROWS)
    },
    "tsv": table("labels.tsv", "\t", str),
    "tsv with a header": table("labels.tsv", "\t", str, "file\ttext\n"),
    "csv": table("labels.csv", ","),
    "csv with a header and bare commas": table(
        "labels.csv", ",", lambda t: quoted(t) if '"' in t else t, "image,label\n"
    ),
    "csv with semicolons": table("labels.csv", ";", header="Bild;Text\n"),
}


def relabelled(change):
    return lambda files: {name: change(part) if isinstance(part, str) else part for name, part in files.items()}


HABITS = {
    "clean": dict,
    "byte-order mark": relabelled(lambda text: "\ufeff" + text),
    "crlf": relabelled(lambda text: text.replace("\n", "\r\n")),
    "blank rows": relabelled(lambda text: "\n" + text.replace("\n", "\n\n") + " \n"),
    "no last newline": relabelled(str.rstrip),
    "top folder": lambda files: {f"My set/{name}": part for name, part in files.items()},
    "macos": lambda files: files | {f"__MACOSX/._{name}": b"\0\5" for name in files} | {".DS_Store": b"\0"},
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_samples_however_it_was_saved(imported, name, habit):
    samples, clean = imported(HABITS[habit](PICTURES | FORMATS[name])), imported(PICTURES | FORMATS[name])
    assert [sample.label for sample in samples] == TEXTS
    assert [(sample.png, sample.corners) for sample in samples] == [(sample.png, sample.corners) for sample in clean]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"labels.csv": "img_0.png,One\n\nimg_7.png,Two\n"}, "labels.csv, row 3: img_7.png is missing"),
        (
            {"labels.csv": "img_0.png,One\nimg_1.png,Café\n".encode("cp1252")},
            "labels.csv, row 2: the text is not UTF-8",
        ),
        ({"labels.csv": "img_0.png,One\nimg_0.png,Two\n"}, "row 2: img_0.png is listed twice"),
        ({"labels.csv": "img_0.png,1,One\nimg_1.png,2,Two\n"}, "not clear which is the text"),
        ({"labels.csv": "img_0.png,One\nimg_1.png,\n"}, "labels.csv, row 2: the label is empty"),
        ({"gt_img_0.txt": "1,1,9,1,9,9,1,9,One\n1,2,Two\n"}, "gt_img_0.txt, row 2: a row needs four or eight"),
        ({"gt_img_0.txt": "900 900 990 940 One\n"}, "row 1: the box lies outside the picture"),
        ({"labels.jsonl": '{"image": "img_0.png"}'}, "row 1: the field 'words' is missing"),
        ({"labels.tsv": "bad.png\tOne", "bad.png": b"nothing"}, "bad.png: "),
        ({}, "No file of labels was found"),
        ({"../outside.txt": "text"}, "leads out of the archive"),
        ({"/etc/outside.txt": "text"}, "leads out of the archive"),
    ],
)
def test_a_fault_is_named_with_its_file_and_row(imported, labels, message):
    with pytest.raises(DatasetError, match=message):
        imported(PICTURES | labels)


@pytest.mark.parametrize(
    ("limit", "message"), [("MOST_ENTRIES", "more than 2 files"), ("MOST_BYTES", "unpack to more")]
)
def test_an_archive_past_a_limit_is_refused(imported, monkeypatch, limit, message):
    monkeypatch.setattr(bundles, limit, 2)
    with pytest.raises(DatasetError, match=message):
        imported(PICTURES | FORMATS["csv"])


def test_an_archive_that_is_cut_short_is_refused(imported):
    with pytest.raises(DatasetError, match="cut short"):
        imported(training_data.zipped(PICTURES | FORMATS["csv"])[:-40])


def test_words_are_cut_into_characters_and_pictures_into_regions(imported):
    files = training_data.labelled([(pictures.sign("Harbour 27"), "Harbour 27")])
    assert "".join(sample.label for sample in imported(files, "characters")) == "Harbour27"
    cluttered = pictures.texture(1, (480, 320)).resize((960, 640))
    files = {"a.png": pictures.encode(cluttered), "gt_a.txt": "10,10,200,40,Word"}
    assert {sample.label for sample in imported(files, "regions")} == {"text", "not text"}


LABELS = {
    "lines": ["=1+1", '"Quoted"', "a, b; c", "back\\slash", "12,34,56"],
    "characters": list('aA/,"='),
    "regions": ["text", "not text"],
}


@pytest.mark.parametrize(
    ("name", "kind"), [(name, kind) for name, each in exporting.FORMATS.items() for kind in each.kinds]
)
def test_every_export_imports_again(imported, name, kind):
    crops = {f"{at}.png": pictures.encode(pictures.sign(label, at=(6, 4))) for at, label in enumerate(LABELS[kind])}
    rows = "".join(f"{at}.png,{quoted(label)}\n" for at, label in enumerate(LABELS[kind]))
    out = io.BytesIO(b"".join(exporting.archive(imported(crops | {"labels.csv": rows}, kind), kind, name)))
    assert sorted(sample.label for sample in imported(out.getvalue(), kind)) == sorted(LABELS[kind])
    if (name, kind) == ("csv", "lines"):
        assert ",'=1+1" in zipfile.ZipFile(out).read("labels.csv").decode()
