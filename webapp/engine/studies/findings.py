"""What a study has found so far."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from webapp.engine.datasets.sample import to_png
from webapp.engine.training.settings import Settings

Row = dict[str, Any]


@dataclass
class Findings:
    """All of it is JSON. `part` names the table that a row, a matrix or a picture belongs with."""

    study: str
    is_rendered: bool = False
    notes: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    matrices: list[Row] = field(default_factory=list)
    pictures: list[Row] = field(default_factory=list)

    def add(self, part: str, settings: Settings, error: float, **more: object) -> Row:
        """`settings` are those with which a model like this cell's is trained."""
        figures = {name: round(float(v), 4) if isinstance(v, float | np.floating) else v for name, v in more.items()}
        named = {"part": part, "feature": "+".join(settings.features), "classifier": settings.classifier}
        self.rows.append({**named, "error": round(float(error), 4), **figures, "settings": asdict(settings)})
        return self.rows[-1]

    def show(self, part: str, title: str, tiles: Sequence[Sequence[np.ndarray]]) -> None:
        """Rows of tiles of one size, grey from 0 to 1, or RGB bytes."""
        coloured = [[tile if tile.ndim == 3 else np.dstack([255 * tile] * 3) for tile in row] for row in tiles]
        framed = [[np.pad(tile, ((1, 1), (1, 1), (0, 0)), constant_values=128) for tile in row] for row in coloured]
        png = to_png(np.vstack([np.hstack(row) for row in framed]).astype(np.uint8))
        self.pictures.append({"part": part, "title": title, "png": b64encode(png).decode()})
