"""The web process's peak memory while it takes a large video, and sends it back.

    python -m benchmarks.large_upload VIDEO [--gigabytes 2] [--cluster]

The video is played over and over until it has that size. It needs Linux's /proc.
"""

import math
import re
import time
from pathlib import Path

import click

from benchmarks.stacks import cluster_option, installation
from benchmarks.video import looped


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6


@click.command(help=__doc__)
@click.argument("video", type=click.Path(exists=True, path_type=Path))
@click.option("--gigabytes", default=2.0)
@cluster_option
def main(video: Path, gigabytes: float, cluster: bool) -> None:
    with installation(cluster) as site:
        path = looped(video, math.ceil(gigabytes * 1e9 / video.stat().st_size), site.folder / "large.mp4")
        api, started = site.start("--workers=0").api(), time.perf_counter()
        print(f"Before: {peak_megabytes(site.process.pid):.0f} MB")
        with path.open("rb") as file:
            asset = api.post("/assets", files={"file": file}, timeout=None).raise_for_status().json()
        seconds = time.perf_counter() - started
        print(
            f"After {asset['size'] / 1e9:.2f} GB came in, in {seconds:.0f} s: {peak_megabytes(site.process.pid):.0f} MB"
        )
        with api.stream("GET", f"{site.address}/downloads/v1/assets/{asset['id']}/original") as reply:
            size = sum(map(len, reply.iter_raw()))
        print(f"After {size / 1e9:.2f} GB went out: {peak_megabytes(site.process.pid):.0f} MB")
        print(f"Its largest helper: {max(peak_megabytes(each.pid) for each in site.processes()[1:]):.0f} MB")


if __name__ == "__main__":
    main()
