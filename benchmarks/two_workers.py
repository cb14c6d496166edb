"""Time a long video from its upload to its last line, with one worker and with two, each held to a core of its own.

    python -m benchmarks.two_workers VIDEO [--loop N] [--cluster]

It needs Linux's `taskset`. Both results are compared with that of `textsift read`.
"""

import json
import time
from pathlib import Path
from typing import Any

import click

from benchmarks.stacks import cluster_option, installation
from benchmarks.video import looped
from tests.support.installation import wait_for


def add_worker(site: Any, core: int) -> None:
    machine = site.another_machine(f"worker-{core}")
    machine.command = ("taskset", "-c", str(core), *machine.command)
    machine.start("--workers=1", "--trainers=0", subcommand=["worker"])
    wait_for(lambda: len(site.rows("SELECT 1 FROM jobs_worker")) > core)


def read(api: Any, video: Path) -> tuple[float, list[Any]]:
    with video.open("rb") as file:
        asset = api.post("/assets", files={"file": file}).json()
    started = time.perf_counter()
    while api.get(f"/jobs/{asset['job']}").json()["state"] in ("queued", "running"):
        time.sleep(0.5)
    seconds, text = time.perf_counter() - started, api.get(f"/assets/{asset['id']}/exports/jsonl").json()["text"]
    api.delete(f"/assets/{asset['id']}")
    return seconds, [
        {name: value for name, value in line.items() if name != "review"} for line in json.loads(text)["lines"]
    ]


@click.command(help=__doc__)
@click.argument("video", type=click.Path(exists=True, path_type=Path))
@click.option("--loop", default=1)
@cluster_option
def main(video: Path, loop: int, cluster: bool) -> None:
    with installation(cluster) as site:
        path, api = looped(video, loop, site.folder / "looped.mp4"), site.start("--workers=0").api()
        started = time.perf_counter()
        expected = json.loads(site.run("read", path, "--format=jsonl").stdout)["lines"]
        print(f"textsift read: {time.perf_counter() - started:.1f} s, {len(expected)} lines", flush=True)
        times = []
        for core in range(2):
            add_worker(site, core)
            seconds, lines = read(api, path)
            times.append(seconds)
            print(
                f"{core + 1} worker(s): {seconds:.1f} s, {'the same' if lines == expected else 'OTHER'} lines",
                flush=True,
            )
    print(f"Two are {times[0] / times[1]:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
