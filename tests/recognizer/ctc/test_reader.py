from difflib import SequenceMatcher
from random import Random

import numpy as np
import pytest
from PIL import ImageDraw, ImageFont

from recognizer.crops import Region
from recognizer.ctc import decoding
from recognizer.ctc.samples import LineMaker
from recognizer.synthetic.corpus import ALPHABET, Corpus
from recognizer.synthetic.fonts import usable_faces
from tests.support import pictures
from tests.support.installation import stop_for_lack_of
from webapp.engine.zoo import presets, serialisation

CLASSES = ["", *"abcelt0Oé", " "]


def decode(*columns, listed=()):
    """A column is a character, `_` for the blank, or the probability of each."""
    probabilities = np.zeros((len(columns), len(CLASSES)))
    for row, column in zip(probabilities, columns, strict=True):
        for text, probability in ({column: 1} if isinstance(column, str) else column).items():
            row[CLASSES.index(text.replace("_", ""))] = probability
    return decoding.decode(probabilities, CLASSES, (np.arange(len(columns)) + 0.5) / len(columns), 0.3, set(listed))


def text_of(*columns, listed=()):
    return " ".join(word.text for word in decode(*columns, listed=listed))


def test_repeats_merge_unless_a_blank_parts_them():
    assert text_of(*" aal_ll _ ab_") == "all ab"
    assert decode(*"__ _") == ()


def test_a_character_has_its_place_confidence_and_runners_up():
    (word,) = decode("_", "a", "_", {"b": 0.7, "c": 0.2, "_": 0.1}, "_")
    _, last = word.characters
    assert (last.left, last.confidence, last.runners_up) == (pytest.approx(0.5), 0.7, (("c", 0.2),))


def test_the_word_list_settles_doubt_but_keeps_what_is_sure_and_likely_accents():
    assert text_of("c", "a", {"l": 0.6, "t": 0.4}, listed=["cat"]) == "cat"
    assert text_of("c", "a", {"l": 0.98, "t": 0.02}, listed=["cat"]) == "cal"
    assert text_of("b", {"é": 0.9, "e": 0.1}, "t", listed=["bet"]) == "bét"


def test_a_doubtful_space_follows_the_word_list():
    assert text_of(*"cat", {"_": 0.8, " ": 0.2}, *"ate", listed=["cat", "ate"]) == "cat ate"
    assert text_of(*"ta", {"_": 0.3, " ": 0.7}, *"ble", listed=["table"]) == "table"


def test_a_doubtful_mark_beyond_the_end_of_the_line_is_dropped():
    probabilities = np.array([[0, 1, 0, 0], [0.4, 0, 0.6, 0]])
    inside, outside = (
        decoding.decode(probabilities, ["", *"a. "], np.array([0.5, end]), 0.3, ()) for end in (0.9, 1.1)
    )
    assert (inside[0].text, outside[0].text) == ("a.", "a")


def test_a_lone_ring_is_a_zero():
    assert text_of({"O": 0.7, "0": 0.3}) == "0"


def region(image):
    return Region(np.asarray(image), pictures.ink_corners(image))


@pytest.fixture(scope="module")
def dejavu():
    try:
        return ImageFont.truetype("DejaVuSans.ttf", 28)
    except OSError:
        return stop_for_lack_of("DejaVu Sans", "apt-get install fonts-dejavu-core")


@pytest.mark.parametrize(
    "text",
    [
        "Café Müller, São João: 12 €",
        "Łódź, Plzeň, Győr, Kraków",
        "Große Straße, Århus, Tromsø",
        "£4.50 at 21°C",
        "post@example.org (25% off) #7",
    ],
)
def test_accents_and_signs_are_read(neural, dejavu, text):
    image = pictures.sign("", canvas=(600, 80))
    ImageDraw.Draw(image).text((20, 20), text, "black", dejavu)
    (line,) = neural.read(image).lines
    assert SequenceMatcher(None, line.text, text).ratio() > 0.95  # one character in a line may be wrong


def test_our_own_network_knows_its_alphabet_and_tells_when_a_line_is_upside_down(named_pipeline):
    reader = named_pipeline("builtin").reader
    assert reader.classes == ["", *ALPHABET, decoding.UPSIDE_DOWN, " "]
    assert set("€£°“”–") < set(ALPHABET)
    readings = reader.read([region(pictures.sign().rotate(degrees)) for degrees in (0, 180)])
    assert [reading.may_be_upside_down for reading in readings] == [False, True]


def test_a_line_reads_the_same_alone_and_in_a_batch(neural):
    regions = [region(pictures.sign(text)) for text in ("Gate 27", pictures.NOTICE, "Gate 72", "Gate 27")]
    together = [reading.text for reading in neural.reader.read(regions)]
    assert together == [neural.reader.read([one])[0].text for one in regions]
    assert together == ["Gate 27", pictures.NOTICE, "Gate 72", "Gate 27"]


@pytest.fixture
def maker(tmp_path):
    (tmp_path / "font.ttf").write_bytes(ImageFont.load_default(12).font_bytes)
    faces = usable_faces([tmp_path / "font.ttf"], ALPHABET)
    texts = Corpus({"en": dict.fromkeys(pictures.NOTICE.lower().split(), 1.0)}, {"en": 1})
    return LineMaker(faces, faces, texts, [np.asarray(pictures.texture(0).convert("L"))])


def test_training_lines_are_seeded_and_mostly_say_what_their_labels_say(maker, named_pipeline):
    reader = named_pipeline("builtin").reader
    samples = [maker.make(Random(seed)) for seed in range(150)]
    assert np.array_equal(samples[0].pixels, maker.make(Random(0)).pixels)
    assert {"", decoding.UPSIDE_DOWN} < {sample.text for sample in samples}
    right = 0
    for sample in samples:
        (probabilities,) = reader.network.run(sample.pixels[None, None])
        words = decoding.decode(probabilities, reader.classes, np.linspace(0, 1, len(probabilities)), 0.1, ())
        right += " ".join(word.text for word in words) == sample.text
    assert right > 0.5 * len(samples)


def test_training_resumes_exactly_and_exports_a_reader(maker, tmp_path, monkeypatch):
    torch = pytest.importorskip("torch", reason='This test needs PyTorch: pip install ".[train]"')
    from recognizer.ctc import training
    from recognizer.ctc.network import to_onnx

    def trained(name):
        return training.train(maker, tmp_path / name, rounds=3, seed=0)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(training, "ROUND", 24)
    with monkeypatch.context() as patch:
        patch.setattr(training.logger, "info", interrupt)
        with pytest.raises(KeyboardInterrupt):
            trained("resumed")
    resumed, straight = trained("resumed"), trained("straight")
    assert all(map(torch.equal, resumed.parameters(), straight.parameters()))

    file = serialisation.pack_line_reader(to_onnx(resumed), training.CLASSES, ["gate"], {})
    network = presets.ready(presets.Preset("test", None, presets.builtin().verifier, file)).reader.network
    crops = np.random.default_rng(0).normal(size=(2, 1, 32, 96)).astype(np.float32)
    assert network.run(crops) == pytest.approx(resumed(torch.from_numpy(crops)).softmax(2).detach().numpy(), abs=1e-4)
