"""Download PP-OCRv6 from its publisher's repositories on Hugging Face."""

import hashlib
import os
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # must be set before the import

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils.tqdm import tqdm

from webapp.engine.paddle import SETTINGS, WEIGHTS

ANSWER_SECONDS = 4


@dataclass(frozen=True)
class Pin:
    repository: str
    revision: str
    sha256: str  # of the weights
    share: float  # of the whole download


PINS = {
    "det": Pin(
        "PaddlePaddle/PP-OCRv6_small_det_onnx",
        "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
        "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
        1 / 3,
    ),
    "rec": Pin(
        "PaddlePaddle/PP-OCRv6_small_rec_onnx",
        "b8f84f0b80c529de40b4fbb3544b84fa7233a513",
        "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
        2 / 3,
    ),
}


class HubError(Exception):
    """The message gives the cause, in a sentence for the user."""


def download(folder: Path, progress: Callable[[float], None]) -> None:
    """Fill `folder` with `det/` and `rec/`, going on from any earlier try. `progress` is told the share done."""
    try:
        _knock(PINS["det"])
        done = 0.0
        for stage, pin in PINS.items():
            progress(done)
            _download_stage(pin, folder / stage, _bar(progress, done, pin.share))
            done += pin.share
    except HubError:
        raise
    except OfflineModeIsEnabled as error:
        raise HubError("HF_HUB_OFFLINE is set.") from error
    except HfHubHTTPError as error:
        raise HubError(f"The model hub answered with status {error.response.status_code}.") from error
    except Exception as error:  # the client lets through whatever its HTTP and storage libraries raise
        raise HubError(f"The download from the model hub failed ({str(error) or type(error).__name__}).") from error


def _knock(pin: Pin) -> None:
    """A download retries for minutes, and no timeout covers looking up a name. This gives up in seconds."""
    answer: Future[object] = Future()

    def ask() -> None:
        try:
            url = hf_hub_url(pin.repository, SETTINGS, revision=pin.revision)
            answer.set_result(get_hf_file_metadata(url, timeout=2 * ANSWER_SECONDS))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        answer.result(ANSWER_SECONDS)
    except TimeoutError:
        raise HubError(f"The model hub did not answer within {ANSWER_SECONDS} seconds.") from None


def _download_stage(pin: Pin, folder: Path, bar: type[tqdm]) -> None:
    hf_hub_download(pin.repository, SETTINGS, revision=pin.revision, local_dir=folder, tqdm_class=_bar(id, 0, 0))
    hf_hub_download(pin.repository, WEIGHTS, revision=pin.revision, local_dir=folder, tqdm_class=bar)
    if hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest() != pin.sha256:
        shutil.rmtree(folder)
        raise HubError(f"The download of {pin.repository} does not have the publisher's checksum.")


def _bar(progress: Callable[[float], object], before: float, share: float) -> type[tqdm]:
    class Bar(tqdm):
        """Draws nothing."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **{**options, "disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(before + share * min(self.n / (self.total or self.n or 1), 1))

    return Bar
