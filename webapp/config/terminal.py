"""What the commands print: results on standard output, progress and notices on standard error."""

import io
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from webapp.config.out_dir import OutDir
from webapp.engine.errors import InternalError, UnreadableFile, blaming_no_file
from webapp.engine.export.formats import FORMATS
from webapp.engine.results import FileFailure, FileResult
from webapp.engine.runners import batch
from webapp.engine.selection import Selection
from webapp.engine.training.progress import Monitor
from webapp.engine.zoo import presets, pretrained

_console = Console(stderr=True)
_REDRAW_SECONDS = 0.1  # between updates of the progress bar, so that drawing it costs little


def choose_preset(name: str) -> presets.Preset:
    """Fetches the pretrained models if they are wanted. Raises ModelFileError, or Unavailable unless `auto`."""
    if name in presets.IN_THE_PACKAGE:
        return presets.IN_THE_PACKAGE[name]()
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
    paths: Iterable[str],
    preset: presets.Preset,
    format_name: str,
    roles: Collection[str],
    selection: Selection,
    folder: Path | None = None,
) -> bool:
    """Read each file in turn, and print it or save it in `folder`. False if any failed. Raises ModelFileError."""
    output = FORMATS["hocr" if format_name == "pdf" else format_name]  # those two suit the same files
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    inputs = [each for each in batch.expand(paths) if not (folder and _is_an_earlier_output(each, folder))]
    if not inputs:
        _console.out("There are no files in that folder.")
        return False
    if output.needs and len(inputs) > 1 and not folder:
        _console.out(f"A file in the format {format_name} holds one {output.needs}. Give one at a time, or --out-dir.")
        return False
    out_dir = OutDir(folder, inputs, format_name) if folder else None
    found_in_folders = {each.name for each in inputs if not each.named}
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

    def put_out(result: FileResult) -> None:
        if out_dir:
            with blaming_no_file():
                saved = out_dir.save(result, roles)
            say(str(saved), err=False)
            return
        if format_name == "text" and len(inputs) > 1:
            sys.stdout.write(f"==> {_printable(result.file)} <==\n")
        sys.stdout.writelines(output.render(result, roles))

    all_read = True
    results = batch.read_files(inputs, preset, advance, selection)
    with bar, closing(results):
        sys.stdout.write("" if out_dir else output.header)
        for result in results:
            if isinstance(result, FileResult) and not output.suits(result):
                cause = f"not a {output.needs}, which the format {format_name} needs."
                if out_dir and result.file in found_in_folders:
                    notice(result.file, f"Skipped: {cause}")
                    continue
                result = FileFailure(result.file, f"The file is {cause}")
            if isinstance(result, FileResult):
                for warning in result.warnings:
                    notice(result.file, warning)
                try:
                    put_out(result)
                except (UnreadableFile, InternalError) as error:
                    result = FileFailure(result.file, str(error))
            if isinstance(result, batch.Skipped):
                notice(result.file, "Skipped: not a picture, PDF or video.")
            elif isinstance(result, FileFailure):
                all_read = False
                notice(result.file, result.error)
                sys.stdout.write("" if out_dir else output.render_failure(result))
            sys.stdout.flush()
    return all_read


def _is_an_earlier_output(found: batch.Input, folder: Path) -> bool:
    """The folder for the results may lie within one that is read."""
    out = folder.resolve()
    is_within = not found.named and Path(found.folder).resolve() in out.parents
    return is_within and Path(found.name).resolve().is_relative_to(out)


def _printable(name: str) -> str:
    """A file's name, with nothing in it that a terminal would obey."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in name)
