"""Open a file as what its content says it is: a picture, a PDF or a video."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from webapp.engine.errors import UnknownKind
from webapp.engine.media.decoder import Video, open_video
from webapp.engine.media.documents import Document, open_document


@contextmanager
def open_media(path: Path) -> Iterator[Document | Video]:
    """Raises UnreadableFile."""
    with ExitStack() as stack:
        media: Document | Video
        try:
            media = stack.enter_context(open_document(path))
        except UnknownKind:
            media = open_video(path)
        yield media
