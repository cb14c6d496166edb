"""An installation to measure: on SQLite, or on PostgreSQL, Redis and S3, all on this machine."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from tests.support.installation import Installation
from tests.support.servers import Cluster, PostgreSQL

cluster_option = click.option("--cluster", is_flag=True, help="Use PostgreSQL, Redis and S3.")


@contextmanager
def installation(on_cluster: bool) -> Iterator[Any]:
    """Not yet started."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        site = Installation(Path(folder))
        if on_cluster:
            PostgreSQL.arguments = ("postgres",)  # with the flushes that the tests do without
            cluster = stack.enter_context(Cluster())
            site.env |= cluster.new_settings(cluster.redis)
        stack.callback(site.kill_everything)
        yield site
