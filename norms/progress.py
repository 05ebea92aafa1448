"""How long work reports on itself, without knowing who listens."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, done: int, total: int, loss: float | None = None) -> None:
        """Hear that `done` of `total` steps of `stage` are finished. A listener stops the work by raising."""


def silent(stage: str, done: int, total: int, loss: float | None = None) -> None:
    """The listener for callers that do not care."""
