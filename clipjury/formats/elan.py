"""ELAN's .eaf: a file for each video, a tier for each labeller, and the class as the annotation.

Tiers that depend on another are read only when asked for. Where such a tier has no times of its
own, its annotations share the time around them equally, which is how ELAN shows them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import count, pairwise
from pathlib import PurePosixPath
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from clipjury.errors import ClipjuryError
from clipjury.formats.converted import Converted, Stretch
from clipjury.formats.options import Question, ReadOptions
from clipjury.formats.sheet import Sheet

TITLE = "ELAN"
MAX_TAGS = 2_000_000
# An ID may hold characters that a file's name cannot, and ELAN has no place for a video's length.
VIDEO_PROPERTY, DURATION_PROPERTY = "clipjury:video", "clipjury:duration_ms"

Times = dict[str, tuple[int, int]]  # by annotation ID


def read(files: Iterable[tuple[str, bytes]], name: str, options: ReadOptions) -> Sheet:
    out = Converted(name, TITLE, by_labeller=True)
    offered: dict[str, bool] = {}
    for file, data in files:
        try:
            offered |= _read_document(_parse(data, file), file, options, out)
        except (KeyError, ValueError) as error:
            raise ClipjuryError(
                f"{file} has a missing or damaged part ({str(error)[:80]}). Save it again in ELAN."
            ) from None
    out.sheet.offers["tiers"] = list(offered)
    if absent := [tier for tier in options.tiers if tier not in offered]:
        why = f"{name} has no tier {absent[0]!r}. It has {', '.join(list(offered)[:20])}."
        raise Question(why, out.sheet.offers)
    if not options.tiers and (unread := [tier for tier, read in offered.items() if not read]):
        out.sheet.notes.append(
            f"Not read unless chosen (--tier NAME): {', '.join(unread[:20])}. "
            "They are empty defaults, or depend on another tier."
        )
    return out.done()


def _parse(data: bytes, file: str) -> Element:
    if data.count(b"<") > MAX_TAGS:
        raise ClipjuryError(f"{file} has more than {MAX_TAGS:,} tags. Export fewer tiers.")
    try:
        root = fromstring(data, forbid_dtd=True)
    except DefusedXmlException:
        raise ClipjuryError(f"{file} declares a DTD, which no ELAN file does.") from None
    except (ParseError, LookupError) as error:
        raise ClipjuryError(f"{file} is not sound XML: {error}. Save it again in ELAN.") from None
    if root.tag != "ANNOTATION_DOCUMENT":
        raise ClipjuryError(f"{file} is XML, but not an ELAN file (.eaf).")
    if root.find("HEADER[@TIME_UNITS]") is not root.find("HEADER[@TIME_UNITS='milliseconds']"):
        raise ClipjuryError(f"{file} does not count in milliseconds. Save it again in ELAN.")
    return root


def _read_document(
    root: Element, file: str, options: ReadOptions, out: Converted
) -> dict[str, bool]:
    """Gives each tier, and whether it was read."""
    properties = {each.get("NAME"): each.text for each in root.iterfind("HEADER/PROPERTY")}
    video, origin_ms = _media(root, file)
    video = properties.get(VIDEO_PROPERTY) or video
    duration_ms = _ms(properties.get(DURATION_PROPERTY) or "0")
    times = _times(root)
    tiers = {}
    for tier in root.iterfind("TIER"):
        name, annotations = tier.attrib["TIER_ID"], tier.findall("ANNOTATION/*")
        unused = name == "default" and not annotations and VIDEO_PROPERTY not in properties
        usual = not unused and "PARENT_REF" not in tier.attrib
        tiers[name] = name in options.tiers if options.tiers else usual
        if not tiers[name]:
            continue
        out.add(f"{file}, tier {name}", video, None, duration_ms, name)
        for annotation in annotations:
            key, label = annotation.attrib["ANNOTATION_ID"], annotation.findtext("ANNOTATION_VALUE")
            place = f"{file}, tier {name}, annotation {key}"
            if not (label and label.strip()):
                out.left_out["annotations with no text"] += 1
            elif key not in times:
                out.problem(place, "The annotation has no time. Align it in ELAN.")
            else:
                start_ms, end_ms = (origin_ms + time_ms for time_ms in times[key])
                out.add(place, video, (start_ms, end_ms, label), duration_ms, name)
    return tiers


def _ms(text: str) -> int:
    if not re.fullmatch(r"\s*\d{1,12}\s*", text):
        raise ValueError(f"{text[:20]!r} is no time")
    return int(text)


def _media(root: Element, file: str) -> tuple[str, int]:
    """The first video, else the first sound, and where in it the annotations' clock starts."""
    linked = root.findall("HEADER/MEDIA_DESCRIPTOR")
    if not linked:
        return f"{PurePosixPath(file).with_suffix('')}.mp4", 0
    media = min(linked, key=lambda each: not each.get("MIME_TYPE", "").startswith("video"))
    # Each labeller's copy lies in a folder of their own, so only the file's name tells.
    name = re.split(r"[/\\]", media.attrib["MEDIA_URL"])[-1]
    return unquote(name), _ms(media.get("TIME_ORIGIN", "0"))


def _times(root: Element) -> Times:
    slots = {
        slot.attrib["TIME_SLOT_ID"]: _ms(slot.attrib["TIME_VALUE"])
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT[@TIME_VALUE]")
    }
    children = defaultdict(list)
    for tier in root.iterfind("TIER"):
        children[tier.get("PARENT_REF")].append(tier)
    times: Times = {}
    tiers = children.pop(None, [])
    for tier in tiers:  # grows, so that a parent is timed before its children
        tiers += children.pop(tier.attrib["TIER_ID"], [])
        _time_aligned(tier, slots, times)
        sharing = defaultdict(list)
        for annotation in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
            sharing[annotation.attrib["ANNOTATION_REF"]].append(annotation.attrib["ANNOTATION_ID"])
        for parent in sharing.keys() & times.keys():
            edges = _shared(*times[parent], len(sharing[parent]))
            times.update(zip(sharing[parent], pairwise(edges), strict=True))
    return times


def _time_aligned(tier: Element, slots: dict[str, int], times: Times) -> None:
    ends = {
        each.attrib["ANNOTATION_ID"]: (each.attrib["TIME_SLOT_REF1"], each.attrib["TIME_SLOT_REF2"])
        for each in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")
    }
    following = dict(ends.values())
    for first in [slot for slot in following if slot in slots]:
        chain = [first, following.pop(first)]
        while chain[-1] not in slots and chain[-1] in following:
            chain.append(following.pop(chain[-1]))
        if chain[-1] in slots:
            edges = _shared(slots[first], slots[chain[-1]], len(chain) - 1)
            slots.update(zip(chain, edges, strict=True))
    for key, (start, end) in ends.items():
        if start in slots and end in slots:
            times[key] = slots[start], slots[end]


def _shared(start_ms: int, end_ms: int, parts: int) -> list[int]:
    return [start_ms + (end_ms - start_ms) * part // parts for part in range(parts + 1)]


def elan_document(
    video: str, duration_ms: int | None, ballots: Mapping[str, Sequence[Stretch]]
) -> bytes:
    """EAF 3.0, which looks for the footage beside it as VIDEO.mp4."""
    root = Element(
        "ANNOTATION_DOCUMENT",
        {
            "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
            "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
        },
        AUTHOR="clipjury",
        DATE=datetime.now(UTC).isoformat(timespec="seconds"),
        FORMAT="3.0",
        VERSION="3.0",
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    file = f"{quote(video, safe='')}.mp4"
    links = {"MEDIA_URL": f"file:///{file}", "RELATIVE_MEDIA_URL": f"./{file}"}
    SubElement(header, "MEDIA_DESCRIPTOR", links, MIME_TYPE="video/mp4")
    last_id = sum(map(len, ballots.values()))
    properties = {VIDEO_PROPERTY: video, DURATION_PROPERTY: duration_ms}
    for name, value in {**properties, "lastUsedAnnotationId": last_id}.items():
        if value is not None:
            SubElement(header, "PROPERTY", NAME=name).text = str(value)

    # Annotations that shared a slot would move together, so each end has its own.
    order, slots, numbers = SubElement(root, "TIME_ORDER"), [], count(1)
    for labeller, marks in ballots.items():
        tier = SubElement(
            root, "TIER", TIER_ID=labeller, ANNOTATOR=labeller, LINGUISTIC_TYPE_REF="class"
        )
        for (start_ms, end_ms, label), number in zip(marks, numbers, strict=False):
            start, end = f"ts{2 * number - 1}", f"ts{2 * number}"
            slots += [(start_ms, start), (end_ms, end)]
            links = {"ANNOTATION_ID": f"a{number}", "TIME_SLOT_REF1": start, "TIME_SLOT_REF2": end}
            annotation = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", links)
            SubElement(annotation, "ANNOTATION_VALUE").text = label
    for time_ms, slot in sorted(slots):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(time_ms))
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="class", TIME_ALIGNABLE="true")
    indent(root)
    return tostring(root, encoding="UTF-8", xml_declaration=True)
