"""Why a file gives no result."""

import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, Literal, Protocol

logger = logging.getLogger(__name__)

FORMAT_NAMES = (
    "JPEG, PNG, GIF, WebP, AVIF, HEIC, JPEG XL, BMP, PPM, JPEG 2000, TIFF, PDF, "
    "MP4, MOV, MKV, WebM, AVI, MPEG-PS, MPEG-TS, M2V, MXF, WMV, FLV, Ogg, RealMedia, WTV or DV"
)
_CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL)  # a process's own doing


class UnreadableFile(Exception):
    """The message gives the cause, in a sentence for the user."""


class UnknownKind(UnreadableFile):
    """The content is of no kind that can be read."""

    def __init__(self, cause: str = f"The file is not a {FORMAT_NAMES}, or its header is damaged.") -> None:
        super().__init__(cause)


class InternalError(Exception):
    """Textsift or its machine failed, which says nothing of the file. The cause is in the log."""


class Invalid(ValueError):
    """The message is a phrase that was written for the user. Any other ValueError's is Python's, and is not shown."""


@contextmanager
def blaming_no_file(*expected: type[Exception]) -> Iterator[None]:
    """Any exception but UnreadableFile and the `expected` ones is logged, and becomes an InternalError."""
    try:
        yield
    except Exception as error:
        if isinstance(error, (UnreadableFile, InternalError, *expected)):
            raise
        logger.exception("Textsift failed while it worked on a file")
        cause = "ran out of memory" if isinstance(error, MemoryError) else "failed, through a fault of its own"
        raise InternalError(f"Textsift {cause}. This says nothing of the file. The log has the details.") from error


def cause_of_death(exit_code: int | None) -> UnreadableFile | InternalError:
    """Why a process gave no answer about a file. Only a crash or its own time limit can be the file's doing."""
    logger.warning("A helper process ended with status %s while it worked on a file", exit_code)
    if exit_code and -exit_code in _CRASHES:
        return UnreadableFile("The decoder crashed on this file. It may be damaged.")
    if exit_code == -signal.SIGALRM:
        return UnreadableFile("Decoding this file took too long. It may be damaged, or the machine too busy.")
    return InternalError(
        "The process that was working on the file was stopped, perhaps for lack of memory. "
        "This says nothing of the file. Try again."
    )


class Readable(Protocol):
    """A path, or a file that lies elsewhere. It can be pickled, and what it opens can seek."""

    def open(self, mode: Literal["rb"]) -> BinaryIO: ...

    def read_bytes(self) -> bytes: ...

    def __hash__(self) -> int: ...


def open_file(path: Readable) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise UnreadableFile(f"The file cannot be opened: {error.strerror}.") from error
