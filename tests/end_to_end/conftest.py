import contextlib
import json
import os
import signal
import subprocess
import sys

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.support.installation import PATIENCE, Installation, Team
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
def installation(tmp_path, stack, migrated):
    with installed(tmp_path, stack) as site:
        site.migrated = migrated
        yield site


@pytest.fixture(scope="session")
def migrated(tmp_path_factory, stack):
    """An empty data folder. On the cluster the database is elsewhere, and there is nothing to copy."""
    if stack:
        return None
    site = Installation(tmp_path_factory.mktemp("migrated"))
    assert site.run("manage", "migrate").returncode == 0
    return site.data


@pytest.fixture(scope="session")
def shared_site(tmp_path_factory, stack, migrated):
    """For tests that neither stop the server nor change its settings."""
    with installed(tmp_path_factory.mktemp("shared"), stack) as site:
        site.migrated = migrated
        site.admin = site.start("--workers=1").first_user("archivist")
        yield site


@pytest.fixture
def team(request, page):
    """It is on the shared server, unless the test also asks for an `installation` of its own."""
    if "installation" in request.fixturenames:
        site = request.getfixturevalue("installation").start_with_one_reader()
        return Team(site, site.first_user("archivist"), page)
    site = request.getfixturevalue("shared_site")
    return Team(site, site.admin, page)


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


@pytest.fixture(scope="session")
def browser_address(program, tmp_path_factory):
    """One Chromium for all tests. Playwright is started for each, since Django uses no database while it runs."""
    chromium = program("chromium", "chromium-browser", "google-chrome", install="apt-get install chromium")
    folder = tmp_path_factory.mktemp("browser")
    options = {"executablePath": chromium, "args": ["--disable-quic"], "host": "127.0.0.1"}
    (folder / "options.json").write_text(json.dumps(options))
    command = [sys.executable, "-m", "playwright", "launch-server", "--browser=chromium", "--config=options.json"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True, start_new_session=True) as server:
        yield server.stdout.readline().strip()
        os.killpg(server.pid, signal.SIGTERM)


@pytest.fixture
def page(browser_address):
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.connect(browser_address)
        page = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
        page.set_default_timeout(PATIENCE * 1000)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        browser.close()
    assert errors == []
