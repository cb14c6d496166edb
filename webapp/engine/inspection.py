"""Decide at once whether a file can be read, in a process of its own.

A decoder that hangs or crashes on a stranger's file must not take the web server with it.
"""

import base64
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from webapp.engine.documents import UnreadableFile, open_document
from webapp.engine.previews import THUMBNAIL_PIXELS, to_jpeg

_TIME_LIMIT = 120  # seconds


@dataclass(frozen=True)
class Inspection:
    page_count: int
    paged: bool
    thumbnail: bytes


def inspect(path: Path) -> Inspection:
    """Raises UnreadableFile unless the file is within the limits and one of its pages decodes."""
    command = [sys.executable, "-P", "-m", __name__, str(path)]
    try:
        reply = json.loads(subprocess.run(command, capture_output=True, check=True, timeout=_TIME_LIMIT).stdout)
    except subprocess.TimeoutExpired as error:
        raise UnreadableFile(f"The file took more than {_TIME_LIMIT} seconds to open.") from error
    except subprocess.CalledProcessError as error:
        raise UnreadableFile("The decoder crashed on this file, which is probably damaged.") from error
    if "error" in reply:
        raise UnreadableFile(reply["error"])
    return Inspection(reply["page_count"], reply["paged"], base64.b64decode(reply["thumbnail"]))


def _examine(path: Path) -> dict[str, object]:
    with open_document(path) as document:
        errors = []
        for number in range(1, document.page_count + 1):
            try:
                thumbnail = base64.b64encode(to_jpeg(document.page(number), THUMBNAIL_PIXELS)).decode()
            except UnreadableFile as error:
                errors.append(error)
            else:
                return {"page_count": document.page_count, "paged": document.paged, "thumbnail": thumbnail}
        raise errors[0]


if __name__ == "__main__":
    try:
        print(json.dumps(_examine(Path(sys.argv[1]))))
    except UnreadableFile as refusal:
        print(json.dumps({"error": str(refusal)}))
