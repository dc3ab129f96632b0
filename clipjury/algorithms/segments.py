"""Stretches of time: integer milliseconds, half-open, from a video's first displayed frame."""

from typing import Generic, NamedTuple, TypeVar

# Files name a class by its text, the database by its ID.
Label = TypeVar("Label", int, str)


class Mark(NamedTuple, Generic[Label]):
    start_ms: int
    end_ms: int
    label: Label
