"""Each study from end to end, on a small set."""

import json
import re
import string

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from recognizer.glyphs import isolated, rotation
from tests.support import pictures, training_data
from webapp.engine.datasets import rendering
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.errors import UnreadableFile
from webapp.engine.reporting import charts
from webapp.engine.studies import letter_demo, report, runner, synthetic_data
from webapp.engine.studies.findings import Findings
from webapp.engine.training import glyphs
from webapp.engine.training.progress import Monitor
from webapp.engine.training.settings import CLASSIFIERS, FEATURES, Settings

pytestmark = pytest.mark.slow


@pytest.fixture
def rendered(monkeypatch, dejavu, seal):
    """What a study renders where DejaVu's are the only fonts, of just these characters."""

    def render(alphabet):
        monkeypatch.setattr(rendering, "installed", lambda: dejavu)
        return seal(
            (each for each in synthetic_data.samples("glyphs", Monitor()) if each.label in alphabet), "characters"
        )

    return render


def studied(name, samples, is_rendered=False):
    findings, shares = Findings(name, is_rendered), []
    machines = runner.run(samples, findings, Monitor(lambda monitor: shares.append(monitor.share)), seed=0)
    rows, page = json.loads(report.results(findings))["rows"], report.page(findings)
    assert all(0 <= row["error"] <= 1 and Settings(**row["settings"]).classifier == row["classifier"] for row in rows)
    assert np.diff(shares).min() > -1e-9
    assert not re.search(r'(src|href)="(?!data:)|url\(|<script', page)
    return rows, page, machines


def test_the_verifier_study(imported, seal):
    rows, page, _ = studied("verifier", seal(imported(training_data.regions(30), "regions"), "regions"))
    cells = {(row["feature"], row["classifier"], row["split"]) for row in rows if row["ratio"] is None}
    assert cells == {
        (f, c, split) for f in FEATURES["verifier"] for c in CLASSIFIERS["verifier"] for split in ("source", "random")
    }
    swept = [row for row in rows if row["ratio"]]
    assert (max(row["ratio"] for row in swept), min(row["ratio"] for row in swept)) == (6, 0.1667)
    assert len({row["windows"] for row in swept}) == 1
    assert min(row["error"] for row in rows if row["split"] == "source") < 0.1
    assert all(words in page for words in ("suffers less", "<svg", "data:image/png", "Region recall"))


def test_a_split_by_source_needs_more_than_one_picture(imported, seal):
    samples = [type(each)(**{**vars(each), "source": "one"}) for each in imported(training_data.regions(15), "regions")]
    with pytest.raises(DatasetError, match="more pictures"):
        studied("verifier", seal(samples, "regions"))


def test_the_glyph_study_keeps_families_apart_and_says_how_few_fonts_it_had(rendered, monkeypatch):
    samples, splits, cross_validate = rendered("ABEFHK<7"), [], glyphs.cross_validate
    monkeypatch.setattr(glyphs, "cross_validate", lambda *given: splits.append(given[3]) or cross_validate(*given))
    rows, page, _ = studied("glyphs", samples, is_rendered=True)
    sources = np.array(samples.sources)
    assert all(not {*sources[inside]} & {*sources[outside]} for inside, outside in splits[0])
    grid = [row for row in rows if row["part"] == "capitals-6"]
    assert len({(row["feature"], row["classifier"]) for row in grid}) == 30
    assert max(row["accuracy"] for row in grid) > 0.9
    assert {row["part"] for row in rows} == {"capitals-6", "combined", "curve"}
    assert all(words in page for words in ("Only 6 usable fonts", "apt-get install", "Confusion matrix", "κ"))


def letter(name, degrees):
    image = Image.new("RGB", (200, 200), "white")
    ImageDraw.Draw(image).text((100, 100), name, "navy", ImageFont.load_default(110), anchor="mm")
    return image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white")


def test_the_rotation_study_and_its_namer(rendered, tmp_path):
    rows, page, machines = studied("rotation", rendered(string.ascii_uppercase), is_rendered=True)
    found = {(row["part"], row["feature"], row["classifier"]): row for row in rows}
    assert all(found["trained", name, "rival-svms"]["right"] == 208 for name in ("ten", "eight", "invariant"))
    assert found["angles", "invariant", "rival-svms"]["error"] < 0.02 < found["angles", "eight", "rival-svms"]["error"]
    noisy = [
        row["error"]
        for row in rows
        if (row["part"], row["feature"], row["classifier"]) == ("noise", "eight", "rival-svms")
    ]
    assert noisy[0] < 0.1 < 0.8 < noisy[-1]
    assert "Why not all" in page

    (tmp_path / "machines").write_bytes(machines.content)
    for name, degrees in (("R", 200), ("F", 73), ("G", 311)):
        letter(name, degrees).save(tmp_path / "letter.png")
        assert letter_demo.name(tmp_path / "letter.png", tmp_path / "machines")["invariant"][0][0] == name
    letter(" ", 0).save(tmp_path / "letter.png")
    with pytest.raises(UnreadableFile, match="no letter"):
        letter_demo.name(tmp_path / "letter.png", tmp_path / "machines")


def test_the_papers_features_are_its_sums():
    picture = np.zeros((1, 6, 6))
    picture[0, :2], picture[0, 2, 2] = 1, 1
    assert rotation.eight_features(picture)[0] == pytest.approx([3 / 6, 2 / 6, 1, 1 / 12, 0, 4 / 12, 5 / 12, 4 / 12])


def test_ring_harmonics_ignore_a_turn_and_not_a_mirror():
    ink = 1 - np.asarray(letter("F", 0).convert("L"), np.float32) / 255
    upright, turned, mirrored = isolated.describe(
        isolated.normalise([ink, rotation.turned(ink, 67), ink[:, ::-1].copy()])[0], ["invariant"]
    )
    assert 3 * np.linalg.norm(upright - turned) < np.linalg.norm(upright - mirrored)


def test_a_datasets_labels_stay_text_in_the_report(imported, seal):
    labels = ["<", "&", '"'] * 10
    files = {f"{at}.png": pictures.encode(pictures.sign(label, 20 + at)) for at, label in enumerate(labels)}
    files["labels.tsv"] = "".join(f"{at}.png\t{label}\n" for at, label in enumerate(labels))
    _, page, _ = studied("glyphs", seal(imported(files, "characters"), "characters"))
    assert ">&lt;</th>" in page
    assert "><</th>" not in page
    assert "<b>" not in charts.lines({"<b>": [[0, 1]], "": []}, "<b>", "<b>", marks=["<b>"])
