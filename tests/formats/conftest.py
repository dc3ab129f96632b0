import pytest


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Saves text, or lines of it, and gives the file's path."""
    path = tmp_path_factory.mktemp("formats") / "labels.csv"

    def save(lines, encoding="utf-8"):
        path.write_bytes("".join(lines).encode(encoding))
        return path

    return save
