"""Files that a form sends through `static/js/sending.js`, and the replies that it expects."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.http import HttpRequest, JsonResponse
from django.urls import reverse

from webapp.assets import incoming, intake
from webapp.engine.datasets.bundles import LARGEST_FILE, MOST_ENTRIES
from webapp.engine.datasets.sample import DatasetError

_LONGEST_LISTING = 300 * MOST_ENTRIES  # bytes; room for a long name for each file that a folder may hold


def go_to(name: str, *arguments: object) -> JsonResponse:
    return JsonResponse({"url": reverse(name, args=arguments)})


def refusal(cause: object) -> JsonResponse:
    return JsonResponse({"error": str(cause)}, status=422)


@contextmanager
def received(request: HttpRequest) -> Iterator[tuple[Path | None, str]]:
    """The field `file` on disk, if there is one, and its name. Raises DatasetError.

    With a `listing` of names and sizes it holds many files end to end, and is made into a ZIP archive.
    """
    file, listing = request.FILES.get("file"), request.FILES.get("listing")
    if file is None:
        yield None, ""
        return
    with incoming.scratch() as path:
        if listing is None:
            intake.receive(intake.content_of(file), path)
        else:
            with zipfile.ZipFile(path, "w") as archive:
                for name, size in _entries(listing.read(_LONGEST_LISTING), file.size or 0):
                    archive.writestr(name, file.read(size))
        yield path, file.name or "a file"


def _entries(listing: bytes, total: int) -> list[tuple[str, int]]:
    try:
        entries = [(name.encode().decode(), int(size)) for name, size in json.loads(listing)]
    except (AttributeError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise DatasetError("The list of files did not arrive whole.") from error
    if len(entries) > MOST_ENTRIES:
        raise DatasetError(f"There are more than {MOST_ENTRIES:,} files.")
    for name, size in entries:
        if not 0 <= size <= LARGEST_FILE or not 0 < len(name) < 4096:
            raise DatasetError(f"{name[:200]}: a file needs a name, and may not pass {LARGEST_FILE // 10**6} MB.")
    if sum(size for _, size in entries) != total:
        raise DatasetError("The files did not arrive whole. Send them again.")
    return entries
