"""`textsift serve`: the web server in this process, with its workers beside it."""

import socket
import sys
import tempfile

import uvicorn
from django.conf import settings
from django.db import connection

from webapp.accounts import links
from webapp.config import forwarding, supervisor
from webapp.config.asgi import application
from webapp.engine.zoo import presets, pretrained
from webapp.operations import upgrading
from webapp.registry import defaults

_SWITCH_SECONDS = 0.001  # after each query a thread waits this long for one that is rendering; Python's own is 5 ms
_POOL = {"min_size": 2, "max_size": 20, "timeout": 10}


def listen(host: str, port: int) -> socket.socket:
    """Raises OSError."""
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply's body waits 40 ms behind its head
    return listener


def serve(listener: socket.socket, host: str, readers: int, trainers: int) -> None:
    """Raises ModelFileError."""
    name, port = f"[{host}]" if ":" in host else host, listener.getsockname()[1]
    if host in ("0.0.0.0", "::"):
        name = "localhost"
        settings.ALLOWED_HOSTS.append(socket.gethostname())
    settings.ALLOWED_HOSTS.append(name)
    address = settings.PUBLIC_URL or f"http://{name}:{port}"
    settings.SECRET_KEY = upgrading.shared_secret_key()
    _pool_connections()
    sys.setswitchinterval(_SWITCH_SECONDS)
    tempfile.tempdir = str(settings.INCOMING_DIR)  # Django spools requests there, and /tmp may be small or in memory
    if folder := pretrained.folder():
        presets.pretrained(folder)  # a wrong folder is refused now, and not at the first upload

    # Not uvicorn's access log: the addresses of one-time links are secrets.
    config = uvicorn.Config(
        forwarding.behind(settings.TRUSTED_PROXIES, application),
        interface="asgi3",
        lifespan="off",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=3,
        proxy_headers=False,
    )
    with supervisor.workers(readers, trainers):
        print(f"Textsift listens on port {port}. Its data folder is {settings.DATA_DIR}. Ctrl-C stops it.")
        if token := links.issue_setup_token():
            print("Create the first account with this link, which works once:")
            print(f"\n    {address}/setup/{token}/\n", flush=True)
        else:
            print(f"Open {address}/", flush=True)
        defaults.fetch_until_done()
        uvicorn.Server(config).run([listener])


def _pool_connections() -> None:
    """Each request has a thread of its own, which would otherwise connect to PostgreSQL afresh."""
    if connection.vendor == "postgresql":
        connection.close()
        connection.settings_dict["CONN_MAX_AGE"], connection.settings_dict["OPTIONS"]["pool"] = 0, _POOL
