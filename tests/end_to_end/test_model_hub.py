"""Fetching the pretrained models, from a stand-in for the hub on loopback."""

import hashlib
import json
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support.installation import ROOT, sign_up, wait_for
from tests.support.pictures import NOTICE, encode, sign
from webapp.engine.zoo.hub import PINS

FALLBACK = "Reading with the builtin models"


class Hub(BaseHTTPRequestHandler):
    """Serves only the pinned revisions. The server's `status` can refuse, and its two events can stall."""

    def do_HEAD(self):
        self.server.requests.append(self.path)
        self.server.answering.wait()
        pin, path = self.server.files.get(self.path, (None, None))
        content = path.read_bytes() if path and self.server.status == 200 else b""
        self.send_response(self.server.status if path else 404)
        self.send_header("Content-Length", str(len(content)))
        if content:
            self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
            self.send_header("X-Repo-Commit", pin.revision)
            self.send_header("X-Xet-Hash", "0" * 64)  # as the hub offers it; a client that takes it up asks for more
            self.send_header("X-Xet-Refresh-Route", f"http://127.0.0.1:{self.server.server_port}/xet-token")
        self.end_headers()
        return content

    def do_GET(self):
        content = self.do_HEAD()
        if "_rec_" in self.path:
            self.server.finishing.wait()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(installation, pp_ocr_folder, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.status, server.requests = 200, []
        server.answering, server.finishing = threading.Event(), threading.Event()
        server.answering.set()
        server.finishing.set()
        server.files = {
            f"/{pin.repository}/resolve/{pin.revision}/{path.name}": (pin, path)
            for stage, pin in PINS.items()
            for path in (pp_ocr_folder / stage).iterdir()
        }
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        installation.env = {name: value for name, value in installation.env.items() if not name.startswith("HF_")}
        installation.env |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path / "hf")}
        installation.env["no_proxy"] = "127.0.0.1"
        installation.command = (sys.executable, "-P", ROOT / "tests/support/with_test_pins.py", pp_ocr_folder)
        yield server
        server.answering.set()
        server.finishing.set()
        server.shutdown()


@pytest.fixture
def read(textsift, write):
    """The preset that read the notice, and what was said."""

    def run(*options, **more):
        result = textsift("read", write("a.png"), "--format=jsonl", *options, **more)
        if result.returncode:
            return None, result.stderr
        found = json.loads(result.stdout)
        assert [line["text"] for line in found["lines"]] == [NOTICE]
        return found["models"]["preset"], result.stderr

    return run


def test_the_first_use_fetches_the_models_and_no_later_one_asks(hub, read):
    preset, said = read()
    assert preset == "pretrained"
    assert said.splitlines() == ["Fetching the PP-OCRv6 models (31 MB) from the model hub. This happens once."]
    assert set(hub.requests) == set(hub.files)
    hub.requests.clear()
    assert (read(), hub.requests) == (("pretrained", ""), [])


def test_files_that_are_not_the_publishers_are_thrown_away(hub, read, installation):
    preset, said = read(command=(ROOT / "run",))
    assert preset == "builtin"
    assert "does not have the publisher's checksum" in said
    assert not list(installation.data.rglob("*.onnx"))


def test_changed_settings_are_thrown_away_too(hub, read, tmp_path):
    address, (pin, path) = next(each for each in hub.files.items() if each[0].endswith(".yml"))
    (changed := tmp_path / "changed.yml").write_bytes(path.read_bytes() + b"\n")
    hub.files[address] = pin, changed
    preset, said = read()
    assert (preset, f"inference.yml of {pin.repository} does not have the publisher" in said) == ("builtin", True)


@pytest.mark.parametrize(("status", "waits"), [(429, [10, 20]), (503, [10, 20]), (403, [86400, 86400])])
def test_a_failure_that_may_pass_is_tried_again_soon_and_then_less_often(hub, read, installation, status, waits):
    hub.status, record = status, installation.data / "pretrained/attempt.json"
    for wait in waits:
        assert read()[0] == "builtin"
        attempt = json.loads(record.read_text())
        assert attempt["retry_at"] - attempt["at"] == pytest.approx(wait)
        record.write_text(json.dumps(attempt | {"retry_at": 0}))  # the wait is over
    hub.status = 200
    assert read()[0] == "pretrained"


def test_a_server_tries_again_by_itself(hub, installation):
    hub.status = 503
    installation.start("--workers=0")
    wait_for(lambda: FALLBACK in installation.log.read_text(), "the first try")
    hub.status = 200
    assert wait_for(lambda: (installation.data / "pretrained/pp-ocrv6-small/rec/inference.onnx").exists(), "the models")


def test_a_silent_hub_is_given_up_and_not_asked_again_before_its_time(hub, read, installation):
    hub.answering.clear()
    preset, said = read()
    assert (preset, said.count(FALLBACK)) == ("builtin", 1)
    assert "did not answer" in said
    record = installation.data / "pretrained/attempt.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"retry_at": 2**40}))  # however slow this test is
    hub.answering.set()
    hub.requests.clear()
    assert (read(), hub.requests) == (("builtin", ""), [])
    assert read("--models=pretrained")[0] == read()[0] == "pretrained"


def test_offline_mode_asks_nothing_and_is_not_held_against_the_hub(hub, read, installation):
    installation.env["HF_HUB_OFFLINE"] = "1"
    assert read()[0] == "builtin"
    preset, said = read("--models=pretrained")
    assert (preset, hub.requests) == (None, [])
    assert "HF_HUB_OFFLINE is set" in said
    del installation.env["HF_HUB_OFFLINE"]
    assert read()[0] == "pretrained"


def test_a_named_folder_is_used_as_it_is_and_its_faults_are_named(hub, read, installation, pp_ocr_folder, tmp_path):
    folder = shutil.copytree(pp_ocr_folder, tmp_path / "models")
    installation.env["TEXTSIFT_PRETRAINED_DIR"] = str(folder)
    assert (read(command=(ROOT / "run",)), hub.requests) == (("pretrained", ""), [])
    (folder / "rec/inference.yml").write_text("{Global: {model_name: other}, PostProcess: {character_dict: [a, b]}}")
    assert "its alphabet does not fit its network" in read()[1]
    (folder / "rec/inference.onnx").write_text("version https://git-lfs.github.com/spec/v1")
    assert "rec/inference.onnx is not a model" in read()[1]
    shutil.rmtree(folder / "det")
    assert "det/inference.yml cannot be opened" in read()[1]


def test_the_page_says_what_reads_and_offers_another_try(hub, installation, page):
    def preset_of_an_upload(size):
        page.set_input_files("#pick-files", {"name": f"{size}.png", "mimeType": "", "buffer": encode(sign(size=size))})
        expect(page.locator(".card", has_text=f"{size}.png")).to_contain_text(NOTICE)
        return installation.rows("SELECT preset FROM detections_run ORDER BY created_at DESC")[0][0]

    hub.status = 403
    sign_up(page, installation.start("--workers=1"))
    expect(page.locator(".notice", has_text=FALLBACK)).to_contain_text("status 403")
    assert preset_of_an_upload(30) == "builtin"
    assert (len(hub.requests), installation.log.read_text().count(FALLBACK)) == (1, 1)

    page.get_by_role("button", name="Hide").click()
    expect(page.get_by_text(FALLBACK)).to_have_count(0)
    page.get_by_role("link", name="Jobs").click()
    hub.status = 200
    hub.finishing.clear()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_label("Download progress")).to_have_attribute("value", "0.33")
    hub.finishing.set()
    expect(page.get_by_label("Download progress")).to_have_count(0)
    page.get_by_role("link", name="Library").click()
    page.wait_for_load_state()
    assert preset_of_an_upload(32) == "pretrained"
