"""Turns counts of finished samples into progress events."""

import time
from collections.abc import Callable

from clipjury.formats.progress import Advanced, Event

Emit = Callable[[Event], None]
INTERVAL_S = 0.5


class Progress:
    """Work is counted in samples that pass through the model, times `cost` for dearer passes."""

    def __init__(self, emit: Emit) -> None:
        self.emit = emit
        self.expect(1)

    def expect(self, total: float, done: float = 0) -> None:
        self._total, self._done = max(total, 1), done
        self.begin("")

    def begin(self, stage: str) -> None:
        self._stage, self._samples, self._losses = stage, 0, list[float]()
        self._began = self._reported = time.monotonic()
        if stage:
            self._report(None)

    def advance(self, samples: int, cost: float = 1, loss: float | None = None) -> None:
        first = not self._samples
        self._samples += samples
        self._done += samples * cost
        if loss is not None:
            self._losses.append(loss)
        now = time.monotonic()
        if first or now - self._reported >= INTERVAL_S:
            self._reported = now
            self._report(self._samples / max(now - self._began, 1e-6))

    def _report(self, samples_per_second: float | None) -> None:
        losses, self._losses = self._losses, []
        self.emit(
            Advanced(
                stage=self._stage,
                fraction=min(self._done / self._total, 1),
                samples_per_second=samples_per_second,
                loss=sum(losses) / len(losses) if losses else None,
            )
        )
