"""What two videos can share, and which of one video's matches are worth keeping."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple, TypeVar

MAX_INTROS = 3  # enough to show what was passed over; a channel has hundreds of videos

V = TypeVar("V")


class Kind(StrEnum):
    """The most telling first."""

    FOOTAGE = "footage"
    INSERT = "insert"  # a short shot in the middle of both videos: a clip, or a channel's ident
    INTRO = "intro"  # one that opens both or closes both, or a card that stands still


class Shared(NamedTuple):
    first_ms: int  # where it starts in the first video
    second_ms: int
    length_ms: int
    mirrored: bool
    kind: Kind

    def swapped(self) -> "Shared":
        return self._replace(first_ms=self.second_ms, second_ms=self.first_ms)

    def is_mostly(self, start_ms: int, length_ms: int) -> bool:
        """Whether more than half of it lies in this stretch of the first video."""
        end_ms = min(self.first_ms + self.length_ms, start_ms + length_ms)
        return 2 * (end_ms - max(self.first_ms, start_ms)) > self.length_ms


def settled(found: Mapping[V, Shared]) -> dict[V, Shared]:
    """What to keep of one video's matches. An insert that two others have is a channel's ident."""
    short = [shared for shared in found.values() if shared.kind != Kind.FOOTAGE]
    joining, intros = {}, {}
    for video, shared in found.items():
        recurs = sum(shared.is_mostly(other.first_ms, other.length_ms) for other in short) > 1
        if shared.kind == Kind.INTRO or (shared.kind == Kind.INSERT and recurs):
            intros[video] = shared._replace(kind=Kind.INTRO)
        else:
            joining[video] = shared
    return joining | dict(list(intros.items())[:MAX_INTROS])
