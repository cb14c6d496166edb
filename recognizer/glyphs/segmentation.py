"""Step 4 of the glyph reader: cut a strip in more places than it needs, and list the possible glyphs."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

# Lengths are strip columns; the letters' bodies are about 16 high.
_BLANK = 0.35  # a column with less ink than this is a gap
_NARROWEST_PIECE = 2  # about the stem of an i
_WIDEST_PIECE = 9  # a wider one is cut though it does not thin, since letters may have run together
_WIDEST_GLYPH = 38  # about a wide W
_WIDEST_INNER_GAP = 4  # between the parts of one glyph, such as a quotation mark
_MOST_PIECES = 6  # in one glyph; an m falls into about five


@dataclass(frozen=True)
class Lattice:
    """Pieces of a strip, and every run of them that might be one glyph.

    `pieces` (P, 2) holds first and past-the-last columns. `spans` (N, 2) holds first and
    past-the-last pieces, ordered by their first.
    """

    pieces: np.ndarray
    spans: np.ndarray

    @property
    def columns(self) -> np.ndarray:
        """First and past-the-last column of each span: (N, 2)."""
        return np.stack([self.pieces[self.spans[:, 0], 0], self.pieces[self.spans[:, 1] - 1, 1]], axis=1)


def propose(ink: np.ndarray) -> Lattice:
    """Cut a strip's ink (STRIP_HEIGHT, W) at its gaps and wherever it thins."""
    profile = ink.sum(axis=0)
    runs = np.flatnonzero(np.diff(np.r_[0, profile > _BLANK, 0])).reshape(-1, 2)
    between = np.r_[np.inf, profile[:-1] + profile[1:], np.inf]  # the ink on both sides of each possible cut
    dips = np.flatnonzero((between[1:-1] < between[:-2]) & (between[1:-1] <= between[2:])) + 1
    found = [piece for start, end in runs.tolist() for piece in _split(start, end, dips, between)]
    pieces = np.array(found, np.intp).reshape(-1, 2)

    first = np.repeat(np.arange(len(pieces)), _MOST_PIECES)
    last = first + np.tile(np.arange(_MOST_PIECES), len(pieces))
    first, last = first[last < len(pieces)], last[last < len(pieces)]
    wide_gaps = np.r_[0, np.cumsum(pieces[1:, 0] - pieces[:-1, 1] > _WIDEST_INNER_GAP)]
    possible = (pieces[last, 1] - pieces[first, 0] <= _WIDEST_GLYPH) & (wide_gaps[first] == wide_gaps[last])
    return Lattice(pieces, np.stack([first, last + 1], axis=1)[possible])


def _split(start: int, end: int, dips: np.ndarray, between: np.ndarray) -> list[tuple[int, int]]:
    inner = dips[np.searchsorted(dips, start + _NARROWEST_PIECE) : np.searchsorted(dips, end - _NARROWEST_PIECE + 1)]
    pieces = []
    for left, right in pairwise([start, *inner.tolist(), end]):
        while right - left > _WIDEST_PIECE:
            reach = between[left + 4 : min(left + _WIDEST_PIECE, right - 3)]
            cut = left + 4 + int(reach.argmin())
            pieces.append((left, cut))
            left = cut
        pieces.append((left, right))
    return pieces
