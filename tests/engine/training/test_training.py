from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from rapidfuzz.distance import Levenshtein

from tests.support import pictures, training_data
from webapp.engine.datasets import rendering, sealed
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.training import evaluation
from webapp.engine.training.progress import Monitor
from webapp.engine.training.settings import Settings
from webapp.engine.zoo import presets

ORDINARY = [pictures.NOTICE, pictures.HEADING, "Platform 5, 18:40", "BUS STOP 208"]


def read(preset, image):
    return " ".join(line.text for line in presets.ready(preset).read(image).lines)


@pytest.mark.slow
def test_corrected_lines_halve_the_error_and_nothing_is_forgotten(imported, seal, train, neural_preset):
    samples = seal(imported(training_data.labelled(training_data.displays(60, seed=1))), "lines")
    trained = train(samples, Settings("reader", models=neural_preset.name), neural_preset.reader)
    adapted, unseen = replace(neural_preset, reader=trained.file), training_data.displays(20, seed=2)
    before, after = (
        sum(Levenshtein.distance(read(each, image), text) for image, text in unseen)
        for each in (neural_preset, adapted)
    )
    assert after <= before / 2
    assert [read(adapted, pictures.sign(text)) for text in ORDINARY] == ORDINARY
    assert trained.summary["measures"]["character_error"] < 0.05
    assert trained.report["losses"][-1] < trained.report["losses"][0]
    with trained.file.open() as (_, parts):
        assert b"Kevin Atkinson" in parts["SCOWL-COPYRIGHT"]


@pytest.mark.slow
def test_a_glyph_reader_learns_greek_from_fonts_and_still_reads_latin(seal, train, dejavu):
    samples = seal(rendering.samples(dejavu, rendering.ALPHABETS["Greek"], "characters"), "characters")
    custom = replace(presets.classic(), reader=train(samples, Settings("glyphs"), presets.classic().reader).file)
    image = Image.new("RGB", (420, 90), "white")
    ImageDraw.Draw(image).text((20, 20), "Θάλασσα και φως", "black", ImageFont.truetype(dejavu[0], 36))
    assert Levenshtein.distance(read(custom, image), "Θάλασσα και φως") <= 1
    assert read(custom, pictures.sign()) == pictures.NOTICE


@pytest.mark.slow
def test_a_verifier_from_a_few_regions_keeps_what_the_shipped_one_knew(imported, seal, train, tmp_path):
    samples, base = seal(imported(training_data.regions(25), "regions"), "regions"), presets.classic().verifier
    stages = set()
    watching = Monitor(lambda monitor: stages.add((monitor.stage, monitor.share > 0)))
    trained = train(samples, Settings("verifier", ("dct",), "mlp"), base, cache=tmp_path / "cache", monitor=watching)
    assert trained.summary["measures"]["accuracy"] >= 0.9
    assert len(trained.report["folds"]) == 4
    unlike = pictures.sign("Night train", 40, "yellow", "navy")
    assert read(replace(presets.builtin(), verifier=trained.file), unlike) == "Night train"
    assert ("extracting features", True) in stages

    def stop_at_the_fit(monitor):
        assert (monitor.stage, monitor.share > 0) != ("extracting features", True)
        if monitor.stage != "extracting features":
            raise InterruptedError

    with pytest.raises(InterruptedError):  # the second time the features come from the cache
        train(samples, Settings("verifier", ("dct",)), base, cache=tmp_path / "cache", monitor=Monitor(stop_at_the_fit))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({n: c for n, c in training_data.regions(20).items() if n.startswith("text")}, "needs two classes"),
        (training_data.regions(4), "Too little data"),
    ],
    ids=["one class", "too few"],
)
def test_a_set_that_cannot_teach_is_explained(imported, seal, train, files, message):
    with pytest.raises(DatasetError, match=message):
        train(seal(imported(files, "regions"), "regions"), Settings("verifier"), presets.classic().verifier)


def test_about_a_fifth_of_each_class_is_held_out_in_whole_sources():
    sources, classes = [f"file {n // 10}" for n in range(400)], ["text" if n < 100 else "not text" for n in range(400)]
    held = np.isin(sources, list(sealed.held_out_sources(sources, classes)))
    assert (held[:100].sum(), held[100:].sum()) == (20, 60)
    assert sealed.held_out_sources(["one film"] * 50, [""] * 50) == set()


def test_the_measures_are_the_textbooks():
    labels, given = ["text"] * 6 + ["no"] * 4, ["text"] * 3 + ["no"] * 3 + ["text"] + ["no"] * 3
    expected = {"accuracy": 0.6, "precision": 0.75, "recall": 0.5, "f1": 0.6, "f2": 15 / 28, "kappa": 3 / 13}
    assert evaluation.measures(labels, given, "text") == pytest.approx(expected, abs=1e-4)


def test_a_lines_confusions_are_those_of_its_characters():
    report = evaluation.of_lines([evaluation.Outcome(7, "B0X", "80", 0.5)])
    cells = {(cell["label"], cell["given"]): cell["samples"] for cell in report["confusion"]}
    assert cells == {("B", "8"): [7], ("0", "0"): [7], ("X", evaluation.NOTHING): [7]}
    assert report["measures"]["character_error"] == 0.6667
