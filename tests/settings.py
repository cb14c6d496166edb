"""The product's settings, in a data folder that lasts for one test run."""

import os
import tempfile

from webapp.config.threads import ONE_CORE

_folder = tempfile.TemporaryDirectory(prefix="textsift-tests-")
os.environ["TEXTSIFT_DATA_DIR"] = _folder.name
# No test reaches the real model hub, or depends on models that this machine happens to have.
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ.pop("TEXTSIFT_PRETRAINED_DIR", None)
os.environ.update(ONE_CORE)

from webapp.config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # the real one is slow on purpose
