import pytest

from annotator import environment
from clipjury.errors import ClipjuryError


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CLIPJURY_CACHE_GB", "lots"),
        ("CLIPJURY_LEASE_SECONDS", "0"),
        ("CLIPJURY_URL", "example.org"),
        ("DATABASE_URL", "mysql://root:secret@db"),
        ("REDIS_URL", "localhost"),
    ],
)
def test_a_mistyped_variable_is_named_and_its_value_is_not(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ClipjuryError, match=name) as refusal:
        environment.read()
    assert "secret" not in str(refusal.value)


def test_an_empty_variable_is_unset_and_a_level_has_any_case(monkeypatch):
    monkeypatch.setenv("CLIPJURY_CACHE_GB", "")
    monkeypatch.setenv("CLIPJURY_LOG_LEVEL", "info")
    found = environment.read()
    assert (found.CLIPJURY_CACHE_GB, found.CLIPJURY_LOG_LEVEL) == (50, "INFO")
