"""With this folder on PYTHONPATH, a picture of one of these widths meets a fault, or is held up."""

import ctypes
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from PIL import ImageFile

CRASHES = 666
IS_KILLED = 667
MEETS_A_BUG = 668
WAITS = 669  # for as long as the folder that GATE names exists
_load = ImageFile.ImageFile.load


def load(image):
    if image.width == CRASHES:
        ctypes.string_at(0)
    if image.width == IS_KILLED:  # as when the machine runs out of memory
        os.kill(os.getpid(), signal.SIGKILL)
    if image.width == MEETS_A_BUG:
        raise AttributeError("a name that the library has dropped")
    if image.width == WAITS:
        gate = Path(os.environ["GATE"])
        with suppress(FileNotFoundError):
            (gate / str(os.getpid())).touch()
        while gate.exists():
            time.sleep(0.05)
    return _load(image)


ImageFile.ImageFile.load = load
