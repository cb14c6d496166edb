"""Time `textsift read` on a video beside decoding it alone, each as a whole process on every core.

    python -m benchmarks.video VIDEO [PRESET...] [--repeat N] [--loop N]

`--loop` plays the video that many times in a row, to show how time and memory grow. Subtitles go to VIDEO's name and
the preset's, in the current folder.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import click

_DECODE = """
import av, sys
with av.open(sys.argv[1]) as source:
    source.streams.video[0].thread_type = "AUTO"
    for frame in source.decode(video=0): pass
"""
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes; the two systems count peak memory differently


def measure(command: list[str], out: Path) -> tuple[float, float]:
    """Seconds, and the peak of memory in megabytes."""
    started = time.perf_counter()
    with out.open("wb") as file:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=file).pid, 0)
    if status:
        raise click.ClickException(f"{command[0]} failed.")
    return time.perf_counter() - started, usage.ru_maxrss * _RSS_UNIT / 1e6


def looped(video: Path, count: int, path: Path) -> Path:
    with av.open(video) as model, av.open(path, "w") as out:
        stream = out.add_stream_from_template(model.streams.video[0])
        for turn in range(count):
            with av.open(video) as source:
                delay = turn * (source.streams.video[0].duration or 0)
                for packet in source.demux(video=0):
                    if packet.pts is not None and packet.dts is not None:
                        packet.pts, packet.dts, packet.stream = packet.pts + delay, packet.dts + delay, stream
                        out.mux(packet)
    return path


@click.command(help=__doc__)
@click.argument("video", type=click.Path(exists=True, path_type=Path))
@click.argument("presets", nargs=-1)
@click.option("--repeat", default=3)
@click.option("--loop", default=1)
def main(video: Path, presets: tuple[str, ...], repeat: int, loop: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = str(looped(video, loop, Path(scratch, "looped.mp4")) if loop > 1 else video)
        read = [str(Path(sys.executable).with_name("textsift")), "read", path, "--format=srt", "--models"]
        tasks = {"decoding": ([sys.executable, "-c", _DECODE, path], Path(os.devnull))}
        tasks |= {name: ([*read, name], Path(f"{video.stem}-{name}.srt")) for name in presets or ["auto"]}
        rounds = [{name: measure(*task) for name, task in tasks.items()} for _ in range(repeat)]
    medians = {name: [statistics.median(each[name][at] for each in rounds) for at in (0, 1)] for name in tasks}
    for name, (seconds, megabytes) in medians.items():
        print(f"{name:10} {seconds:7.1f} s  {seconds / medians['decoding'][0]:4.1f} × decoding  {megabytes:5.0f} MB")


if __name__ == "__main__":
    main()
