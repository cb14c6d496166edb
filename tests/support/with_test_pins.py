"""`textsift`, expecting the checksums of the tests' copy of PP-OCRv6: python with_test_pins.py FOLDER ARGS..."""

import hashlib
import sys
from dataclasses import replace
from pathlib import Path

from webapp.config.cli import main
from webapp.engine.zoo import hub

if __name__ == "__main__":
    folder = Path(sys.argv.pop(1))
    for stage, pin in hub.PINS.items():
        weights, settings = (
            hashlib.sha256((folder / stage / name).read_bytes()).hexdigest() for name in (hub.WEIGHTS, hub.SETTINGS)
        )
        hub.PINS[stage] = replace(pin, weights_sha256=weights, settings_sha256=settings)
    main()
