"""Which videos must share a side, and which side they had."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

# A model has learnt from the first and been chosen on the second. A group found on two sides goes
# to the earlier one, so that what stays held out is still unseen by every earlier run.
SIDES = ("train", "val", "test")


def join_copies(videos: Iterable[tuple[str, str | None]]) -> dict[str, str]:
    """From each video's (group, source hash): for each group, the first by name of all the groups
    that it shares a file with, directly or through others."""
    parent: dict[str, str] = {}

    def root(group: str) -> str:
        while (above := parent.setdefault(group, group)) != group:
            parent[group] = parent[above]
            group = above
        return group

    holders: dict[str, str] = {}
    for group, source_hash in videos:
        other = holders.setdefault(source_hash, group) if source_hash else group
        first, second = sorted((root(group), root(other)))
        parent[second] = first
    return {group: root(group) for group in parent}


def last_sides(videos: Iterable[tuple[str, str]]) -> Mapping[str, list[str]]:
    """From each video's (group, last side): the sides that each group was on, the winner first."""
    found = defaultdict(set)
    for group, side in videos:
        if side:
            found[group].add(side)
    return {group: sorted(sides, key=SIDES.index) for group, sides in found.items()}
