"""What a training or a study tells of its progress."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

Item = TypeVar("Item")


@dataclass
class Monitor:
    """`on_change` is called often, and may raise to stop the work."""

    on_change: Callable[["Monitor"], None] = lambda monitor: None
    stage: str = ""
    share: float = 0
    folds: dict[str, list[float]] = field(default_factory=dict)  # each setting's error on each fold
    losses: list[float] = field(default_factory=list)
    _span: tuple[float, float] = (0, 1)

    def begin(self, stage: str, start: float, end: float) -> None:
        """`advance` now runs between these shares of the whole."""
        self.stage, self._span = stage, (start, end)
        self.advance(0)

    def advance(self, share: float) -> None:
        self.share = self._span[0] + share * (self._span[1] - self._span[0])
        self.on_change(self)

    def through(self, items: Sequence[Item]) -> Iterator[Item]:
        for done, item in enumerate(items):
            self.advance(done / len(items))
            yield item

    def unrecorded(self) -> "Monitor":
        """For a small part of the work. It can still be stopped, but its progress, folds and losses are not shown."""
        return Monitor(lambda inner: self.on_change(self))

    def fold(self, name: str, error: float) -> None:
        self.folds.setdefault(name, []).append(round(error, 4))
        self.on_change(self)

    def loss(self, value: float) -> None:
        self.losses.append(round(value, 5))

    def epoch(self, share: float, loss: float) -> None:
        self.loss(loss)
        self.advance(share)
