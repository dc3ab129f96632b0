"""Whether a file ends before its container says it does. FFmpeg plays such files in silence."""

import os
from pathlib import Path
from typing import BinaryIO, Literal

_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_MATROSKA_SEGMENT = bytes.fromhex("18538067")


def is_cut_short(path: Path, container: str) -> bool:
    """False also where the container states no end: MPEG-PS, DV, and live Matroska."""
    check = _CHECKS.get(container)
    with path.open("rb") as file:
        return check is not None and check(file, file.seek(0, os.SEEK_END))


def ends_in_zeros(path: Path) -> bool:
    """As does a download that reserved its space and never finished, and some whole files."""
    with path.open("rb") as file:
        return not any(_read(file, file.seek(0, os.SEEK_END) - 4096, 4096))


def _read(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(max(position, 0))
    return file.read(count)


def _number(file: BinaryIO, position: int, count: int, order: Literal["big", "little"]) -> int:
    return int.from_bytes(_read(file, position, count), order)


def _mp4(file: BinaryIO, size: int) -> bool:
    position, kind = 0, b""
    while position + 8 <= size:
        length, kind = _number(file, position, 4, "big"), _read(file, position + 4, 4)
        if length == 1:
            length = _number(file, position + 8, 8, "big")
        if length < 8:  # runs to the end, wherever that is
            return False
        position += length
    # Other boxes hold no pictures, and what some phones append is no box at all.
    return kind == b"moof" or (position > size and kind in (b"mdat", b"moov"))


def _matroska(file: BinaryIO, size: int) -> bool:
    segment = _read(file, 0, 4096).find(_MATROSKA_SEGMENT) + 4
    width = 9 - _number(file, segment, 1, "big").bit_length()
    unknown = 2 ** (7 * width) - 1
    length = _number(file, segment, width, "big") & unknown
    return length != unknown and segment + width + length > size


def _avi(file: BinaryIO, size: int) -> bool:
    position = 0
    while _read(file, position, 4) == b"RIFF":  # one chunk for each gigabyte
        length = _number(file, position + 4, 4, "little")
        if length in (0, 2**32 - 1):  # written to a pipe
            return False
        position += 8 + length + length % 2
    return position > size + 8  # some writers count the chunk's own header


def _asf(file: BinaryIO, size: int) -> bool:
    properties = _read(file, 0, 2**16).find(_ASF_FILE_PROPERTIES)
    broadcast = _number(file, properties + 88, 1, "little") & 1
    return properties > 0 and not broadcast and _number(file, properties + 40, 8, "little") > size


def _flv(file: BinaryIO, size: int) -> bool:
    tag_length = _number(file, size - 4, 4, "big")  # every tag is followed by its length
    return _number(file, size - 4 - tag_length + 1, 3, "big") + 11 != tag_length


def _transport_stream(file: BinaryIO, size: int) -> bool:
    return not any(
        all(_read(file, size - last - n * stride, 1) == b"G" for n in range(2))
        for last, stride in ((188, 188), (188, 192), (204, 204))
    )


def _ogg(file: BinaryIO, size: int) -> bool:
    last_page = _read(file, size - 2**16, 2**16).rpartition(b"OggS\0")[2]
    return not (last_page and last_page[0] & 4)  # the end-of-stream flag


_CHECKS = {
    "mov": _mp4,
    "matroska": _matroska,
    "avi": _avi,
    "asf": _asf,
    "flv": _flv,
    "mpegts": _transport_stream,
    "ogg": _ogg,
}
