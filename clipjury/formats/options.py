"""What a user may say about a file of labels, and how a reader asks for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from clipjury.errors import ClipjuryError


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # our name to the file's; "" for none
    classes: Mapping[str, str] = field(default_factory=dict)  # the file's name to ours
    labellers: Mapping[str, str] = field(default_factory=dict)  # likewise; "" leaves one out
    ignore: frozenset[str] = frozenset()
    prefer: tuple[str, ...] = ()  # where classes overlap, the first of these wins
    fps: Fraction | None = None  # for formats that count frames
    tiers: tuple[str, ...] = ()
    sheet: str = ""
    name: str | None = None  # what errors call the file, if not its own name
    # A project's videos, with the length of each one's footage.
    videos: Mapping[str, int | None] | None = None


DEFAULT_OPTIONS = ReadOptions()

# The options that matter for one file, by name, each with what there is to choose from.
Offers = dict[str, list[str]]


class Question(ClipjuryError):
    """The file can be read once the user has chosen from what is offered."""

    def __init__(self, message: str, offers: Offers) -> None:
        super().__init__(message)
        self.offers = offers
