"""The product's settings, in a data folder that lasts for one test run.

With STACK=cluster they name PostgreSQL, Redis and S3, which the fixture `cluster` starts.
"""

import os
import tempfile

from tests.support.servers import Cluster
from webapp.config.threads import ONE_CORE

for _name in [name for name in os.environ if name.startswith(("TEXTSIFT_", "AWS_"))]:
    del os.environ[_name]  # no test touches a real installation, or depends on models that this machine happens to have
_folder = tempfile.TemporaryDirectory(prefix="textsift-tests-")
os.environ["TEXTSIFT_DATA_DIR"] = _folder.name
os.environ["HF_HUB_OFFLINE"] = "1"  # or reaches the real model hub
os.environ.update(ONE_CORE)

CLUSTER, ON_CLUSTER = Cluster(), os.environ.get("STACK") == "cluster"
_addresses = {"TEXTSIFT_DATABASE_URL": CLUSTER.postgresql.url(), "TEXTSIFT_BROKER_URL": CLUSTER.redis.url}
os.environ.update(_addresses | CLUSTER.s3.env if ON_CLUSTER else {})

from webapp.config.settings import *  # noqa: E402, F403

for _name in _addresses:
    os.environ.pop(_name, None)  # each installation that a test starts gets its own
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # the real one is slow on purpose
os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.config.settings"  # for the processes that the product starts
