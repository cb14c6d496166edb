"""The files of a folder or of a ZIP archive. An archive is never unpacked, so it can write nowhere."""

import posixpath
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

from webapp.engine.datasets.sample import DatasetError
from webapp.engine.errors import Invalid

MOST_ENTRIES = 1_000_000  # their names are held in memory
MOST_BYTES = 20 * 10**9  # when unpacked; this stops a ZIP bomb
LARGEST_FILE = 500 * 10**6  # bytes; each file is read whole
_PICTURES = ".jpg .jpeg .png .gif .webp .avif .heic .heif .bmp .ppm .pgm .pbm .jp2 .jxl .tif .tiff"
PICTURE_SUFFIXES = tuple(_PICTURES.split())
_DROPPINGS = ("__MACOSX", "Thumbs.db", "desktop.ini")

Files = Mapping[str, tuple[int, Callable[[], bytes]]]  # each file's size, and what reads it


class Bundle:
    """Names are relative, with forward slashes, and spell accents in one way. `spelt` gives each as it came."""

    def __init__(self, files: Files) -> None:
        if len(files) > MOST_ENTRIES:
            raise DatasetError(f"There are more than {MOST_ENTRIES:,} files.")
        if sum(size for size, _ in files.values()) > MOST_BYTES:
            raise DatasetError(f"The files unpack to more than {MOST_BYTES // 10**9} GB.")
        self._files, self.spelt = {}, {}
        self._by_base = defaultdict[str, list[str]](list)
        for given, file in files.items():
            name = _normal(given)
            if name.startswith(("/", "../")):
                raise DatasetError(f"{given}: the name leads out of the archive.")
            if not any(part.startswith(".") or part in _DROPPINGS for part in name.split("/")):
                self._files[name], self.spelt[name] = file, given
                self._by_base[posixpath.basename(name).casefold()].append(name)
        self.names = sorted(self._files)
        self.pictures = [name for name in self.names if is_picture(name)]

    def read(self, name: str) -> bytes:
        size, read = self._files[name]
        if size > LARGEST_FILE:
            raise DatasetError(f"{name}: the file is larger than {LARGEST_FILE // 10**6} MB.")
        try:
            return read()
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise DatasetError(f"{name}: the file is damaged, encrypted or cannot be opened.") from error

    def text(self, name: str) -> str:
        try:
            return self.read(name).decode("utf-8-sig")
        except UnicodeDecodeError as error:
            row = error.object.count(b"\n", 0, error.start) + 1
            raise DatasetError(f"{name}, row {row}: the text is not UTF-8. Save the file as UTF-8.") from error

    def rows(self, name: str) -> list[tuple[str, str]]:
        """Each row that is not blank: what a message calls it, and its text."""
        rows = enumerate(self.text(name).replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1)
        return [(f"{name}, row {number}", row) for number, row in rows if row.strip()]

    def find(self, given: str, listed_in: str) -> str:
        """The file that a list means. Lists often hold another machine's paths, or no folder. Raises ValueError."""
        name = _normal(given.strip())
        if (beside := posixpath.normpath(posixpath.join(posixpath.dirname(listed_in), name))) in self._files:
            return beside
        base = posixpath.basename(name).casefold()
        found = self._by_base.get(base) or [n for end in PICTURE_SUFFIXES for n in self._by_base.get(base + end, ())]
        if not found:
            raise Invalid(f"{name} is missing")

        def nearness(other: str) -> tuple[int, int]:
            parts = other.split("/")
            same_end = posixpath.commonprefix([parts[-2::-1], name.split("/")[-2::-1]])
            return len(same_end), len(posixpath.commonprefix([parts, listed_in.split("/")]))

        best, *others = sorted(found, key=nearness, reverse=True)
        if others and nearness(others[0]) == nearness(best):
            raise Invalid(f"{name} could be {best} or {others[0]}")
        return best


@contextmanager
def opened(path: Path) -> Iterator[Bundle]:
    """Raises DatasetError."""
    if path.is_dir():
        found = islice(filter(Path.is_file, path.rglob("*")), MOST_ENTRIES + 1)
        yield Bundle({file.relative_to(path).as_posix(): (file.stat().st_size, file.read_bytes) for file in found})
        return
    try:
        archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError as error:
        raise DatasetError("A name in the archive is not UTF-8. Give the folder instead of a ZIP of it.") from error
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile) as error:
        raise DatasetError("The file is not a ZIP archive, or it is cut short.") from error
    with archive:
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
        yield Bundle({entry.filename: (entry.file_size, partial(_unpack, archive, entry)) for entry in entries})


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """No more than the entry claims to hold. Only deflate can be stopped there."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DatasetError(f"{entry.filename}: it is packed by an unusual method. Make the ZIP with deflate.")
    with archive.open(entry) as file:
        return file.read(entry.file_size)


def is_picture(name: str) -> bool:
    return name.lower().endswith(PICTURE_SUFFIXES)


def _normal(name: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))
