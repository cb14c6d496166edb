"""The fonts, photographs and words that the shipped models learn from, all from Debian 12 packages."""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from recognizer.synthetic.fonts import Face, text_fonts, usable_faces
from recognizer.synthetic.phrases import ALPHABET, Phrases
from recognizer.synthetic.scenes import Painter
from recognizer.synthetic.typesetting import LIGATURES

_FONT_NAMES = """
    adf-accanthis adf-baskervald adf-gillius adf-ikarius adf-switzera adf-tribun adf-universalis adf-verana allerta
    anonymous-pro arapey arkpandora b612 bebas-neue cabin cantarell clear-sans comfortaa comic-neue courier-prime
    croscore crosextra-caladea crosextra-carlito dejavu-core dejavu-extra dosis ebgaramond freefont-ttf go hack
    inconsolata inter jetbrains-mono junction jura karla lato league-spartan liberation linuxlibertine lobstertwo
    manrope national-park ocr-b oldstandard open-sans opendin oxygen paratype play quattrocento quicksand roadgeek
    roboto-slab roboto-unhinted routed-gothic sora texgyre tiresias tuffy urw-base35 vollkorn wine yanone-kaffeesatz
"""
PACKAGES = (
    *(f"fonts-{name}" for name in _FONT_NAMES.split()),
    "lomiri-wallpapers-16.04",
    "lomiri-wallpapers-20.04",
    "mate-backgrounds",
    "plasma-workspace-wallpapers",
    "scowl",
)
_NOT_PLAIN_PHOTOS = ("screenshot", "GreenTraditional", "greentock", "Elephants_", "images_dark")  # lettering, or copies
_PHOTO_SIDE = 1400  # pixels; all the photographs are held in memory
# SCOWL ranks words in bands, the commonest first. These are each band's weight in synthetic text.
_BANDS = {"10": 12.0, "20": 3.0, "35": 0.5, "40": 0.3, "50": 0.15}


class MissingMaterial(Exception):
    """The message says what to do."""


@dataclass(frozen=True)
class Materials:
    painter: Painter
    words: list[str]
    summary: dict[str, int]


def fetch(folder: Path, packages: Sequence[str] = PACKAGES) -> None:
    """Download and unpack each package that `folder` lacks. Installs nothing, and needs no root."""
    folder.mkdir(parents=True, exist_ok=True)
    for package in packages:
        if not (folder / package).exists():
            try:
                _unpack(package, folder)
            except (OSError, subprocess.CalledProcessError) as error:
                advice = "Run `apt-get update` on Debian 12, or unpack the package there yourself."
                raise MissingMaterial(f"Could not fetch {folder / package}: {error} {advice}") from error


def _unpack(package: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
        subprocess.run(["dpkg-deb", "-x", next(Path(scratch).glob("*.deb")).name, "files"], cwd=scratch, check=True)
        Path(scratch, "files").rename(folder / package)


def files_of(folder: Path, packages: Sequence[str]) -> list[Path]:
    paths = (path for package in packages for path in (folder / package).rglob("*"))
    return sorted(path for path in paths if path.is_file() and not path.is_symlink())


def faces_among(files: Sequence[Path], alphabet: str) -> list[Face]:
    return usable_faces(text_fonts(files), alphabet + "".join(LIGATURES))


def load(folder: Path) -> Materials:
    files = files_of(folder, PACKAGES)
    faces = [face for face in faces_among(files, ALPHABET) if not face.capitals_only]
    photos = [_photo(p) for p in files if p.suffix == ".jpg" and not any(n in str(p) for n in _NOT_PLAIN_PHOTOS)]
    frequencies: dict[str, float] = {}
    for path in files:
        band = path.suffix[1:]
        if band in _BANDS and path.name.startswith(("english-", "american-", "british-")):
            for word in path.read_text(encoding="utf-8").lower().split():
                if set(word) <= set(ALPHABET) and not word.endswith("'s") and (len(word) > 1 or word in "ai"):
                    # Short words are far commoner in text than in a dictionary.
                    frequencies[word] = max(_BANDS[band] / max(len(word), 2) ** 2.5, frequencies.get(word, 0))
    summary = {"faces": len(faces), "families": len({face.family for face in faces}), "photographs": len(photos)}
    return Materials(Painter(faces, Phrases(frequencies).line, photos), sorted(frequencies), summary)


def _photo(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        image.thumbnail((_PHOTO_SIDE, _PHOTO_SIDE))
        return np.asarray(image.convert("RGB"))
