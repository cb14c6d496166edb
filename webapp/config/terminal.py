"""What the commands print: results on standard output, progress and notices on standard error."""

import io
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from webapp.engine import batch, presets, pretrained
from webapp.engine.exports import FORMATS
from webapp.engine.results import FileFailure, FileResult
from webapp.engine.training.monitor import Monitor
from webapp.engine.video.limits import Limits

_console = Console(stderr=True)
_REDRAW_SECONDS = 0.1


def choose_preset(name: str) -> presets.Preset:
    """Fetches the pretrained models if they are wanted. Raises ModelFileError, or Unavailable unless `auto`."""
    if name in ("classic", "builtin"):
        return presets.classic() if name == "classic" else presets.builtin()
    bar = Progress(
        BarColumn(), TaskProgressColumn(), console=_console, transient=True, disable=not _console.is_terminal
    )

    def report(share: float) -> None:
        if not bar.tasks:
            _console.out("Fetching the PP-OCRv6 models (31 MB) from the model hub. This happens once.", highlight=False)
            bar.add_task("", total=1)
            bar.start()
        bar.update(bar.task_ids[0], completed=share)

    try:
        return presets.pretrained(pretrained.obtain(insist=name == "pretrained", progress=report))
    except pretrained.Unavailable as error:
        if name == "pretrained":
            raise
        if error.is_news:
            _console.out(f"{presets.fallback_notice(error)} `--models pretrained` tries again.", highlight=False)
        return presets.builtin()
    finally:
        if bar.tasks:
            bar.stop()


@contextmanager
def monitor_with_a_bar() -> Iterator[Monitor]:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=_console, transient=True, disable=not _console.is_terminal) as bar:
        task = bar.add_task("", total=1)
        yield Monitor(lambda monitor: bar.update(task, description=monitor.stage.capitalize(), completed=monitor.share))


@contextmanager
def counter(doing: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """A bar, and what to call for each thing that is done."""
    columns = TextColumn(doing), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=_console, transient=True, disable=not _console.is_terminal) as bar:
        yield partial(bar.advance, bar.add_task("", total=total))


def say(message: str, *, err: bool = True) -> None:
    print(_printable(message), file=sys.stderr if err else sys.stdout)


def print_readings(
    paths: Iterable[str], preset: presets.Preset, format_name: str, roles: Collection[str], limits: Limits
) -> bool:
    """Read and print each file in turn. False if any could not be read. Raises ModelFileError."""
    output = FORMATS[format_name]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    inputs = list(batch.expand(paths))
    if not inputs:
        _console.out("There are no files in that folder.")
        return False
    if output.needs and len(inputs) > 1:
        _console.out(f"A file in the format {format_name} holds one {output.needs}. Give one at a time.")
        return False
    bar = Progress(
        *(TextColumn("Reading"), BarColumn(), MofNCompleteColumn(), TaskProgressColumn(), TimeRemainingColumn()),
        console=_console,
        auto_refresh=False,  # its thread could hold the terminal's lock when the readers are forked
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not _console.is_terminal,
    )
    task = bar.add_task("", total=len(inputs))
    drawn_at = 0.0

    def notice(file: str, message: str) -> None:
        _console.out(f"{_printable(file)}: {message}", highlight=False)

    def advance(done: float) -> None:
        nonlocal drawn_at
        bar.update(task, completed=done)
        if time.monotonic() - drawn_at > _REDRAW_SECONDS:
            drawn_at = time.monotonic()
            bar.refresh()

    all_read = True
    results = batch.read_files(inputs, preset, advance, limits)
    with bar, closing(results):
        sys.stdout.write(output.header)
        for result in results:
            if isinstance(result, FileResult) and not output.suits(result):
                result = FileFailure(
                    result.file, f"The file is not a {output.needs}, which the format {format_name} needs."
                )
            if isinstance(result, batch.Skipped):
                notice(result.file, "Skipped: not a picture, PDF or video.")
            elif isinstance(result, FileFailure):
                all_read = False
                notice(result.file, result.error)
                sys.stdout.write(output.render_failure(result))
            else:
                for warning in result.warnings:
                    notice(result.file, warning)
                if format_name == "text" and len(inputs) > 1:
                    sys.stdout.write(f"==> {_printable(result.file)} <==\n")
                sys.stdout.write(output.render(result, roles))
            sys.stdout.flush()
    return all_read


def _printable(name: str) -> str:
    """A file's name, with nothing in it that a terminal would obey."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in name)
