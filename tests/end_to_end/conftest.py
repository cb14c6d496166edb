import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.installation import PATIENCE, Installation
from tests.pictures import encode, sign


@pytest.fixture
def installation(tmp_path):
    """Not yet started. Whatever it starts is ended after the test, and must have logged no traceback."""
    site = Installation(tmp_path)
    yield site
    site.kill_everything()
    assert not site.log.exists() or "Traceback" not in site.log.read_text() or site.expects_tracebacks


@pytest.fixture
def textsift(installation):
    def run(*arguments, typed="", command=None):
        options = {"cwd": installation.folder, "env": installation.env, "start_new_session": True}
        return subprocess.run(
            [*(command or installation.command), *arguments],
            input=typed,
            capture_output=True,
            encoding="utf-8",
            **options,
        )

    return run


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
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        browser.close()
    assert errors == []
