import contextlib

import pytest

from tests.support import clips, training_data
from webapp.engine.datasets import bundles, importing, sealed
from webapp.engine.training import trainer
from webapp.engine.training.context import TrainingContext
from webapp.engine.training.progress import Monitor


@pytest.fixture
def imported(tmp_path):
    def read(files, kind="lines"):
        (tmp_path / "set.zip").write_bytes(files if isinstance(files, bytes) else training_data.zipped(files))
        with bundles.opened(tmp_path / "set.zip") as bundle:
            return list(importing.samples(bundle, kind))

    return read


@pytest.fixture
def seal(tmp_path):
    with contextlib.ExitStack() as stack:

        def write(samples, kind):
            sealed.write(tmp_path / "sealed.zip", samples, kind)
            return stack.enter_context(sealed.opened(tmp_path / "sealed.zip"))

        yield write


@pytest.fixture
def train():
    return lambda samples, settings, base, **more: trainer.train(
        TrainingContext(samples, settings, base, **{"monitor": Monitor(), **more})
    )


@pytest.fixture
def saved(tmp_path):
    def save(content):
        """Bytes, or frames to encode. The name says nothing of the kind."""
        path = tmp_path / "clip"
        path.write_bytes(content if isinstance(content, bytes) else clips.encode(content))
        return path

    return save


@pytest.fixture
def builtin(named_preset):
    return named_preset("builtin")
