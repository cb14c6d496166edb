"""Fifty people watch while a thousand pictures are read.

    python -m benchmarks.crowd FOLDER [--pictures 1000] [--people 50] [--cluster]

The folder's pictures are repeated, each copy with other bytes at its end. Each person has a session of their own, holds
a live page's socket, and loads some page every five seconds or so. They are not real browsers, which would need the
cores that the server is using; so no script, style or thumbnail is fetched. Progress is timed from a job's end, as its
row has it, to the arrival of the message that shows it.
"""

import asyncio
import json
import random
import re
import secrets
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import cycle
from pathlib import Path
from typing import Any

import click
import httpx
import numpy as np
from websockets.asyncio.client import connect

from benchmarks.stacks import cluster_option, installation

_PAUSE_SECONDS = 5  # the mean time between one person's page loads
_SESSIONS = """
from django.test import Client
from webapp.accounts.enrolment import enrol
for number in range({}):
    client = Client()
    member = enrol(f"person{{number}}", "Archive", ["viewer", "member", "reviewer", "admin"][number % 4], None)
    client.force_login(member.user, "django.contrib.auth.backends.ModelBackend")
    print(client.cookies["textsift_session"].value)
"""


@dataclass
class Crowd:
    address: str
    library: str
    assets: list[tuple[str, str]]  # each one's id and its job's, in the order of the queue
    loads: list[float] = field(default_factory=list)
    sightings: list[tuple[str, float]] = field(default_factory=list)  # a job, and when someone saw that it was done
    errors: list[str] = field(default_factory=list)

    async def watch(self, cookie: str, page: str, job: str = "") -> None:
        """A list names what it shows. An asset's page is of one `job`."""
        jobs, seen = dict(self.assets), set[str]()
        address = self.address.replace("http", "ws") + self.library + page
        try:
            async with connect(address, additional_headers={"Cookie": cookie}, proxy=None, max_size=None) as socket:
                async for message in socket:
                    for html in (part.get("html", "") for parts in json.loads(message).values() for part in parts):
                        if re.search(r'data-state="done"|badge done', html):
                            named = re.search(r"assets/([\da-f-]{36})", html)
                            if (done := job or (jobs[named[1]] if named else "")) and done not in seen:
                                seen.add(done)
                                self.sightings.append((done, time.time()))
            self.errors.append(f"The socket of {page} closed.")
        except Exception as error:
            self.errors.append(repr(error))

    async def browse(self, cookie: str) -> None:
        async with httpx.AsyncClient(
            headers={"Cookie": cookie, "Connection": "close"}, timeout=60, trust_env=False
        ) as client:
            while True:
                await asyncio.sleep(random.uniform(0, 2 * _PAUSE_SECONDS))
                asset = f"assets/{random.choice(self.assets)[0]}/"
                page = random.choice(["", "?page=9", asset, asset, "jobs/", "search/?q=the", "dashboard/"])
                started = time.perf_counter()
                try:
                    (await client.get(self.address + self.library + page)).raise_for_status()
                except httpx.HTTPError as error:
                    self.errors.append(repr(error))
                self.loads.append(time.perf_counter() - started)


async def gather(site: Any, crowd: Crowd, sessions: list[str]) -> None:
    """Of ten people, two watch the library, two the jobs, three another page of the library, and three an asset."""
    tasks, last_page = [], len(crowd.assets) // 36
    for number, session in enumerate(sessions):
        cookie, (asset, job) = f"textsift_session={session}", random.choice(crowd.assets)
        page = ["", "", "jobs/?state=done", "jobs/", *[f"?page={random.randint(1, last_page + 1)}"] * 3, *[""] * 3][
            number % 10
        ]
        watching = crowd.watch(cookie, f"assets/{asset}/", job) if number % 10 > 6 else crowd.watch(cookie, page)
        tasks += [asyncio.create_task(watching), asyncio.create_task(crowd.browse(cookie))]
    await asyncio.sleep(3)
    workers = site.another_machine("workers")
    await asyncio.to_thread(workers.start, "--workers=2", "--trainers=0", subcommand=["worker"])
    while await asyncio.to_thread(site.rows, "SELECT 1 FROM jobs_job WHERE state IN ('queued', 'running') LIMIT 1"):
        await asyncio.sleep(3)
    await asyncio.sleep(3)
    for task in tasks:
        task.cancel()


def _spread(seconds: list[float]) -> str:
    median, high, worst = 1000 * np.percentile(seconds, (50, 95, 100))
    return f"{len(seconds)}, median {median:.0f} ms, 95th percentile {high:.0f} ms, slowest {worst:.0f} ms"


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--pictures", default=1000)
@click.option("--people", default=50)
@cluster_option
def main(folder: Path, pictures: int, people: int, cluster: bool) -> None:
    random.seed(0)
    with installation(cluster) as site:
        site.env["TEXTSIFT_SECRET_KEY"] = secrets.token_hex()  # so that sessions made outside the server hold
        library, api = site.start("--workers=0").first_user().library, site.api()
        started, assets = time.perf_counter(), []
        for number, path in zip(range(pictures), cycle(sorted(folder.iterdir()))):
            asset = api.post("/assets", files={"file": (path.name, path.read_bytes() + b"%d" % number)}).json()
            assets.append((asset["id"], asset["job"]))
        print(f"Uploads: {pictures} in {time.perf_counter() - started:.0f} s", flush=True)
        sessions = site.run("manage", "shell", "--no-imports", "-c", _SESSIONS.format(people)).stdout.split()
        crowd, started = Crowd(site.address, library, assets), time.perf_counter()
        asyncio.run(gather(site, crowd, sessions))
        states = site.rows("SELECT state, count(*) FROM jobs_job GROUP BY state")
        print(f"Reading: {time.perf_counter() - started:.0f} s, {states}")
        ended = {
            str(job).replace("-", ""): datetime.fromisoformat(str(at)).replace(tzinfo=UTC).timestamp()
            for job, at in site.rows("SELECT id, finished_at FROM jobs_job")
        }
        logs = "".join(each.log.read_text() for each in (site, *site.others))
    print(f"Pages: {_spread(crowd.loads)}")
    print(f"Progress: {_spread([at - ended[job.replace('-', '')] for job, at in crowd.sightings])}")
    print(
        f"Errors: {len(crowd.errors)} seen by people, {logs.count(' ERROR ')} in the logs", *crowd.errors[:5], sep="\n"
    )


if __name__ == "__main__":
    main()
