import contextlib

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.support.installation import PATIENCE, Installation
from tests.support.pictures import encode, sign
from tests.support.servers import Redis


@contextlib.contextmanager
def installed(folder, cluster):
    """Not yet started. Whatever it starts is ended after the block, and must have logged no traceback."""
    site = Installation(folder)
    with Redis() if cluster else contextlib.nullcontext() as site.broker:
        site.env |= cluster.new_settings(site.broker) if cluster else {}
        try:
            yield site
        finally:
            site.kill_everything()
    for log in (each.log.read_text() for each in (site, *site.others) if each.log.exists()):
        assert "Traceback" not in log or site.expects_tracebacks, log


@pytest.fixture(scope="session")
def stack(request):
    """The cluster, if the tests are run on it."""
    return request.getfixturevalue("cluster") if settings.ON_CLUSTER else None


@pytest.fixture
def installation(tmp_path, stack):
    with installed(tmp_path, stack) as site:
        yield site


@pytest.fixture
def on_cluster(tmp_path_factory, cluster):
    with installed(tmp_path_factory.mktemp("cluster"), cluster) as site:
        yield site


@pytest.fixture
def textsift(installation):
    return installation.run


@pytest.fixture
def write(tmp_path):
    def save(name, content=None):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(encode(sign()) if content is None else content)
        return name

    return save


@pytest.fixture
def page(program):
    chromium = program("chromium", "chromium-browser", "google-chrome", install="apt-get install chromium")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
        page.set_default_timeout(PATIENCE * 1000)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        browser.close()
    assert errors == []
