import pytest
from hypothesis import given
from hypothesis import strategies as st

from clipjury.errors import ClipjuryError
from clipjury.formats.times import clock_text, parse_ms, seconds_text


@pytest.mark.parametrize(
    "text",
    [
        "62.5",
        " 62,5 ",
        "1:02.5",
        "01:02,500",
        "0:01:02.5",
        "62.5 s",
        "62500ms",
        "6.25E+01",
        "62.4996",
    ],
)
def test_a_time_is_read_however_it_is_spelt(text):
    assert parse_ms(text) == 62_500


@pytest.mark.parametrize("text", ["1,234.5", "1.234,5", "1 234,5", "1'234.5", "20:34.5"])
def test_thousands_are_read_where_they_are_beyond_doubt(text):
    assert parse_ms(text) == 1_234_500


@pytest.mark.parametrize(
    "text", ["", "-1", "nan", "inf", "1:60", "1:60:00", "0:00:01:12", "12:00:30 AM", "5 frames"]
)
def test_what_is_no_time_is_refused(text):
    with pytest.raises(ClipjuryError, match="is not a time"):
        parse_ms(text)


def test_a_date_in_seconds_is_refused():
    with pytest.raises(ClipjuryError, match="more than 500 hours"):
        parse_ms("1700000000")


@pytest.mark.parametrize(
    ("text", "unit_ms", "mark"), [("1,234", 1000, "."), ("1.234", 1000, ","), ("1.234", 1, ".")]
)
def test_a_number_with_two_readings_is_not_guessed(text, unit_ms, mark):
    with pytest.raises(ClipjuryError, match=r"could be 1\.234 or 1234"):
        parse_ms(text, unit_ms, mark)


def test_times_are_written_briefly_for_files_and_in_full_for_people():
    assert [seconds_text(ms) for ms in (0, 100_000, 62_500)] == ["0", "100", "62.5"]
    assert [clock_text(ms) for ms in (62_500, 3_600_001)] == ["1:02.500", "1:00:00.001"]


@given(st.integers(0, 1_800_000_000))
def test_written_times_read_back(time_ms):
    assert parse_ms(seconds_text(time_ms)) == parse_ms(clock_text(time_ms)) == time_ms


@given(st.text("0123456789.,:e+- ms", max_size=12) | st.text())
def test_any_text_gives_a_time_or_a_plain_error(text):
    try:
        assert 0 <= parse_ms(text) < 2**31
    except ClipjuryError:
        return
