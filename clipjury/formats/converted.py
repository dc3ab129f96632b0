"""Other tools' labels are rewritten as a sheet of marks or a table, and then read like one."""

from collections import Counter
from typing import TYPE_CHECKING, Any, TypeVar

from clipjury.errors import ClipjuryError
from clipjury.formats import sheet as sheets
from clipjury.formats.sheet import Row, Sheet
from clipjury.formats.times import seconds_text

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")

Stretch = tuple[int, int, str]  # start_ms, end_ms, class


class Converted:
    def __init__(self, name: str, format_title: str, by_labeller: bool) -> None:
        header = ["video", "start", "end", "class", "duration", *["labeller"] * by_labeller]
        fields = {column: [at] for at, column in enumerate(header)}
        self.sheet = Sheet(name, header, fields, ".", format=format_title)
        self.left_out: Counter[str] = Counter()
        self._places: list[str] = []

    def add(
        self,
        place: str,
        video: str,
        stretch: Stretch | None,
        duration_ms: int | None = None,
        labeller: str = "",
    ) -> None:
        """With no stretch, the row is an empty ballot."""
        if len(self._places) >= sheets.MAX_ROWS:
            raise sheets.too_large(self.sheet.name, f"{sheets.MAX_ROWS:,} labels")
        mark = [*map(seconds_text, stretch[:2]), stretch[2].strip()] if stretch else [""] * 3
        duration = seconds_text(duration_ms) if duration_ms else ""
        cells = [video.strip(), *mark, duration, labeller.strip()]
        self.sheet.rows.append(Row(self._number(place), cells[: len(self.sheet.header)]))

    def problem(self, place: str, why: str) -> None:
        self.sheet.problems.append((self._number(place), why))

    def done(self) -> Sheet:
        self.sheet.places = self._places
        if left_out := [f"{what} ({count:,})" for what, count in self.left_out.items() if count]:
            self.sheet.notes.append(f"Left out: {', '.join(left_out)}.")
        return self.sheet

    def _number(self, place: str) -> int:
        self._places.append(place)
        return len(self._places) - 1


def validated(shape: "TypeAdapter[T]", document: Any, name: str, format_title: str) -> T:
    from pydantic import ValidationError

    try:
        return shape.validate_python(document)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = "/".join(str(step)[:40] for step in first["loc"])
        raise ClipjuryError(
            f"{name} is not as {format_title} writes it, at /{where}: {first['msg']}. "
            "Correct that, or export it again."
        ) from None
