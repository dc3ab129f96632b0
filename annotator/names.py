import unicodedata

from django.db.models import Model

from clipjury.errors import ClipjuryError


def checked_name(text: str, what: str, model: type[Model], field: str) -> str:
    """A name fit for a table's cell, a command line and the column that will hold it."""
    name = text.strip()
    limit = model._meta.get_field(field).max_length  # type: ignore[union-attr]
    if not name:
        raise ClipjuryError(f"{what} cannot be empty.")
    if limit and len(name) > limit:
        raise ClipjuryError(f"{what} can have at most {limit} characters: {name[:30]!r}… has more.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise ClipjuryError(f"{what} cannot hold control characters, as {name!r} does.")
    return name
