import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds templates/ and static/ inside the package; a checkout holds them beside it.
FRONT_END = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent


def data_folder() -> Path:
    """Where an installation keeps everything. It may not exist yet."""
    return Path(os.environ.get("TEXTSIFT_DATA_DIR") or platformdirs.user_data_dir("textsift")).expanduser().resolve()
