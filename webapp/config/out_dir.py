"""`textsift read --out-dir`: a file for each input, in the same tree of folders."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from webapp.engine.errors import UnreadableFile
from webapp.engine.export import zip_stream
from webapp.engine.export.formats import FORMATS
from webapp.engine.results import FileResult
from webapp.engine.runners.batch import Input


class OutDir:
    def __init__(self, folder: Path, inputs: Sequence[Input], format_name: str) -> None:
        self._folder, self._format_name = folder, format_name
        self._places = {each.name: each.place for each in inputs}
        self._inputs = {Path(each.name).resolve() for each in inputs}
        self._taken: set[str] = set()

    def save(self, result: FileResult, roles: Collection[str]) -> Path:
        """A file from an earlier run is replaced, whole or not at all. Raises UnreadableFile."""
        output = FORMATS.get(self._format_name)
        name = self._places[result.file].with_suffix(f".{output.suffix if output else 'pdf'}")
        target, original = self._folder / zip_stream.unused(str(name), self._taken), Path(result.file)
        is_beside = target.parent.resolve() == original.parent.resolve()
        if target.resolve() in self._inputs or (is_beside and target.exists()):
            raise UnreadableFile(f"It was not saved, since that would replace {target}. Give another --out-dir.")
        draft = target.with_name(f".textsift-{os.getpid()}")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                if output:
                    with draft.open("w", encoding=output.file_encoding, errors="backslashreplace", newline="") as file:
                        file.writelines([output.header, *output.render(result, roles)])
                else:
                    _write_pdf(original, result, draft)
                return draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
        except OSError as error:
            raise UnreadableFile(f"{target} cannot be written: {error.strerror}.") from error


def _write_pdf(original: Path, result: FileResult, out: Path) -> None:
    from webapp.engine.export.pdf import searchable, text_layer  # their libraries are slow to import

    searchable.write(original, [text_layer.of(page) for page in result.pages], out)
