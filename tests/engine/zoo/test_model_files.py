import json
import zipfile

import numpy as np
import pytest
from PIL import ImageFont

from recognizer.synthetic.fonts import usable_faces
from recognizer.synthetic.phrases import ALPHABET, Phrases
from recognizer.synthetic.scenes import Painter
from tests.support import pictures
from verifier.classifiers import SigmoidMlp
from verifier.confidence import TextureVerifier
from webapp.engine.recipes import rebuild
from webapp.engine.recipes.materials import Materials
from webapp.engine.zoo import presets, serialisation
from webapp.engine.zoo.model_files import ModelFile, ModelFileError


def test_the_shipped_models_are_small():
    assert all(path.stat().st_size < 4e6 for path in presets.SHIPPED.iterdir())


def test_an_mlp_verifier_scores_the_same_after_saving():
    random = np.random.default_rng(0)
    arrays = (random.normal(0, 0.1, shape).astype(np.float32) for shape in ((64, 400), (400,), (400,), ()))
    verifier, strips = (
        TextureVerifier("dct", SigmoidMlp(*arrays), 2.0, -0.5),
        random.integers(0, 256, (3, 16, 40, 3), np.uint8),
    )
    assert serialisation.load_verifier(serialisation.pack_verifier(verifier, {})).verify(strips) == pytest.approx(
        verifier.verify(strips), abs=1e-3
    )


def rewritten(path, array=None, **changes):
    with zipfile.ZipFile(presets.SHIPPED / "verifier.zip") as source, zipfile.ZipFile(path, "w") as target:
        target.writestr("manifest.json", json.dumps(json.loads(source.read("manifest.json")) | changes))
        for name in source.namelist()[1:]:
            with target.open(name, "w") as member:
                member.write(source.read(name)) if array is None else np.save(member, array)
    return ModelFile.read(path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 99}, "newer Textsift"),
        ({"kind": "glyphs"}, "holds a glyphs model"),
        ({"array": np.array([print], object)}, "not a model that Textsift can use"),
    ],
)
def test_a_wrong_model_file_is_refused_with_its_cause(tmp_path, changes, cause):
    with pytest.raises(ModelFileError, match=cause):
        serialisation.load_verifier(rewritten(tmp_path / "model", **changes))


@pytest.fixture
def materials(tmp_path):
    font = tmp_path / "font.ttf"
    font.write_bytes(ImageFont.load_default(12).font_bytes)
    words = dict.fromkeys(["gate", "opens", "on", "monday", "harbour", "road"], 1.0)
    photos = [np.asarray(pictures.texture(seed, (600, 600))) for seed in range(12)]
    return Materials(Painter(usable_faces([font], ALPHABET), Phrases(words).line, photos), sorted(words), {})


@pytest.mark.slow
def test_the_recipe_trains_models_that_read(materials, tmp_path):
    rebuild.rebuild_verifier(materials, tmp_path / "verifier", seed=1, scenes=30)
    rebuild.rebuild_glyph_reader(materials, tmp_path / "glyphs", seed=1, scenes=40)
    pipeline = presets.ready(
        presets.Preset("test", None, *map(ModelFile.read, (tmp_path / "verifier", tmp_path / "glyphs")))
    )
    assert [line.text for line in pipeline.read(pictures.sign("harbour")).lines] == ["harbour"]


def test_the_same_seed_gives_the_same_file(materials, tmp_path):
    def built(seed):
        rebuild.rebuild_glyph_reader(materials, tmp_path / "glyphs", seed=seed, scenes=3)
        return (tmp_path / "glyphs").read_bytes()

    assert built(1) == built(1) != built(2)
