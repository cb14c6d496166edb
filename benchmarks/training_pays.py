"""What training gains, end to end, on pictures that it has not seen.

    python -m benchmarks.training_pays reader PRESET FONT [FOLDER]
    python -m benchmarks.training_pays verifier FOLDER...
    python -m benchmarks.training_pays size WINDOWS FOLDER...

The first trains on 200 lines drawn in FONT, and reads 60 other pictures before and after; with a labelled FOLDER it
gives the F1 there too. The second trains on every other picture of labelled folders, and tests on the rest.
The third times a verifier's training, on the folders' regions repeated until they give so many windows.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from rapidfuzz.distance import Levenshtein

from webapp.engine.datasets import bundles, importing, sealed
from webapp.engine.datasets.sample import REGIONS, TEXT, Sample
from webapp.engine.evaluation.benchmark import read_labels
from webapp.engine.training import trainer, verifiers
from webapp.engine.training.context import TrainingContext
from webapp.engine.training.progress import Monitor
from webapp.engine.training.settings import Settings
from webapp.engine.zoo import presets
from webapp.engine.zoo.model_files import ModelFile

TRAINED_LINES = 200  # what a reviewer corrects in about an hour
TESTED_PICTURES = 60  # which the training never sees
_FEWEST_WINDOWS_OF_A_REGION = 3  # on average, allowing for the held-out part and the rarer class
_WORDS = "GATE OPEN BUS DELAY PLATFORM EXIT SPEED FUEL TRIP LEVEL TOTAL PRICE ALARM COLD HEAT SET RUN STOP NORTH DEPOT"


def textsift(*arguments: object) -> str:
    command = [str(Path(sys.executable).with_name("textsift")), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def draw(folder: Path, font: str, count: int, seed: int) -> list[str]:
    """Pictures of one line each, with their labels.jsonl. A seven-segment font gets only numbers."""
    random, rows, texts = Random(seed), [], []
    folder.mkdir()
    for number in range(count):
        parts = [str(random.randrange(10, 10 ** random.randint(2, 5))) for _ in range(2)]
        words = [] if "DSEG7" in font else random.sample(_WORDS.split(), 2)
        text = " ".join(random.sample(parts + words, 2 + len(words) // 2))
        size, (ink, ground) = (
            random.randint(22, 44),
            random.sample([random.randint(0, 70), random.randint(170, 255)], 2),
        )
        face = ImageFont.truetype(font, size)
        picture = Image.new(
            "RGB", (round(face.getlength(text)) + 160, 160), (ground, ground, random.randint(ground // 2, ground))
        )
        pen, x, y = ImageDraw.Draw(picture), random.randint(15, 50), random.randint(20, 80)
        for word in text.split():  # a segment font's own space is hardly a gap
            pen.text((x, y), word, (ink, ink, ink), face)
            x += round(face.getlength(word) + 0.7 * size)
        marked = np.abs(np.asarray(picture)[..., 0].astype(int) - ground) > 40
        left, top, right, bottom = Image.fromarray(marked).getbbox() or (0, 0, 9, 9)
        picture.filter(ImageFilter.GaussianBlur(random.uniform(0, 0.9))).save(folder / f"{number:03}.jpg", quality=85)
        polygon = [[left, top], [right, top], [right, bottom], [left, bottom]]
        rows.append(json.dumps({"image": f"{number:03}.jpg", "words": [{"text": text, "polygon": polygon}]}))
        texts.append(text)
    (folder / "labels.jsonl").write_text("\n".join(rows))
    return texts


def reader(scratch: Path, preset: str, font: str, folder: str = "") -> None:
    draw(scratch / "trained", font, TRAINED_LINES, 1)
    texts, model, started = draw(scratch / "tested", font, TESTED_PICTURES, 2), scratch / "model.zip", time.monotonic()
    print(textsift("train", "reader", "--dataset", scratch / "trained", "--out", model, "--models", preset).strip())
    print(f"Training took {time.monotonic() - started:.1f} s.")
    for name, options in (("before", ()), ("after", ("--reader", model))):
        output = textsift(
            "read", *sorted((scratch / "tested").glob("*.jpg")), "--format", "jsonl", "--models", preset, *options
        )
        lines = [
            sorted(json.loads(row)["lines"], key=lambda line: line["polygon"][0][0]) for row in output.splitlines()
        ]
        read = [" ".join(line["text"] for line in found) for found in lines]
        print(name, f"character error {sum(map(Levenshtein.distance, texts, read)) / sum(map(len, texts)):.3f}")
        if folder:
            print(name, "F1", json.loads(textsift("benchmark", folder, "--models", preset, *options))["f1"])


def verifier(scratch: Path, *folders: str) -> None:
    pictures = [pair for folder in folders for pair in sorted(read_labels(Path(folder)).items())]
    for half, name in enumerate(("trained", "tested")):
        (scratch / name).mkdir()
        rows = []
        for number, (path, labels) in enumerate(pictures[half::2]):
            (scratch / name / f"{number}{path.suffix}").symlink_to(path.resolve())
            words = [{"text": label.text, "polygon": label.polygon, "ignore": label.ignored} for label in labels]
            rows.append(json.dumps({"image": f"{number}{path.suffix}", "words": words}))
        (scratch / name / "labels.jsonl").write_text("\n".join(rows))
    print(textsift("train", "verifier", "--dataset", scratch / "trained", "--out", scratch / "model.zip").strip())
    with bundles.opened(scratch / "tested") as bundle:
        regions = list(importing.samples(bundle, REGIONS))
    is_text = np.array([region.label == TEXT for region in regions])
    for name, file, options in (
        ("shipped", presets.builtin().verifier, ()),
        ("trained", ModelFile.read(scratch / "model.zip"), ("--verifier", scratch / "model.zip")),
    ):
        wrong = (np.array(verifiers.probabilities(file, regions)) >= 0.5) != is_text
        f1 = json.loads(textsift("benchmark", scratch / "tested", "--models", "builtin", *options))["f1"]
        print(f"{name}: {wrong.sum()} errors in {len(wrong)} regions, {wrong[is_text].sum()} of them on text; F1 {f1}")


def size(scratch: Path, windows: str, *folders: str) -> None:
    regions: list[Sample] = []
    for folder in folders:
        with bundles.opened(Path(folder)) as bundle:
            regions += importing.samples(bundle, REGIONS)
    copies = -(-int(windows) // (_FEWEST_WINDOWS_OF_A_REGION * len(regions)))
    shifted = (
        replace(each, corners=(np.array(each.corners) + 0.3 * copy).tolist())
        for copy in range(copies)
        for each in regions
    )
    sealed.write(scratch / "set.zip", shifted, REGIONS)
    with sealed.opened(scratch / "set.zip") as samples:
        context = TrainingContext(
            samples, Settings("verifier", windows=int(windows)), presets.builtin().verifier, Monitor()
        )
        summary = trainer.train(context).summary
    print(summary["method"], summary["seconds"], "s,", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024, "MB")


MEASURED: dict[str, Callable[..., None]] = {"reader": reader, "verifier": verifier, "size": size}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as place:
        MEASURED[sys.argv[1]](Path(place), *sys.argv[2:])
