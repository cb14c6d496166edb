"""With this folder on PYTHONPATH, Pillow has a bug: a picture 666 pixels wide ends its process with a real SIGSEGV."""

import ctypes

from PIL import ImageFile

_load = ImageFile.ImageFile.load


def load(image):
    if image.width == 666:
        ctypes.string_at(0)
    return _load(image)


ImageFile.ImageFile.load = load
