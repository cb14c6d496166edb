"""With this folder on PYTHONPATH, a picture of one of these widths meets a fault."""

import ctypes
import os
import signal

from PIL import ImageFile

CRASHES, IS_KILLED, MEETS_A_BUG = 666, 667, 668
_load = ImageFile.ImageFile.load


def load(image):
    if image.width == CRASHES:
        ctypes.string_at(0)
    if image.width == IS_KILLED:  # as when the machine runs out of memory
        os.kill(os.getpid(), signal.SIGKILL)
    if image.width == MEETS_A_BUG:
        raise AttributeError("a name that the library has dropped")
    return _load(image)


ImageFile.ImageFile.load = load
