"""A real Textsift, started by its launcher, and an HTTP client that acts as a person's browser would."""

import contextlib
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

ROOT = Path(__file__).parents[2]
COMMAND = str(Path(sys.executable).with_name("textsift"))
PASSWORD = "a long walk to the harbour"
PATIENCE = 90  # seconds; only a test that fails waits this long


def wait_for(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        if result := condition():
            return result
        time.sleep(0.05)
    raise AssertionError(f"Gave up waiting for {what}")


def stop_for_lack_of(what, install):
    """Skips the test or, under CI, fails it."""
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    stop(f"This test needs {what}. Install it with: {install}")


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def downloaded(download):
    """The bytes of a file that the browser saved."""
    with tempfile.TemporaryDirectory() as folder:
        download.value.save_as(path := Path(folder, "file"))
        return path.read_bytes()


def sign_up(page, site):
    page.goto(site.link)
    page.get_by_label("Username").fill("archivist")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    expect(page.get_by_text("Drop images or videos here")).to_be_visible()
    page.wait_for_load_state()


class Installation:
    def __init__(self, folder, command=(COMMAND,)):
        self.folder, self.command = folder, command
        self.data = folder / "data"
        self.log = folder / "server.log"
        self.env = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.env["TEXTSIFT_DATA_DIR"] = str(self.data)
        self.port = 0
        self.process, self.others, self.broker = None, [], None
        self.expects_tracebacks = False
        self.migrated = None  # a data folder to start from, which is quicker than migrating a new one

    def start(self, *options, subcommand=None):
        self._copy_the_migrated_folder()
        arguments = subcommand or ("serve", "--port", str(self.port))
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, *arguments, *options],
                cwd=self.folder,
                env=self.env,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as in a terminal
            )
        if arguments[0] == "worker":
            wait_for(lambda: "Waiting for jobs" in self._output(), "the worker")
            return self
        self.link, self.address, self.port = wait_for(self._printed_link, "the link").group(0, 1, 2)
        return self

    def _copy_the_migrated_folder(self):
        if self.migrated and not self.data.exists():
            shutil.copytree(self.migrated, self.data)

    def start_with_one_reader(self):
        return self.start("--workers=1", "--trainers=0")

    def shorten_the_lease(self):
        """So that a lost worker or message is noticed sooner."""
        self.env["TEXTSIFT_LEASE_SECONDS"] = "4"

    def close_the_gate(self):
        """In the processes that start from now on, `pictures.gated` waits at its second page until the gate opens."""
        self.env |= {"PYTHONPATH": str(ROOT / "tests/support/faulty_decoder"), "GATE": str(self.folder / "gate")}
        (self.folder / "gate").mkdir()

    def wait_at_the_gate(self, workers):
        wait_for(lambda: len(list((self.folder / "gate").iterdir())) >= workers, "the workers to reach the gate")

    def open_the_gate(self):
        shutil.rmtree(self.folder / "gate")

    def _output(self):
        assert self.process.poll() is None, self.log.read_text()
        return self.log.read_text()

    def _printed_link(self):
        return re.search(r"(https?://(?:127\.0\.0\.1|localhost):(\d+))/\S*(?=\n)", self._output())

    def wait_for_a_worker(self):
        wait_for(lambda: httpx.get(f"{self.address}/healthz", timeout=PATIENCE, trust_env=False).is_success, "a worker")

    def processes(self):
        launcher = psutil.Process(self.process.pid)
        return [launcher, *launcher.children(recursive=True)]

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(PATIENCE)

    def kill_everything(self):
        for other in self.others:
            other.kill_everything()
        if self.process and self.process.poll() is None:
            for process in self.processes():
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()

    def rows(self, statement):
        if url := self.env.get("TEXTSIFT_DATABASE_URL"):
            database = psycopg.connect(url)
        else:
            database = sqlite3.connect(self.data / "textsift.sqlite3", timeout=20)
        with contextlib.closing(database):
            return database.execute(statement).fetchall()

    def run(self, *arguments, typed="", command=None):
        if arguments[:1] in (("add-user",), ("restore",)):
            self._copy_the_migrated_folder()
        options = {"cwd": self.folder, "env": self.env, "start_new_session": True, "capture_output": True}
        return subprocess.run([*(command or self.command), *arguments], input=typed, encoding="utf-8", **options)

    def api(self, name="script", role="admin", team="Archive"):
        (token,) = self.run("add-user", name, "--team", team, "--role", role, "--token").stdout.split()
        return self.api_with(token)

    def api_with(self, token):
        headers = {"Authorization": f"Bearer {token}", "Connection": "close"}
        client = httpx.Client(base_url=f"{self.address}/api/v1", headers=headers, timeout=PATIENCE, trust_env=False)
        client.token = token
        return client

    def wait_until_idle(self):
        wait_for(
            lambda: not self.rows("SELECT 1 FROM jobs_job WHERE state IN ('queued', 'running')"), "all jobs to end"
        )

    def another_machine(self, name):
        """With the same settings. It shares the disk only if there is nothing else to share."""
        (self.folder / name).mkdir()
        other = Installation(self.folder / name, self.command)
        other.data = other.data if "TEXTSIFT_STORAGE_URL" in self.env else self.data
        other.env = self.env | {"TEXTSIFT_DATA_DIR": str(other.data)}
        self.others.append(other)
        return other

    def first_user(self, name="owner"):
        person = Person(self.address)
        person.sign_up(self.link, name, team="Archive")
        return person


class Team:
    """A new team on a server that others may use too. `page` shows its library, to its admin."""

    def __init__(self, site, admin, page):
        self.site, self.name = site, f"Team {uuid.uuid4().hex[:8]}"
        self.library = str(admin.post("/teams/new/", {"name": self.name}).url)
        self.id = uuid.UUID(self.library.split("/")[-2])
        page.context.add_cookies([{"name": k, "value": v, "url": site.address} for k, v in admin.http.cookies.items()])
        page.goto(self.library)
        expect(page.get_by_text("Drop images or videos here")).to_be_visible()

    def rows(self, statement):
        """TEAM in the statement stands for this team's id."""
        return self.site.rows(statement.replace("TEAM", f"'{self.id.hex}'"))

    def add_user(self, name, role):
        self.site.run("add-user", name, "--team", self.name, "--role", role, typed=f"{PASSWORD}\n" * 2)


class Person:
    def __init__(self, address, **options):
        self.http = httpx.Client(base_url=address, follow_redirects=True, timeout=PATIENCE, trust_env=False, **options)
        self.http.headers["Connection"] = "close"  # the server may be restarted between requests

    def post(self, url, data=None, **options):
        return self.http.post(
            url,
            data=data,
            headers={"X-CSRFToken": self.http.cookies["textsift_csrf"], "Origin": str(self.http.base_url)},
            **options,
        )

    def sign_up(self, link, name, **fields):
        self.http.get(link).raise_for_status()
        reply = self.post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD, **fields})
        self.library = reply.raise_for_status().url.path

    def log_in(self, name, password):
        self.http.get("/login/")
        self.library = self.post("/login/", {"username": name, "password": password}).url.path
        assert self.library.startswith("/teams/")
        return self

    def upload(self, content, name="picture.png"):
        return self.post(f"{self.library}upload/", files={"file": (name, content)})

    def socket(self, path, ssl=None, **headers):
        cookies = "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())
        address = str(self.http.base_url.join(path)).replace("http", "ws", 1)
        return connect(address, additional_headers={"Cookie": cookies, **headers}, ssl=ssl, proxy=None, max_size=None)
