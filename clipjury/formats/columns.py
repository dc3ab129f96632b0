"""What a header means: which of our columns it names, and in what unit."""

import re
from collections.abc import Mapping, Sequence

from clipjury.errors import ClipjuryError
from clipjury.formats.times import UNITS_MS

# Compared in lower case, without spaces, punctuation, a unit, or a last word "ID" or "name".
_ALIASES = {
    "video": "video vid clip file filename videofile media mediafile recording youtube",
    "labeller": "labeller labeler annotator rater coder scorer observer user worker judge "
    "labelledby labeledby annotatedby",
    "start": "start starttime startingtime timestart begin begintime from onset",
    "end": "end endtime endingtime timeend stop stoptime finish to offset",
    "class": "class label category behavior behaviour action activity event annotation",
    "duration": "duration videoduration videolength mediaduration totallength",
    "group": "group",
}
_FIELD_OF = {alias: field for field, aliases in _ALIASES.items() for alias in aliases.split()}

# Known as units, so that a column in one of them is refused and not read as seconds.
_OTHER_UNITS = {
    *("frame", "frames", "sample", "samples", "tick", "ticks", "epoch", "epochs", "%", "percent"),
    *("us", "µs", "μs", "usec", "microseconds", "ns", "nanoseconds", "cs", "centiseconds"),
    *("h", "hh", "hr", "hrs", "hour", "hours"),
}
_CLOCK_HINT = re.compile(r"\b(?:(?:h+:)?m+:s+|ss)(?:[.,][a-z]+)?\b|\bmin:sec\b", re.IGNORECASE)
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


def _words(header: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _CLOCK_HINT.sub(" s ", header))
    return re.findall(r"[^\W_]+|%", spaced.lower())


def stem(header: str) -> str:
    """A header's bare name: `Start time (ms)` gives `starttime`."""
    words = _words(_BRACKETS.sub(" ", header))
    kept = [w for w in words if w not in UNITS_MS and w not in _OTHER_UNITS and w != "in"]
    return re.sub(r"(?<=.)(?:id|name)$", "", "".join(kept))


def unit_ms(header: str) -> int:
    """The milliseconds in one unit of a column of times. With no unit named, it is seconds."""
    words = _words(header)
    units = {UNITS_MS[word] for word in words if word in UNITS_MS}
    bracketed = _words(" ".join(_BRACKETS.findall(header)))
    if (
        len(units) > 1
        or _OTHER_UNITS.intersection(words)
        or any(word not in UNITS_MS and word != "in" for word in bracketed)
    ):
        raise ClipjuryError(
            f"The column {header!r} is in a unit that cannot be read. "
            "Convert it to seconds, milliseconds (ms) or minutes (min), and name it so."
        )
    return units.pop() if units else 1000


def own_names(mapping: Mapping[str, str]) -> dict[str, str]:
    """A user's column mapping, keyed by our names."""
    for ours in mapping:
        if stem(ours) not in _FIELD_OF:
            raise ClipjuryError(f"{ours!r} cannot be mapped. Map one of: {', '.join(_ALIASES)}.")
    return {_FIELD_OF[stem(ours)]: theirs for ours, theirs in mapping.items()}


def match(header: Sequence[str], mapping: Mapping[str, str]) -> dict[str, list[int]]:
    """For each of our columns that a header has, the positions with the best claim to it."""
    found: dict[str, list[int]] = {}
    for position, text in enumerate(header):
        mapped = [
            f for f, theirs in mapping.items() if text and theirs.strip().lower() == text.lower()
        ]
        # A whole sentence is no header, and would be slow to take apart.
        field = _FIELD_OF.get(stem(text)) if 0 < len(text) < 100 else None
        for name in mapped or ([field] if field and field not in mapping else []):
            found.setdefault(name, []).append(position)
    return {
        field: [at for at in positions if header[at].lower() == field] or positions
        for field, positions in found.items()
    }
