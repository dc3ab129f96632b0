"""Any file of labels as a sheet. Its contents tell its format; its name does not."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from clipjury.errors import ClipjuryError
from clipjury.formats import boris, kinetics, ubi_fights, ucf_crime
from clipjury.formats import sheet as sheets
from clipjury.formats.options import Question, ReadOptions
from clipjury.formats.sheet import Sheet, decoded, read_bytes, sheet_of, too_large
from clipjury.formats.spans import folded
from clipjury.formats.video_names import VideoNames

MAX_FILES = 50_000

_JSON = re.compile(r'\s*(?:\[\s*[{\]]|\{\s*["}])')
_XML = re.compile(r"\s*<(?:\?xml|!|ANNOTATION_DOCUMENT)")
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
_LABEL_STUDIO_COLUMNS = {"annotation_id", "annotator", "lead_time"}


def open_labels(path: Path, required: Sequence[str], options: ReadOptions) -> Sheet:
    """With videos and labellers under the names that the options give them."""
    sheet = _recognise(path, options.name or path.name, required, options)
    if "labeller" in required and "labeller" not in sheet.fields:
        raise ClipjuryError(
            f"{sheet.name} is a table from {sheet.format}, and does not say who marked what."
        )
    if "labeller" in sheet.fields:
        _keep_counted(sheet)
        _rename_labellers(sheet, options)
    if sheet.format or options.videos is not None:
        _rename_videos(sheet, options)
    return sheet


def _recognise(path: Path, name: str, required: Sequence[str], options: ReadOptions) -> Sheet:
    if path.is_dir():
        return _read_folder(path, name, options)
    data = read_bytes(path, name)
    if data.startswith(b"PK"):
        if (sheet := _read_zip(data, name, options)) is not None:
            return sheet
    elif _XML.match(
        data[:200].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").decode("latin1")
    ):
        return _read_many(".eaf", iter([(name, data)]), name, options)
    else:
        text = decoded(data, name)
        if _JSON.match(text):
            return _read_json(text, name, options)
        if ucf_crime.recognises(text):
            return ucf_crime.read(text, name, options)
        if ubi_fights.recognises(text):
            return ubi_fights.read([(name, data)], name, options)
    try:
        sheet = sheet_of(data, name, required, options)
    except Question as question:
        if not set(map(folded, question.offers.get("columns", []))) >= _LABEL_STUDIO_COLUMNS:
            raise
        from clipjury.formats import label_studio

        return label_studio.read_rows(sheet_of(data, name, ["labeller"], options), options)
    if boris.recognises(sheet):
        return boris.read(sheet, options)
    if kinetics.recognises(sheet):
        sheet.format = kinetics.TITLE
    return sheet


def _read_json(text: str, name: str, options: ReadOptions) -> Sheet:
    from pydantic_core import from_json

    from clipjury.formats import activitynet, label_studio

    try:
        document = from_json(text)
    except ValueError as error:
        raise ClipjuryError(f"{name} is not sound JSON: {error}. Export it again.") from None
    if isinstance(document, list):
        return label_studio.read(document, name, options)
    if "database" in document:
        return activitynet.read(document, name)
    if {"data", "annotations"} <= document.keys():
        return label_studio.read([document], name, options)
    raise ClipjuryError(
        f"{name} is JSON, but neither Label Studio's list of tasks nor ActivityNet's `database`."
    )


def _read_folder(folder: Path, name: str, options: ReadOptions) -> Sheet:
    paths = {path.name: path for path in folder.iterdir() if path.is_file()}
    suffix, files = _label_files({file: path.stat().st_size for file, path in paths.items()}, name)
    return _read_many(suffix, ((f, read_bytes(paths[f], f)) for f in files), name, options)


def _read_zip(data: bytes, name: str, options: ReadOptions) -> Sheet | None:
    """None for a workbook, and for what is no zip."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return None
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if _WORKBOOK_PARTS.intersection(archive.namelist()):
                return None
            parts = archive.infolist()
            if any(
                p.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for p in parts
            ):
                raise NotImplementedError("an unusual compression")
            sizes = {part.filename: part.file_size for part in parts}
            suffix, files = _label_files(sizes, name)
            # Asking for the stated size bounds the memory, even if the zip lies about it.
            contents = ((file, archive.open(file).read(sizes[file] + 1)) for file in files)
            return _read_many(suffix, contents, name, options)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise ClipjuryError(f"{name} cannot be unpacked ({error}). Zip it again.") from None


def _label_files(sizes: dict[str, int], name: str) -> tuple[str, list[str]]:
    """Of the formats that have a file for each video, the one that is here, and its files."""
    shown = sorted(file for file in sizes if not PurePosixPath(file).name.startswith("."))
    for suffix in (".eaf", ".csv"):
        if files := [file for file in shown if file.lower().endswith(suffix)]:
            if len(files) > MAX_FILES:
                raise too_large(name, f"{MAX_FILES:,} files")
            if sum(sizes[file] for file in files) > sheets.MAX_UNPACKED_BYTES:
                raise too_large(name, f"{sheets.MAX_UNPACKED_BYTES // 10**6} MB when unpacked")
            if sizes[largest := max(files, key=sizes.__getitem__)] > sheets.MAX_BYTES:
                raise too_large(largest, f"{sheets.MAX_BYTES // 10**6} MB")
            return suffix, files
    raise ClipjuryError(f"{name} holds neither ELAN files (.eaf) nor those of UBI-Fights (.csv).")


def _read_many(
    suffix: str, files: Iterator[tuple[str, bytes]], name: str, options: ReadOptions
) -> Sheet:
    from clipjury.formats import elan

    return (elan if suffix == ".eaf" else ubi_fights).read(files, name, options)


def _keep_counted(sheet: Sheet) -> None:
    """Our export of every ballot also has earlier revisions, and ballots that do not count."""
    header = [name.lower() for name in sheet.header]
    if "revision" in header and "counts" in header:
        at, before = header.index("counts"), len(sheet.rows)
        sheet.rows = [row for row in sheet.rows if row.cells[at].lower() != "no"]
        if count := before - len(sheet.rows):
            sheet.notes.append(f"Left out: rows of ballots that do not count ({count:,}).")


def _rename_labellers(sheet: Sheet, options: ReadOptions) -> None:
    at = sheet.position("labeller")
    written = sorted({row.cells[at] for row in sheet.rows} - {""})
    sheet.offers["labellers"] = written
    renamed = {folded(old): new.strip() for old, new in options.labellers.items()}
    if names := {name: renamed[folded(name)] for name in written if folded(name) in renamed}:
        sheet.rows = [row for row in sheet.rows if names.get(row.cells[at]) != ""]
        for row in sheet.rows:
            row.cells[at] = names.get(row.cells[at], row.cells[at])


def _rename_videos(sheet: Sheet, options: ReadOptions) -> None:
    at = sheet.position("video")
    ids = VideoNames(options.videos).ids(dict.fromkeys(row.cells[at] for row in sheet.rows))
    if renamed := [(written, video) for written, video in ids.items() if written != video]:
        for row in sheet.rows:
            row.cells[at] = ids[row.cells[at]]
        if not sheet.format:
            written, video = renamed[0]
            rest = f", and likewise {len(renamed) - 1:,} more" if renamed[1:] else ""
            sheet.notes.append(f"{written!r} is taken for the video {video!r}{rest}.")
