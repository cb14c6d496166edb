"""Where the pretrained models are, and how fetching them went. All of an installation's processes share this."""

import json
import os
import shutil
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from webapp.engine.paths import data_folder
from webapp.engine.zoo import paddle

_VERSION = "pp-ocrv6-small"  # a folder's name; other pins need another
_REFUSAL_SECONDS = 24 * 3600  # before a hub that refused is asked again
_FIRST_RETRY_SECONDS = 10  # after a failure that may pass; the wait doubles with each further one
_LONGEST_RETRY_SECONDS = 6 * 3600  # so that a machine with no network asks only a few times a day
_FIRST_ANSWER_SECONDS = 4  # a new user is waiting for the first result
_LATER_ANSWER_SECONDS = 12  # time for a resolver to give up on two name servers


class Unavailable(Exception):
    """The message gives the cause. `is_news` is false if an earlier try found it."""

    def __init__(self, cause: str, is_news: bool) -> None:
        super().__init__(cause)
        self.is_news = is_news


@dataclass(frozen=True)
class Attempt:
    """A download in progress or, with a `failure`, one that failed. `hub` holds the settings that it ran under."""

    hub: list[str]
    at: float
    share: float = 0.0
    failure: str = ""
    dismissed: bool = False  # someone has read the notice of the failure
    failures: int = 0  # in a row
    retry_at: float = 0.0


def folder() -> Path | None:
    """Where the files are, if they are anywhere."""
    if chosen := os.environ.get("TEXTSIFT_PRETRAINED_DIR"):
        return Path(chosen).expanduser()
    fetched = _home() / _VERSION
    files = [fetched / stage / name for stage in ("det", "rec") for name in (paddle.WEIGHTS, paddle.SETTINGS)]
    return fetched if all(map(Path.is_file, files)) else None


def obtain(*, insist: bool, progress: Callable[[float], None] = lambda share: None) -> Path:
    """The files' folder, fetching them if need be. Raises Unavailable.

    A failure stands until its time to retry, unless told to `insist`. Another's download is waited for.
    """
    if found := _settled(insist):
        return found
    try:
        data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with _lock():
            return _settled(insist) or _fetch(progress, insist)
    except OSError as error:
        raise Unavailable(f"They cannot be kept in {_home()}: {error.strerror}.", is_news=True) from error


def attempt() -> Attempt | None:
    """The download in progress, or the last failure under today's settings. None once the files are there."""
    try:
        found = Attempt(**json.loads((_home() / "attempt.json").read_bytes()))
    except (OSError, ValueError):
        return None
    if folder() or found.hub != _hub():
        return None
    return found if found.failure or _is_busy() else None


def dismiss() -> None:
    if (found := attempt()) and found.failure:
        _record(replace(found, dismissed=True))


def _settled(insist: bool) -> Path | None:
    last = None if insist else attempt()
    if last and last.failure and time.time() < last.retry_at:
        raise Unavailable(last.failure, is_news=False)
    return folder()


def _fetch(progress: Callable[[float], None], insist: bool) -> Path:
    from webapp.engine.zoo import hub  # its client takes longer to import than a small picture does to read

    earlier, partial = attempt(), _home() / "partial"
    failed = earlier if earlier and earlier.failure else None
    if insist or not failed:  # a routine retry does not show until the hub has answered
        _record(Attempt(_hub(), time.time()))

    def report(share: float) -> None:
        _record(Attempt(_hub(), time.time(), share))
        progress(share)

    try:
        hub.download(partial, report, _LATER_ANSWER_SECONDS if insist or failed else _FIRST_ANSWER_SECONDS)
    except hub.HubError as error:
        now, failures = time.time(), failed.failures if failed else 0
        wait = min(_FIRST_RETRY_SECONDS * 2**failures, _LONGEST_RETRY_SECONDS) if error.may_pass else _REFUSAL_SECONDS
        dismissed = bool(failed and failed.dismissed)
        _record(Attempt(_hub(), now, 0, str(error), dismissed, failures + 1, now + wait))
        raise Unavailable(str(error), is_news=not failed) from error
    shutil.rmtree(_home() / _VERSION, ignore_errors=True)
    return partial.rename(_home() / _VERSION)


def _record(state: Attempt) -> None:
    draft = _home() / f"attempt-{os.getpid()}.json"
    draft.write_text(json.dumps(asdict(state)))
    draft.replace(_home() / "attempt.json")


def _is_busy() -> bool:
    """A killed download leaves its record, but not its lock."""
    try:
        with _lock().acquire(blocking=False):
            return False
    except Timeout:
        return True


def _lock() -> FileLock:
    return FileLock(_home() / "download.lock")


def _home() -> Path:
    return data_folder() / "pretrained"


def _hub() -> list[str]:
    return [os.environ.get(name, "") for name in ("HF_ENDPOINT", "HF_HUB_OFFLINE")]
