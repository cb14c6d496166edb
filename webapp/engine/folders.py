import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """Where an installation keeps everything. It may not exist yet."""
    return Path(os.environ.get("TEXTSIFT_DATA_DIR") or platformdirs.user_data_dir("textsift")).expanduser().resolve()
