"""What a study renders for itself when it is given no dataset."""

from collections.abc import Iterator

from PIL import Image

from recognizer.synthetic.fonts import Face, usable_faces
from recognizer.synthetic.scenes import Painter
from webapp.engine.datasets import cropping, rendering
from webapp.engine.datasets.sample import DatasetError, Sample
from webapp.engine.media.pyramid import Picture
from webapp.engine.training.progress import Monitor

FONTS = 238  # the classifier paper's
MORE_FONTS = (
    "For more, install font packages (on Debian, `apt-get install fonts-texgyre fonts-urw-base35 fonts-lato "
    "fonts-open-sans fonts-paratype fonts-croscore fonts-freefont-ttf 'fonts-adf-*'`), or put font files in ~/.fonts."
)
_SCENES = 300  # half of them have text
_BACKDROPS = 40  # that stand in for photographs
_SIZE = 48  # pixels to the em
_PLAINEST = ("LiberationSans-Regular", "Arial", "Helvetica", "DejaVuSans")
_ALPHABET = rendering.ALPHABETS["Latin"]


def samples(study: str, monitor: Monitor) -> Iterator[Sample]:
    """Raises DatasetError."""
    faces = _faces()
    if study != "verifier":
        for face in monitor.through(faces):
            yield from rendering.characters(face, _ALPHABET, _SIZE)
        return
    painter = Painter(faces, rendering.nonsense(_ALPHABET), [rendering.blotches(seed) for seed in range(_BACKDROPS)])
    for seed in monitor.through(range(_SCENES)):
        scene, name = painter.paint(seed, with_text=seed % 2 > 0), f"scene {seed}"
        picture = Picture(Image.fromarray(scene.pixels))
        for corners, label in cropping.regions(picture, [line.corners.astype(float) for line in scene.lines], ()):
            yield Sample.from_picture(picture, corners, label, name, name)


def _faces() -> list[Face]:
    """Those with all 62 characters, a plain sans serif first, and then each family in turn."""
    by_name = {path.stem: path for path in rendering.installed()}
    faces = [face for face in usable_faces(by_name.values(), _ALPHABET, _ALPHABET) if not face.capitals_only]
    if not faces:
        raise DatasetError(f"No font is installed to render samples with. {MORE_FONTS}")
    plain = [face for name in _PLAINEST for face in faces if face.path.stem == name][:1]
    return [*plain, *(face for face in rendering.spread(faces) if face not in plain)][:FONTS]
