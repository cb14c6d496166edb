"""The product's settings, in a data folder that lasts for one test run."""

import os
import tempfile

_folder = tempfile.TemporaryDirectory(prefix="textsift-tests-")
os.environ["TEXTSIFT_DATA_DIR"] = _folder.name

from webapp.config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # the real one is slow on purpose
