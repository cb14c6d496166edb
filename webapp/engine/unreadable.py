"""Why a file gives no result."""

from typing import BinaryIO, Literal, Protocol

FORMAT_NAMES = (
    "JPEG, PNG, GIF, WebP, AVIF, HEIC, BMP, PPM, JPEG 2000, TIFF, PDF, "
    "MP4, MOV, MKV, WebM, AVI, MPEG-PS, MPEG-TS or MXF"
)


class UnreadableFile(Exception):
    """The message gives the cause, in a sentence for the user."""


class UnknownKind(UnreadableFile):
    """The content is of no kind that can be read."""

    def __init__(self, cause: str = f"The file is not a {FORMAT_NAMES}, or its header is damaged.") -> None:
        super().__init__(cause)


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
