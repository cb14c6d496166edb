"""`textsift`, expecting the checksums of the tests' copy of PP-OCRv6: python with_test_pins.py FOLDER ARGS..."""

import hashlib
import sys
from dataclasses import replace
from pathlib import Path

from webapp.config.cli import main
from webapp.engine import hub

if __name__ == "__main__":
    folder = Path(sys.argv.pop(1))
    for stage, pin in hub.PINS.items():
        hub.PINS[stage] = replace(pin, sha256=hashlib.sha256((folder / stage / hub.WEIGHTS).read_bytes()).hexdigest())
    main()
