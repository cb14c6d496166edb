"""The models that a new job gets: the pretrained ones if they can be had, and otherwise the builtin ones."""

import logging
import threading
import time
from contextlib import suppress

from webapp.engine.zoo import presets, pretrained

logger = logging.getLogger(__name__)

_PATIENCE_SECONDS = 60  # an upload waits this long for a download in progress
_CHECK_SECONDS = 5  # whether it is time for another try


class PresetUnavailable(Exception):
    def __init__(self) -> None:
        super().__init__("The pretrained models could not be fetched. The Jobs page offers another try.")


def preset(name: str = "auto") -> presets.Preset:
    """Call it outside any transaction: it may wait for the download. Raises ModelFileError or PresetUnavailable."""
    if name in presets.IN_THE_PACKAGE:
        return presets.IN_THE_PACKAGE[name]()
    attempt = pretrained.attempt()
    if not pretrained.folder() and not (attempt and attempt.failure):  # nothing waits for a retry
        fetch_in_background(insist=False).join(_PATIENCE_SECONDS)
    found = pretrained.folder()
    if name == "pretrained" and not found:
        raise PresetUnavailable
    return presets.pretrained(found) if found else presets.builtin()


def fetch_in_background(*, insist: bool) -> threading.Thread:
    thread = threading.Thread(target=_fetch, args=(insist,), daemon=True)
    thread.start()
    return thread


def fetch_until_done() -> None:
    """In the background, for as long as this process runs."""

    def keep_trying() -> None:
        _fetch(insist=False)
        while not pretrained.folder():
            time.sleep(_CHECK_SECONDS)
            with suppress(pretrained.Unavailable):
                pretrained.obtain(insist=False)

    threading.Thread(target=keep_trying, daemon=True).start()


def _fetch(insist: bool) -> None:
    try:
        pretrained.obtain(insist=insist)
    except pretrained.Unavailable as error:
        if error.is_news:
            logger.warning("%s The Jobs page offers another try.", presets.fallback_notice(error))
