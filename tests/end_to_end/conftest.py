import pytest

from tests.installation import Installation


@pytest.fixture
def installation(tmp_path):
    """Not yet started. Whatever it starts is ended after the test, and must have logged no traceback."""
    site = Installation(tmp_path)
    yield site
    site.kill_everything()
    assert not site.log.exists() or "Traceback" not in site.log.read_text() or site.expects_tracebacks
