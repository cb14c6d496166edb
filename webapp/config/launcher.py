"""`textsift serve`: the web server in this process, and a worker that it keeps alive."""

import contextlib
import logging
import os
import shutil
import signal
import socket
import subprocess
import sys
import time

import uvicorn
from django.conf import settings

from webapp.accounts import links
from webapp.config.asgi import application
from webapp.jobs import recovery
from webapp.jobs.ticker import Ticker

logger = logging.getLogger(__name__)

_WATCH_SECONDS = 1
_STOP_SECONDS = 3
_ABANDONED_SECONDS = 24 * 3600


class Supervisor:
    """Runs a worker in a process group of its own, and starts another when it dies."""

    def __init__(self, slots: int) -> None:
        self._command = [sys.executable, "-P", "-m", "webapp.config", "worker", f"--workers={slots}", "--supervised"]
        self._start()

    def watch(self) -> None:
        if self._process.poll() is not None:
            logger.warning("The worker ended with status %s. Starting another.", self._process.returncode)
            dead = self._end_group()
            self._start()
            recovery.retire(dead, crashed=True)

    def stop(self) -> None:
        """Jobs in hand go back to the queue, and go on from their last page at the next start."""
        recovery.retire(recovery.worker_name(self._process.pid), crashed=False)
        self._process.send_signal(signal.SIGQUIT)  # Celery's cold shutdown
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_STOP_SECONDS)
        recovery.retire(self._end_group(), crashed=False)

    def _start(self) -> None:
        self._process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
        )

    def _end_group(self) -> str:
        with self._process, contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        return recovery.worker_name(self._process.pid)


def listen(host: str, port: int) -> socket.socket:
    """Raises OSError."""
    return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)


def web_server() -> uvicorn.Server:
    # No access log: the addresses of one-time links are secrets.
    config = uvicorn.Config(application, lifespan="off", log_config=None, access_log=False, timeout_graceful_shutdown=3)
    return uvicorn.Server(config)


def serve(listener: socket.socket, host: str, slots: int) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    name = f"[{host}]" if ":" in host else host
    if host in ("0.0.0.0", "::"):
        name = "localhost"
        settings.ALLOWED_HOSTS.append(socket.gethostname())
    settings.ALLOWED_HOSTS.append(name)
    address = f"http://{name}:{listener.getsockname()[1]}"
    _drop_abandoned_uploads()

    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        if slots:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            supervisor = Supervisor(slots)
            stack.callback(supervisor.stop)
            stack.enter_context(Ticker(supervisor.watch, _WATCH_SECONDS))
        print(f"Textsift keeps its data in {settings.DATA_DIR}. Ctrl-C stops it.")
        if token := links.issue_setup_token():
            print(
                f"Create the first account with this link, which works once:\n\n    {address}/setup/{token}/\n",
                flush=True,
            )
        else:
            print(f"Open {address}/", flush=True)
        web_server().run([listener])


def _drop_abandoned_uploads() -> None:
    """A server that was killed during an upload leaves the part that had arrived."""
    for path in settings.INCOMING_DIR.iterdir():
        if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
