"""How long each large change holds SQLite's write lock: python -m benchmarks.write_lock [LINES]

The lines are made up, and take the place of what the models would read. All else is the product's own work.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import django

from tests.support import clips, pictures
from webapp.engine.results import Glyph, Line, PageResult, WordBox

LINES_ON_A_PAGE = 50  # of a book
LINES_ON_A_SHEET = 3000  # of a newspaper, which is saved as one page
SAMPLES = 100_000  # in the dataset that is sealed and exported


def line(number: int, version: int, left: float, top: float, **times: Any) -> Line:
    text = f"Line {number} of reading {version} from the harbour."

    def box(start: float, end: float) -> list[list[float]]:
        return [[left + start, top], [left + end, top], [left + end, top + 20], [left + start, top + 20]]

    words = tuple(WordBox(word, 0.9, box(40 * at, 40 * at + 36)) for at, word in enumerate(text.split()))
    return Line(box(0, 320), 0.9, text, 0.9, words, tuple(Glyph(each, 0.9) for each in text), **times)


@contextmanager
def measured(title: str) -> Iterator[None]:
    from django.db import connection

    began, longest, started = 0.0, 0.0, time.perf_counter()
    commit = connection.commit

    def note_the_start(execute: Any, statement: str, *rest: Any) -> Any:
        nonlocal began, longest
        if statement.startswith("BEGIN"):
            began = time.perf_counter()
        return execute(statement, *rest)

    def commit_and_note() -> None:
        nonlocal longest
        commit()
        longest = max(longest, time.perf_counter() - began)

    with connection.execute_wrapper(note_the_start), mock.patch.object(connection, "commit", commit_and_note):
        yield
    print(f"{title:52} {time.perf_counter() - started:6.1f} s in all, longest transaction {longest:.2f} s", flush=True)


def main(count: int) -> None:
    from django.core.management import call_command

    from webapp.accounts.enrolment import enrol
    from webapp.config import tasks as _  # noqa: F401
    from webapp.datasets import curating, filling
    from webapp.detections import library
    from webapp.engine.datasets.sample import Sample
    from webapp.engine.ocr.pipeline import Pipeline
    from webapp.engine.selection import Selection
    from webapp.engine.video import pipeline
    from webapp.jobs import tasks
    from webapp.jobs.models import Job, Queue
    from webapp.operations import cleaning
    from webapp.review.changes import Change, Seen
    from webapp.review.revising import Action

    call_command("migrate", verbosity=0)
    member, version = enrol("reviewer", "Archive", "admin", None), 0

    def work() -> None:
        nonlocal version
        while any(tasks.take_next(name, "benchmark") for name in Queue.values):
            pass
        version += 1
        assert not Job.objects.exclude(state="done").exists()

    def film(*arguments: object) -> PageResult:
        made = (line(at, version, 160, 300, start=2.0 * at, end=2.0 * at + 1.5, role="subtitle") for at in range(count))
        return PageResult(1, clips.SIZE[0], clips.SIZE[1], tuple(made))

    def page(pipeline: object, picture: Any, number: int, report: object) -> PageResult:
        rows = range(LINES_ON_A_PAGE if picture.size[0] == 520 else LINES_ON_A_SHEET)
        return PageResult(
            number, 4000, 9000, tuple(line(at, version, 400 * (at // 300), 30 * (at % 300)) for at in rows)
        )

    files = {
        f"a video of {count:,} lines": clips.encode(clips.subtitled([], 0.2)),
        f"a book of {count:,} lines": pictures.paged(["Page"] * (count // LINES_ON_A_PAGE)),
        f"a sheet of {LINES_ON_A_SHEET:,} lines": pictures.encode(pictures.sign()),
    }
    with mock.patch.object(pipeline, "conclude", film), mock.patch.object(Pipeline, "read", page):
        for title, content in files.items():
            asset, _new = library.upload([content], title, member)
            with measured(f"{title}: first reading"):
                work()
            with measured(f"{title}: 500 verdicts"):
                Action(member).revise([Change(id=each.id, verdict="reject") for each in asset.entries.all()[:500]])
            with measured(f"{title}: read again"):
                library.read_again(asset, member, "builtin", Selection())
                work()
            with measured(f"{title}: all checked, and undone"):
                (checking := Action(member)).check(
                    asset, 1, [Seen(id=each.id) for each in asset.entries.filter(page=1)]
                )
                Action(member).undo(checking.id)
            with measured(f"{title}: clean up, and delete"):
                cleaning.delete_old_runs(0)
                library.delete(asset, member)

    dataset, box = curating.create(member, "Samples", "lines"), [[0.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 9.0]]
    samples = (Sample(os.urandom(2000), box, "Harbour", str(at), "") for at in range(SAMPLES))
    with mock.patch.object(filling, "_made", return_value=samples), measured(f"adding {SAMPLES:,} samples"):
        filling.from_fonts(dataset, member, "a", [], None)
        work()
    with measured("deleting them"):
        curating.delete(dataset, member)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        settings = {"TEXTSIFT_DATA_DIR": folder, "TEXTSIFT_LOG_LEVEL": "warning", "HF_HUB_OFFLINE": "1"}
        os.environ |= {**settings, "DJANGO_SETTINGS_MODULE": "webapp.config.settings"}
        django.setup()
        main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
