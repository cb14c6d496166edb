"""Real processes, really killed."""

import socket
import stat
import subprocess
import time

import psutil
import pytest

from tests.support import pictures
from tests.support.installation import is_alive, wait_for


def upload_a_pile(owner):
    """Two documents, so that each worker has one in hand, and short files behind them."""
    for name in ("Harbour", "Station"):
        assert owner.upload(pictures.gated(f"{name} page"), f"{name}.tif").status_code == 201
    for name in ("Bridge", "Market"):
        assert owner.upload(pictures.encode(pictures.sign(name)), f"{name}.png").status_code == 201


def assert_one_result_each(site):
    site.open_the_gate()
    wait_for(lambda: not site.rows("SELECT 1 FROM jobs_job WHERE state IN ('queued', 'running')"), "all jobs to end")
    assert site.rows("SELECT state, count(*) FROM jobs_job GROUP BY state") == [("done", 4)]
    assert site.rows("SELECT is_current, count(*) FROM detections_run") == [(1, 4)]
    assert site.rows("SELECT text, count(*) FROM detections_line WHERE NOT rejected GROUP BY text") == [
        ("Bridge", 1),
        ("Harbour page", 3),
        ("Market", 1),
        ("Station page", 3),
    ]


@pytest.fixture
def busy(installation):
    """An installation whose workers have each saved one page, and are held up at the next."""
    installation.shorten_the_lease()
    installation.close_the_gate()
    upload_a_pile(installation.start("--workers=2", "--trainers=0").first_user())
    installation.wait_at_the_gate(workers=2)
    assert installation.rows("SELECT count(*) FROM jobs_job WHERE state = 'running' AND progress > 0") == [(2,)]
    return installation


def test_the_defaults_are_safe(installation):
    installation.migrated = None
    site = installation.start()
    site.wait_for_a_worker()
    listening = [c.laddr.ip for p in site.processes() for c in p.net_connections() if c.status == psutil.CONN_LISTEN]
    assert listening == ["127.0.0.1"]
    assert site.rows("SELECT * FROM accounts_user") == []
    assert len((site.data / "secret-key").read_text()) > 50
    for path in (site.data, site.data / "secret-key", site.data / "textsift.sqlite3"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    owner = site.first_user()
    assert "URLconf" not in owner.http.get("/nowhere").text
    assert owner.http.get("/login/", headers={"Host": "elsewhere.invalid"}).status_code == 400
    site.expects_tracebacks = True  # Django logs one for the wrong host


def test_ctrl_c_ends_every_process_and_the_next_start_goes_on(busy):
    processes = busy.processes()
    assert busy.press_ctrl_c() == 0
    wait_for(lambda: not any(map(is_alive, processes)), "every process to end")
    assert "Traceback" not in busy.log.read_text()
    assert busy.rows("SELECT DISTINCT state FROM jobs_job WHERE state != 'done'") == [("queued",)]
    assert_one_result_each(busy.start_with_one_reader())


def test_workers_end_when_the_launcher_is_killed(installation):
    installation.start().wait_for_a_worker()
    processes = installation.processes()
    installation.process.kill()
    assert wait_for(lambda: not any(map(is_alive, processes)), "every process to end")


def pool_processes(site):
    below = (process for worker in site.processes()[0].children() for process in worker.children())
    return [process for process in below if "spawn_main" in " ".join(process.cmdline())]


@pytest.mark.parametrize("victims", [lambda site: site.processes()[0].children(), pool_processes], ids=["main", "pool"])
def test_after_the_workers_are_killed_each_job_ends_with_one_result(busy, victims):
    for process in victims(busy):
        process.kill()
    assert_one_result_each(busy)
    assert busy.rows("SELECT max(attempt) > 1 FROM jobs_job") == [(1,)]
    busy.expects_tracebacks = True  # Celery reports the loss


def test_work_goes_on_after_an_idle_pool_process_is_killed(installation):
    installation.shorten_the_lease()
    owner = installation.start_with_one_reader().first_user()
    for count, text in enumerate(("Before", "After"), 1):
        owner.upload(pictures.encode(pictures.sign(text)))
        wait_for(lambda n=count: len(installation.rows("SELECT 1 FROM jobs_job WHERE state = 'done'")) == n, text)
        (process,) = pool_processes(installation)
        time.sleep(1)  # until it waits for its next task, holding the queue's lock
        process.kill()


def test_after_everything_is_killed_and_the_broker_wiped_each_job_ends_with_one_result(busy):
    busy.kill_everything()
    assert busy.rows("SELECT 1 FROM jobs_job WHERE state = 'running'")
    (busy.data / "broker.sqlite3").unlink()
    assert_one_result_each(busy.start_with_one_reader())


def test_a_port_in_use_is_named(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = [*installation.command, "serve", f"--port={port}"]
        result = subprocess.run(command, env=installation.env, capture_output=True, text=True)
    assert result.returncode == 1
    assert f"Cannot listen on 127.0.0.1:{port}" in result.stderr
