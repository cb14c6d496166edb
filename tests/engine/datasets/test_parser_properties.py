import io
import zipfile
from collections import Counter

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.engine.datasets.test_importing import FORMATS, PICTURES
from tests.support import pictures
from webapp.engine.datasets import exporting, importing
from webapp.engine.datasets.bundles import Bundle
from webapp.engine.datasets.sample import LINES, DatasetError, Sample, as_label

IMAGE = pictures.sign("Harbour", 24)
AWKWARD = ['"', ",", ";", "\\", "'", "=", "-", "#", " ", "1", "0", ".png", "{", "[", "é", "文", "null", "text"]
SPLINTERS = [
    *AWKWARD,
    "\t",
    "\n",
    "\r",
    "\0",
    "}",
    "]",
    ":",
    "1e999",
    "NaN",
    "-5",
    "9" * 30,
    "\\ud800",
    "true",
    "[]",
    "{}",
]
words = st.one_of(st.sampled_from(AWKWARD), st.characters(categories=["L", "N", "P", "S"]))
labels = st.lists(words, min_size=1, max_size=8).map("".join).filter(str.strip).map(lambda text: as_label(LINES, text))


def imported(files):
    return list(
        importing.samples(Bundle({name: (len(part), lambda part=part: part) for name, part in files.items()}), LINES)
    )


@pytest.mark.parametrize("name", [name for name, each in exporting.FORMATS.items() if LINES in each.kinds])
@example(texts=["'=", "''-1", "=A1", "'tis"])
@given(texts=st.lists(labels.filter(lambda text: text != "###"), min_size=1, max_size=3))
def test_whatever_is_exported_comes_back_with_the_same_labels(name, texts):
    samples = [
        Sample(pictures.encode(IMAGE), pictures.ink_corners(IMAGE).tolist(), text, "source", "") for text in texts
    ]
    out = io.BytesIO(b"".join(exporting.archive(samples, LINES, name)))
    with zipfile.ZipFile(out) as archive:
        assert [sample.label for sample in imported({each: archive.read(each) for each in archive.namelist()})] == texts


@pytest.mark.parametrize("name", FORMATS)
def test_a_mangled_file_gives_usable_samples_or_a_message(name):
    outcomes = Counter()

    @settings(max_examples=150)
    @given(data=st.data())
    def mangle(data):
        files = dict(FORMATS[name])
        victim = data.draw(st.sampled_from(sorted(files)))
        for _ in range(data.draw(st.integers(1, 3))):
            at, dropped = data.draw(st.integers(0, len(files[victim]))), data.draw(st.integers(0, 6))
            splinter = data.draw(st.sampled_from(["", *SPLINTERS]))
            files[victim] = files[victim][:at] + splinter + files[victim][at + dropped :]
        try:
            samples, refusal = imported(PICTURES | {each: text.encode() for each, text in files.items()}), None
        except DatasetError as error:
            samples, refusal = [], str(error)
        assert samples or refusal
        for sample in samples:
            assert as_label(LINES, sample.label) == sample.label
            assert sample.crop().startswith(b"\x89PNG")
        if files != FORMATS[name]:
            outcomes["refused" if refusal else "read"] += 1

    mangle()
    assert outcomes["read"], "A parser that refuses everything would pass the checks above."
    assert outcomes["refused"]
