"""What a build was asked for, and the figures that describe it."""

from collections import defaultdict
from dataclasses import dataclass, fields

from pydantic import BaseModel, Field

from clipjury.algorithms.windows import Sampling
from clipjury.errors import ClipjuryError

MAX_DRIFT_POINTS = 2
FAR_OFF_POINTS = 10
MAX_SEED = 2**32 - 1
SIDE_NAMES = {"train": "training", "val": "validation", "test": "test"}
NO_SAMPLES = "no samples, so a model will learn only the other classes."


@dataclass(frozen=True)
class Settings(Sampling):
    """The defaults are the paper's."""

    val_percent: int = 20
    test_percent: int = 0
    seed: int = 0
    fresh_split: bool = False

    def __post_init__(self) -> None:
        _ = self.sampling  # refuses settings that give no whole sample
        if self.val_percent < 1 or not 0 <= self.test_percent < 100 - self.val_percent:
            raise ClipjuryError(
                f"{self.val_percent} % for validation and {self.test_percent} % for test is no "
                "split: training and validation each need at least 1 %."
            )
        if not 0 <= self.seed <= MAX_SEED:
            raise ClipjuryError(f"The seed must be from 0 to {MAX_SEED}, not {self.seed}.")

    @property
    def sampling(self) -> Sampling:
        return Sampling(**{field.name: getattr(self, field.name) for field in fields(Sampling)})

    @property
    def shares(self) -> dict[str, float]:
        """Of the sides that get anything."""
        held_out = {"val": self.val_percent, "test": self.test_percent}
        percents = {"train": 100 - sum(held_out.values()), **held_out}
        return {side: percent / 100 for side, percent in percents.items() if percent}


class ClassSummary(BaseModel):
    id: int
    name: str
    title: str
    colour: str
    groups: int
    length_ms: int


class LengthBar(BaseModel):
    from_s: float
    below_s: float | None
    instances: int


class Mended(BaseModel):
    """A group whose videos had been on several sides."""

    group: str
    was: list[str]
    side: str


class LeftOut(BaseModel):
    disputes: int = Field(description="Open items of the lead's queue.")
    unfinished_videos: int = Field(description="Videos that are still owed ballots.")
    videos_without_footage: int = Field(description="Voted on, but with no prepared file.")
    excluded_videos: int
    practice_videos: int
    short_instances: int = Field(description="Shorter than one sample.")
    capped_samples: int = Field(description="Samples past the most that one instance may give.")


class Summary(BaseModel):
    classes: list[ClassSummary]
    samples: dict[str, dict[str, int]] = Field(description="By side, then class.")
    instances: dict[str, dict[str, int]] = Field(description="By side, then class.")
    videos: dict[str, int] = Field(description="By side.")
    groups: dict[str, int] = Field(description="By side.")
    lengths: list[LengthBar]
    drift_points: float = Field(description="How far the worst class is from a side's share.")
    fresh_split_helps: bool = Field(
        description="It has drifted, and a fresh split would be nearer."
    )
    mended: list[Mended]
    left_out: LeftOut

    @property
    def sides(self) -> list[str]:
        """In their usual order, which a database's JSON does not keep."""
        return [side for side in SIDE_NAMES if side in self.samples]

    @property
    def sample_count(self) -> int:
        return sum(sum(counts.values()) for counts in self.samples.values())

    @property
    def instance_count(self) -> int:
        return sum(sum(counts.values()) for counts in self.instances.values())

    @property
    def warnings(self) -> list[str]:
        """What to know before training."""
        by_lack = defaultdict(list)
        for each in self.classes:
            if lack := self._lack(each):
                by_lack[lack].append(each.name)
        found = [
            f"{'Classes' if names[1:] else 'Class'} {', '.join(names)}: {lack}"
            for lack, names in by_lack.items()
        ]
        if self.mended:
            moves = [f"{each.group} to {SIDE_NAMES[each.side]}" for each in self.mended]
            more = f", and {len(moves) - 5} more" if len(moves) > 5 else ""
            found.append(
                "Videos on different sides turned out to be one group, which was moved whole: "
                f"{', '.join(moves[:5])}{more}. Earlier runs may have scored too well."
            )
        if self.fresh_split_helps:
            found.append(
                f"With earlier sides kept, a class is {self.drift_points:.1f} points off its "
                "share. A fresh split would be nearer, but its runs do not compare with older ones."
            )
        elif self.drift_points > FAR_OFF_POINTS and by_lack.keys() <= {NO_SAMPLES}:
            found.append(
                f"A class is {self.drift_points:.0f} points off its share, since there are only "
                f"{sum(self.groups.values())} groups and a group is never split. More groups, or "
                "groups of more even size, would come nearer."
            )
        return found

    def _lack(self, each: ClassSummary) -> str:
        lacking = [SIDE_NAMES[side] for side in self.sides if not self.samples[side][each.name]]
        if not each.groups:
            return NO_SAMPLES
        if not lacking:
            return ""
        problem = f"no {' or '.join(lacking)} samples"
        if each.groups >= len(self.samples):
            return f"{problem}. Label more groups, or try a fresh split."
        return f"{problem}, for want of groups. A group is never split, so label more of them."
