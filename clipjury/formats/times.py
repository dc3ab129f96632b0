"""Times as text: seconds or a clock on the way in, one spelling each on the way out."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from clipjury.errors import ClipjuryError

MAX_HOURS = 500  # in milliseconds, this still fits a 32-bit column

UNITS_MS = {
    **dict.fromkeys(["ms", "msec", "msecs", "millis", "millisecond", "milliseconds"], 1),
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1000),
    **dict.fromkeys(["min", "mins", "minute", "minutes"], 60_000),
}

_CLOCK = re.compile(r"(?:(\d{1,9}):(?=[0-5]?\d:))?(\d{1,9}):([0-5]?\d(?:[.,]\d+)?)", re.ASCII)
_NUMBER = re.compile(r"\+?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d{1,2})?) ?([a-z]*)", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’ ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_TWO_READINGS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")


def parse_ms(text: str, unit_ms: int = 1000, decimal_mark: str = ".") -> int:
    """Read `62.5`, `62,5`, `1:02.5`, `00:01:02` or `1500 ms`, to the nearest millisecond.

    The decimal mark only settles numbers such as 1,234, where it could be a thousands separator.
    """
    spelt = unicodedata.normalize("NFKC", text).strip().lower()
    if (mark := _TWO_READINGS.fullmatch(spelt)) is None:
        if grouped := _GROUPED.fullmatch(spelt):
            spelt = spelt.replace(grouped[1], "")
    elif mark[1] != decimal_mark or unit_ms == 1:
        raise ClipjuryError(
            f"{text!r} could be {spelt.replace(',', '.')} or {spelt.replace(mark[1], '')}. "
            "Write times without thousands separators, and with one kind of decimal mark."
        )
    if clock := _CLOCK.fullmatch(spelt):
        minutes = int(clock[1] or 0) * 60 + int(clock[2])
        exact_ms = (minutes * 60 + Decimal(clock[3].replace(",", "."))) * 1000
    elif (number := _NUMBER.fullmatch(spelt)) and (not number[2] or number[2] in UNITS_MS):
        exact_ms = Decimal(number[1].replace(",", ".")) * UNITS_MS.get(number[2], unit_ms)
    else:
        raise ClipjuryError(
            f"{text[:40]!r} is not a time. Write seconds from 0 up, such as 62.5, or 1:02.5."
        )
    if exact_ms > MAX_HOURS * 3_600_000:
        raise ClipjuryError(
            f"{text[:40]!r} is more than {MAX_HOURS} hours. Count from the start of the video."
        )
    return int(exact_ms.to_integral_value(ROUND_HALF_UP))


def parse_fps(text: str) -> Fraction:
    """Read `25`, `29.97` or `30000/1001`."""
    spelt = text.strip().replace(",", ".")
    if re.fullmatch(r"\d{1,6}(?:\.\d{1,20}|/[1-9]\d{0,5})?", spelt) and 0 < Fraction(spelt) <= 1000:
        return Fraction(spelt)
    raise ClipjuryError(f"{text[:40]!r} is not a frame rate. Write 25, 29.97 or 30000/1001.")


def frame_ms(frame: int, fps: Fraction) -> int:
    """When a frame, counted from 0, is first on screen."""
    return -(-frame * 1000 * fps.denominator // fps.numerator)


def decimal_mark_of(times: Iterable[str], usual: str) -> str:
    """The decimal mark that a file's times show beyond doubt, else the one that they suggest."""
    marked = [text for text in times if "," in text or "." in text]
    sure = {max(",.", key=text.rfind) for text in marked if not _TWO_READINGS.fullmatch(text)}
    if len(sure) == 1:
        return sure.pop()
    return "." if any("." in text for text in marked) else usual


def seconds_text(time_ms: int) -> str:
    """For files: 62.5, or 62."""
    return f"{time_ms / 1000:.3f}".rstrip("0").rstrip(".")


def clock_text(time_ms: int) -> str:
    """For people: 1:02.500, or 1:01:02.500."""
    minutes, rest_ms = divmod(time_ms, 60_000)
    hours, minutes = divmod(minutes, 60)
    seconds = f"{rest_ms / 1000:06.3f}"
    return f"{hours}:{minutes:02}:{seconds}" if hours else f"{minutes}:{seconds}"
