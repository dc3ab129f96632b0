"""What differs between two builds."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Literal, NamedTuple

from clipjury.algorithms.segments import Mark
from clipjury.formats.build import BuildVideo, Manifest


class Changed(NamedTuple):
    name: str
    before: str
    after: str


class VideoChange(NamedTuple):
    video: str
    kind: Literal["added", "removed", "changed"]
    facts: list[Changed]  # its side, group or footage
    lost: list[Mark[str]]
    gained: list[Mark[str]]


class Changes(NamedTuple):
    """Both lists are empty exactly when the two have the same hash."""

    settings: list[Changed]
    videos: list[VideoChange]


def compare(old: Manifest, new: Manifest) -> Changes:
    settings = _changed(_settings(old), _settings(new))
    # A class that has only a new name changes no video.
    old_names = list(old.classes)
    if len(old.classes) == len(new.classes):
        for index, (was, now) in enumerate(zip(old.classes, new.classes, strict=True)):
            if was not in new.classes and now not in old.classes:
                old_names[index] = now
    before, after = ({video.name: video for video in each.videos} for each in (old, new))
    videos = []
    for name in sorted(before.keys() | after.keys()):
        first, second = before.get(name), after.get(name)
        had, has = _marks(first, old_names), _marks(second, new.classes)
        facts = _changed(_facts(first), _facts(second)) if first and second else []
        if facts or had != has:
            kind: Literal["added", "removed", "changed"] = (
                "changed" if first and second else "removed" if first else "added"
            )
            videos.append(VideoChange(name, kind, facts, sorted(had - has), sorted(has - had)))
    return Changes(settings, videos)


def _settings(manifest: Manifest) -> dict[str, object]:
    return {"classes": ", ".join(manifest.classes), **asdict(manifest.sampling)}


def _facts(video: BuildVideo) -> dict[str, object]:
    return {"side": video.side, "group": video.group, "footage": video.source_hash[:12]}


def _marks(video: BuildVideo | None, classes: list[str]) -> set[Mark[str]]:
    instances = video.instances if video else []
    return {Mark(each.start_ms, each.end_ms, classes[each.class_index]) for each in instances}


def _changed(old: Mapping[str, object], new: Mapping[str, object]) -> list[Changed]:
    return [
        Changed(name, str(was), str(new[name])) for name, was in old.items() if was != new[name]
    ]
