import pytest

from tests import clips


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
