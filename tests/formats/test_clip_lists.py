import re

from hypothesis import given
from hypothesis import strategies as st

from clipjury.formats.clip_lists import path_names


def test_names_stay_readable_and_those_that_clash_are_numbered():
    names = ["F", "f", "street fight", "street/fight", "..", "-rf", "CON", "شجار"]
    assert list(path_names(names).values()) == [
        *("F", "f-2", "street_fight", "street_fight-2", "x", "rf", "CON-2", "شجار")
    ]


@given(st.lists(st.text(max_size=200) | st.text("aA-2/ ."), unique=True))
def test_any_names_become_distinct_plain_file_names(names):
    safe = list(path_names(names).values())
    assert len({name.casefold() for name in safe}) == len(names)
    assert all(re.fullmatch(r"[^\W_][\w-]*", name) and len(name.encode()) < 230 for name in safe)
