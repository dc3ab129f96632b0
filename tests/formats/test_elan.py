import zipfile

import pympi
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clipjury.algorithms.segments import Mark, normalise
from clipjury.errors import ClipjuryError
from clipjury.formats import elan, sheet
from clipjury.formats.elan import elan_document
from clipjury.formats.marks import read_marks
from clipjury.formats.options import ReadOptions
from tests.algorithms.ballots import ballots_within, seconds

DOCUMENT = elan_document("v", 9000, {"first": seconds((1, 2, "F")), "second": []}).decode()


@pytest.fixture(scope="module")
def real(shared_data):
    return shared_data / "formats/elan-3.0.eaf"


def test_independent_tiers_are_read_as_pympi_reads_them(real):
    ((video, marks),) = read_marks(real).items()
    assert (video, list(marks.ballots)) == ("r03_v20_s5", ["gestures", "text"])
    reference = pympi.Eaf(real)
    for tier, ballot in marks.ballots.items():
        assert ballot == normalise(
            Mark(*row) for row in reference.get_annotation_data_for_tier(tier)
        )


def test_annotations_with_no_times_share_the_time_around_them(real):
    options = ReadOptions(tiers=("text", "words-timesub", "words-symsub"))
    ballots = read_marks(real, options)["r03_v20_s5"].ballots
    # The third sentence's words have no times on either dependent tier.
    start_ms, end_ms, sentence = ballots["text"][2]
    edges = [start_ms + (end_ms - start_ms) * part // 5 for part in range(6)]
    words = list(zip(edges, edges[1:], sentence.split(), strict=False))
    assert ballots["words-symsub"][10:15] == words
    assert ballots["words-timesub"][10:15] == words


def test_a_file_made_by_pympi_keeps_its_media_offset_and_drops_the_unused_default(tmp_path):
    made = pympi.Eaf()
    made.add_linked_file("file:///C:/sound.wav", mimetype="audio/x-wav")
    made.add_linked_file("file:///C:/my%20clip.mp4", mimetype="video/mp4", time_origin=500)
    made.add_tier("rater")
    made.add_annotation("rater", 1000, 2000, "F")
    made.add_annotation("rater", 3000, 4000, "")
    made.to_file(tmp_path / "any.eaf")
    ((video, marks),) = read_marks(tmp_path / "any.eaf").items()
    assert (video, marks.ballots) == ("my clip", {"rater": seconds((1.5, 2.5, "F"))})


@settings(max_examples=40)
@given(
    st.sampled_from(["-abc", "a/b", "<é&>"]),
    st.sampled_from([None, 5000]),
    st.dictionaries(
        st.sampled_from(["default", '"b"']), ballots_within(5000, ["F", "=1<2"]), min_size=1
    ),
)
def test_ballots_survive_a_round_trip_and_pympi_reads_them(saved, video, duration_ms, ballots):
    path = saved(elan_document(video, duration_ms, ballots).decode())
    assert {v: marks[:2] for v, marks in read_marks(path).items()} == {
        video: (duration_ms, ballots)
    }
    theirs = pympi.Eaf(path)
    assert {tier: theirs.get_annotation_data_for_tier(tier) for tier in theirs.tiers} == ballots


def test_a_folder_and_a_zip_of_files_are_read_alike(tmp_path):
    folder = tmp_path / "labels"
    folder.mkdir()
    with zipfile.ZipFile(tmp_path / "labels.zip", "w") as archive:
        for video in "ab":
            (folder / f"{video}.eaf").write_bytes(elan_document(video, None, {"x": []}))
            archive.write(folder / f"{video}.eaf", f"labels/{video}.eaf")
        archive.writestr("__MACOSX/labels/._a.eaf", "\0")
        archive.writestr("labels/a.pfsx", "ELAN's preferences")
    assert list(read_marks(folder)) == ["a", "b"]
    assert read_marks(tmp_path / "labels.zip") == read_marks(folder)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE x [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><x>&b;</x>', "declares a DTD"),
        ('<!DOCTYPE x [<!ENTITY a SYSTEM "labels.csv">]><x>&a;</x>', "declares a DTD"),
        ('<?xml version="1.0"?><html/>', "not an ELAN file"),
        ('<?xml version="1.0" encoding="none"?><x/>', "not sound XML"),
        (DOCUMENT[:-30], "not sound XML.* line"),
        (DOCUMENT.replace("milliseconds", "PAL-frames"), "does not count in milliseconds"),
        (DOCUMENT.replace('"2000"', '"soon"'), "'soon' is no time"),
        (DOCUMENT.replace(' TIME_VALUE="2000"', ""), "tier first, annotation a1: .* no time"),
        (DOCUMENT.replace('"2000"', '"500"'), "annotation a1: The end, 0.5, is not after"),
        (DOCUMENT.replace("TIER_ID", "NAME"), "missing or damaged part .*TIER_ID"),
    ],
)
def test_a_bad_file_is_refused_with_cause_and_place(saved, text, message):
    with pytest.raises(ClipjuryError, match=message):
        read_marks(saved(text))


def test_a_tier_that_is_not_there_is_refused(saved):
    with pytest.raises(ClipjuryError, match=r"no tier 'third'. It has first, second"):
        read_marks(saved(DOCUMENT), ReadOptions(tiers=("third",)))


def test_files_are_measured_before_they_are_parsed_or_unpacked(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(elan, "MAX_TAGS", 5)
    with pytest.raises(ClipjuryError, match="more than 5 tags"):
        read_marks(saved(DOCUMENT))
    monkeypatch.setattr(sheet, "MAX_UNPACKED_BYTES", 100)
    with zipfile.ZipFile(tmp_path / "large.zip", "w") as archive:
        archive.writestr("v.eaf", DOCUMENT)
    with pytest.raises(ClipjuryError, match="when unpacked"):
        read_marks(tmp_path / "large.zip")
