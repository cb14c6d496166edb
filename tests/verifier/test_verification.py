import numpy as np
import pytest
from scipy.fft import dctn
from sklearn.svm import SVC

from tests.support import pictures
from verifier import features, training
from verifier.candidates import find_lines, strips
from verifier.confidence import Regions, TextureVerifier
from webapp.engine.geometry import quads
from webapp.engine.training import folds, verifiers
from webapp.engine.training.progress import Monitor

SIZES = {"distance-map": 256, "derivatives": 512, "constant-variance": 256, "dct": 64, "directions": 128}


def strip_of(text, size=24):
    pixels = np.asarray(pictures.sign(text, size))
    return strips(pixels, max(find_lines(pixels), key=quads.area))[0]


@pytest.fixture(scope="module")
def labelled():
    random = np.random.default_rng(0)
    words = ("".join(random.choice(list("ABDEHKMNRSaeghmnprst"), 9)) for _ in range(150))
    texts = [strip_of(word, 14 + index % 14) for index, word in enumerate(words)]
    textures = (np.asarray(pictures.texture(seed).resize((960, 640))) for seed in range(6))
    found = texts + [strips(pixels, corners)[0] for pixels in textures for corners in find_lines(pixels)][:150]
    return found, np.arange(len(found)) < len(texts), np.arange(len(found)) % 20


@pytest.mark.parametrize(("feature", "size"), SIZES.items())
def test_each_feature_has_its_size_and_the_papers_step(feature, size):
    assert features.windows(strip_of("Harbour Road")[:, :43], feature).shape == (7, size)


@pytest.mark.parametrize("feature", SIZES)
def test_no_feature_depends_on_which_of_ink_and_ground_is_darker(feature):
    strip = strip_of("Harbour Road")
    assert features.windows(255 - strip, feature) == pytest.approx(features.windows(strip, feature), abs=0.01)


def test_the_dct_feature_is_the_transform_of_the_halved_window():
    grey = np.random.default_rng(0).random((16, 24), np.float32)
    block = grey[:, 4:20].reshape(8, 2, 8, 2).mean(axis=(1, 3))
    assert features.FEATURES["dct"](grey)[1] == pytest.approx(dctn(block, norm="ortho").ravel(), abs=1e-5)


def test_the_distance_map_grows_away_from_an_edge():
    grey = np.repeat(np.array([[0] * 8 + [3] * 8], np.float32), 16, axis=0)
    assert features.FEATURES["distance-map"](grey)[0, :16] == pytest.approx(np.abs(np.arange(16) - 7))


def test_the_matrix_product_gives_scikit_learns_margins():
    windows = np.random.default_rng(0).normal(size=(200, 8)).astype(np.float32)
    is_text = np.linalg.norm(windows, axis=1) > 2.7
    expected = SVC(C=4, gamma=1 / 8).fit(windows, is_text).decision_function(windows)
    assert training.fit_svm(windows, is_text, sigma=2).scores(windows) == pytest.approx(expected, abs=1e-3)


def test_a_reduced_machine_is_smaller_and_agrees():
    windows = np.random.default_rng(0).normal(size=(1500, 3)).astype(np.float32)
    machine = training.fit_svm(windows, np.linalg.norm(windows, axis=1) > 1.5, sigma=1.5)
    reduced = training.reduce_svm(machine, windows, 40, seed=0)
    assert len(reduced.vectors) == 40 < len(machine.vectors)
    assert np.mean((reduced.scores(windows) > 0) == (machine.scores(windows) > 0)) > 0.98


def test_cross_validation_takes_a_narrow_kernel_for_a_fine_pattern():
    windows = np.random.default_rng(0).uniform(0, 4, (600, 2))
    split = folds.by_source(np.arange(600) % 8)
    assert training.best_width(windows, windows.astype(int).sum(axis=1) % 2 == 0, split, Monitor())[0] < 0.7


def test_the_approximation_for_large_sets_agrees_with_the_exact_machine():
    windows = np.random.default_rng(0).normal(size=(3000, 3)).astype(np.float32)
    is_text, monitor = np.linalg.norm(windows, axis=1) > 1.5, Monitor()
    approximate = training.approximate_svm(windows, is_text, 1.5, 0, monitor, most=60)
    assert len(approximate.vectors) == 60
    assert (
        np.mean((approximate.scores(windows) > 0) == (training.fit_svm(windows, is_text, 1.5).scores(windows) > 0))
        > 0.98
    )
    assert monitor.losses[-1] < monitor.losses[0] / 4


def test_a_regions_confidence_is_the_gaussian_sum_of_its_windows(pipeline):
    verifier, strip = pipeline.verifier, strip_of("Harbour Road Museum")
    scores = verifier.classifier.scores(features.windows(strip, verifier.feature))
    distances = np.arange(len(scores)) * 4 + 8 - strip.shape[1] / 2
    expected = scores @ np.exp(-(distances**2) / 200) / (np.sqrt(2 * np.pi) * 10)
    assert verifier.confidences([strip]) == pytest.approx([expected], rel=0.03)


@pytest.mark.parametrize("classifier", ["svm", "mlp"])
@pytest.mark.parametrize("feature", SIZES)
@pytest.mark.slow
def test_every_pairing_learns_to_tell_text_from_texture(labelled, feature, classifier):
    found, is_text, sources = labelled
    regions = Regions.of([strip for strip, source in zip(found, sources, strict=True) if source >= 5], feature)
    order = np.random.default_rng(0).permutation(len(regions.index))[:1200]
    owners = np.flatnonzero(sources >= 5)[regions.index[order]]
    fitted = verifiers.fit(regions.windows[order], is_text[owners], sources[owners], classifier, 0, Monitor())
    verifier = TextureVerifier(feature, fitted.classifier, fitted.slope)
    assert np.mean(((verifier.verify(found) >= 0.5) != is_text)[sources < 5]) < 0.3  # guessing gives 0.5
    assert verifier.verify([strip_of(word) for word in ("Unseen", "Northern", "BAKERY")]).mean() > 0.5
    if classifier == "mlp":
        assert verifier.classifier.hidden.shape == (SIZES[feature], 400)


def test_the_shipped_verifier_keeps_text_and_drops_texture(pipeline, labelled):
    found, is_text, _ = labelled
    assert isinstance(pipeline.verifier, TextureVerifier)
    passed = pipeline.verifier.verify(found) >= 0.5
    assert passed[is_text].mean() > 0.95
    assert passed[~is_text].mean() < 0.2
