"""Download PP-OCRv6 from its publisher's repositories on Hugging Face."""

import hashlib
import logging
import os
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Both must be set before the import. Xet has hosts of its own, which a mirror does not stand in for, and no timeout.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_XET"] = "1"

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils.tqdm import tqdm

from webapp.engine.zoo.paddle import SETTINGS, WEIGHTS

logger = logging.getLogger(__name__)

_PASSING_STATUSES = (408, 425, 429)  # and those from 500


@dataclass(frozen=True)
class Pin:
    repository: str
    revision: str
    weights_sha256: str
    settings_sha256: str
    share: float  # of the whole download


PINS = {
    "det": Pin(
        "PaddlePaddle/PP-OCRv6_small_det_onnx",
        "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
        "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
        "193f435274bf9f0b5f71a929bbfbcf148282df7e633b34e7c373e8f44741b516",
        1 / 3,
    ),
    "rec": Pin(
        "PaddlePaddle/PP-OCRv6_small_rec_onnx",
        "b8f84f0b80c529de40b4fbb3544b84fa7233a513",
        "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
        "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1",
        2 / 3,
    ),
}


class HubError(Exception):
    """The message gives the cause, in a sentence for the user. One that `may_pass` is worth another try soon."""

    def __init__(self, cause: str, *, may_pass: bool) -> None:
        super().__init__(cause)
        self.may_pass = may_pass


def download(folder: Path, progress: Callable[[float], None], answer_seconds: int) -> None:
    """Fill `folder` with `det/` and `rec/`, going on from any earlier try. `progress` is told the share done."""
    try:
        _probe(PINS["det"], answer_seconds)
        done = 0.0
        for stage, pin in PINS.items():
            progress(done)
            _download_stage(pin, folder / stage, _bar(progress, done, pin.share))
            done += pin.share
    except HubError:
        raise
    except OfflineModeIsEnabled as error:
        raise HubError("HF_HUB_OFFLINE is set.", may_pass=False) from error
    except Exception as error:  # the client lets through whatever its HTTP and storage libraries raise
        logger.info("The download from the model hub failed: %r", error)
        refusal = next((each for each in (error, error.__cause__) if isinstance(each, HfHubHTTPError)), None)
        if refusal is None:
            raise HubError("The model hub could not be reached, or the download broke off.", may_pass=True) from error
        status = refusal.response.status_code
        may_pass = status >= 500 or status in _PASSING_STATUSES
        raise HubError(f"The model hub answered with status {status}.", may_pass=may_pass) from error


def _probe(pin: Pin, seconds: int) -> None:
    """A download retries for minutes, and no timeout covers looking up a name. This gives up in seconds."""
    answer: Future[object] = Future()

    def ask() -> None:
        try:
            url = hf_hub_url(pin.repository, SETTINGS, revision=pin.revision)
            answer.set_result(get_hf_file_metadata(url, timeout=2 * seconds))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        answer.result(seconds)
    except TimeoutError:
        raise HubError(f"The model hub did not answer within {seconds} seconds.", may_pass=True) from None


def _download_stage(pin: Pin, folder: Path, bar: type[tqdm]) -> None:
    for name, sha256, shown in ((SETTINGS, pin.settings_sha256, _bar(id, 0, 0)), (WEIGHTS, pin.weights_sha256, bar)):
        hf_hub_download(pin.repository, name, revision=pin.revision, local_dir=folder, tqdm_class=shown)
        if hashlib.sha256((folder / name).read_bytes()).hexdigest() != sha256:
            shutil.rmtree(folder)
            raise HubError(f"{name} of {pin.repository} does not have the publisher's checksum.", may_pass=False)


def _bar(progress: Callable[[float], object], before: float, share: float) -> type[tqdm]:
    class Bar(tqdm):
        """Draws nothing."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **{**options, "disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(before + share * min(self.n / (self.total or self.n or 1), 1))

    return Bar
