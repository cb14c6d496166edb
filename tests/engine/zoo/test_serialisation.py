"""A model that was saved and loaded scores as the scikit-learn estimator that it came from."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.naive_bayes import BernoulliNB, ComplementNB
from sklearn.svm import SVC

from recognizer.ctc.adapter import Adapter
from recognizer.glyphs import fitting
from recognizer.glyphs.custom_reader import CustomGlyphs, CustomReader
from verifier import training
from verifier.classifiers import sigmoid
from verifier.confidence import TextureVerifier
from verifier.ml import mlp_training
from webapp.engine.zoo import presets, serialisation
from webapp.engine.zoo.model_files import NETWORK


def noisy(classes, size, count=240):
    """Ones and zeros, and the class of each row."""
    random, numbers = np.random.default_rng(0), np.arange(count) % classes
    return (random.random((count, size)) < random.uniform(0.45, 0.55, (classes, size))[numbers]).astype(
        np.float32
    ), numbers


def saved_verifier(classifier):
    return serialisation.load_verifier(serialisation.pack_verifier(TextureVerifier("dct", classifier), {})).classifier


def test_a_verifiers_svm():
    windows, is_text = noisy(2, 64)
    expected = SVC(C=4, gamma=1 / 32).fit(windows[:160], is_text[:160]).decision_function(windows)
    assert saved_verifier(training.fit_svm(windows[:160], is_text[:160], 4)).scores(windows) == pytest.approx(
        expected, abs=2e-3
    )


def test_a_verifiers_mlp():
    windows, is_text = noisy(2, 64)
    fitted = training.fit_mlp(windows[:160], is_text[:160] == 1, 0)
    scores = saved_verifier(training.as_mlp(fitted)).scores(windows)
    expected = fitted.network.predict_proba(windows / fitted.unit - fitted.mean)[:, 1]
    assert sigmoid(scores) == pytest.approx(expected, abs=5e-3)


def saved_glyphs(name, features, classes):
    shipped, count = serialisation.load_glyph_reader(presets.classic().reader), classes.max() + 1
    classifier = fitting.fit(name, features, classes, 0)
    custom = CustomGlyphs(
        "abcd"[: count - 1], ("pixels",), classifier, 1, np.zeros((count - 1, 2)), shipped, shipped.words
    )
    return serialisation.load_custom_reader(
        serialisation.pack_custom_reader(CustomReader(custom, 0), name, {})
    ).custom.classifier


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("name", ["svm", "linear-svm"])
def test_a_glyph_svm(name, count):
    features, classes = noisy(count, 1600)
    options = {"C": 10, "gamma": fitting.gamma(features[:160])} if name == "svm" else {"kernel": "linear"}
    expected = (
        SVC(decision_function_shape="ovo", **options).fit(features[:160], classes[:160]).decision_function(features)
    )
    margins = saved_glyphs(name, features[:160], classes[:160]).margins(features)[:, *np.triu_indices(count, 1)]
    assert margins == pytest.approx(-expected[:, None] if count == 2 else expected, abs=5e-3)


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("name", ["mlp", "bayes", "complement-bayes", "tree"])
def test_the_other_glyph_classifiers(name, count):
    features, classes = noisy(count, 1600)
    probabilities = softmax(saved_glyphs(name, features[:160], classes[:160]).scores(features), axis=1)
    if name == "mlp":
        fitted = mlp_training.fit(features[:160], classes[:160], count, fitting.mlp_hyperparameters(160, 0), max)
        assert probabilities == pytest.approx(fitted.network.predict_proba(features - fitted.mean), abs=1e-3)
        return
    estimator = {"bayes": BernoulliNB(), "complement-bayes": ComplementNB(), "tree": fitting.new_tree(160, 0)}[name]
    estimator.fit(features[:160], classes[:160])
    assert probabilities.argmax(axis=1).tolist() == estimator.predict(features).tolist()
    if name != "tree":  # whose leaves are smoothed, so that no class is impossible
        assert probabilities == pytest.approx(estimator.predict_proba(features), abs=5e-3)


@pytest.mark.parametrize("name", ["lone-svms", "rival-svms"])
def test_one_svm_for_each_letter(name):
    features, classes = noisy(4, 1600)
    saved, used = (
        saved_glyphs(name, features[:160], classes[:160]),
        np.isin(classes[:160], [1, 3] if name == "lone-svms" else range(4)),
    )
    expected = SVC(C=100, gamma=1).fit((features[:160] / saved.scale)[used], classes[:160][used] == 1)
    assert saved.scores(features)[:, 1] == pytest.approx(expected.decision_function(features / saved.scale), abs=2e-3)


def test_a_line_readers_adapter():
    features, classes = noisy(4, 96)
    fitted = mlp_training.fit(features, classes, 4, mlp_training.Hyperparameters((32,), 20, 0), max)
    base = presets.builtin().reader
    reader = replace(serialisation.load_line_reader(base, 1), adapter=Adapter(fitted.saved(), np.arange(3)))
    with base.open() as (_, parts):
        file = serialisation.pack_adapted_reader(base, bytes(parts[NETWORK]), reader, "builtin", {})
    scores = serialisation.load_line_reader(file, 1).adapter.mlp.scores(features)
    assert softmax(scores, axis=1) == pytest.approx(fitted.network.predict_proba(features - fitted.mean), abs=1e-4)
