"""Makes `manage.py test` run the project's tests, which are pytest's."""

import subprocess
import sys
from collections.abc import Sequence


class PytestRunner:
    def __init__(self, failfast: bool = False, **options: object) -> None:
        self._flags = ["--exitfirst"] if failfast else []

    def run_tests(self, labels: Sequence[str]) -> int:
        # A new process, so that the tests get a data folder of their own.
        return subprocess.call([sys.executable, "-m", "pytest", *self._flags, *labels])
