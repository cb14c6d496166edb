"""`textsift serve`: the web server in this process, with its workers beside it."""

import shutil
import socket
import tempfile
import time

import uvicorn
from django.conf import settings

from webapp.accounts import links
from webapp.config import supervisor
from webapp.config.asgi import application
from webapp.engine import presets, pretrained
from webapp.registry import defaults

_ABANDONED_SECONDS = 24 * 3600


def listen(host: str, port: int) -> socket.socket:
    """Raises OSError."""
    return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)


def serve(listener: socket.socket, host: str, readers: int, trainers: int) -> None:
    """Raises ModelFileError."""
    name = f"[{host}]" if ":" in host else host
    if host in ("0.0.0.0", "::"):
        name = "localhost"
        settings.ALLOWED_HOSTS.append(socket.gethostname())
    settings.ALLOWED_HOSTS.append(name)
    address = f"http://{name}:{listener.getsockname()[1]}"
    _drop_abandoned_uploads()
    tempfile.tempdir = str(settings.INCOMING_DIR)  # Django spools requests there, and /tmp may be small or in memory
    if folder := pretrained.folder():
        presets.pretrained(folder)  # a wrong folder is refused now, and not at the first upload

    # No access log: the addresses of one-time links are secrets.
    config = uvicorn.Config(application, lifespan="off", log_config=None, access_log=False, timeout_graceful_shutdown=3)
    with supervisor.workers(readers, trainers):
        print(f"Textsift keeps its data in {settings.DATA_DIR}. Ctrl-C stops it.")
        if token := links.issue_setup_token():
            print("Create the first account with this link, which works once:")
            print(f"\n    {address}/setup/{token}/\n", flush=True)
        else:
            print(f"Open {address}/", flush=True)
        defaults.fetch_in_background(insist=False)
        uvicorn.Server(config).run([listener])


def _drop_abandoned_uploads() -> None:
    """A server that was killed during an upload leaves the part that had arrived."""
    for path in settings.INCOMING_DIR.iterdir():
        if time.time() - path.stat().st_mtime < _ABANDONED_SECONDS:
            continue
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
