"""Reading the JSON files of builds, runs and releases, each by its pydantic model."""

from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, ValidationError

from clipjury.errors import ClipjuryError

Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], content: bytes, where: object) -> Model:
    try:
        return model.model_validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise ClipjuryError(f"Cannot use {where}. In {place}: {first['msg']}.") from None


class JsonFile(BaseModel):
    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return parse(cls, path.read_bytes(), path)
        except OSError as error:
            raise ClipjuryError(f"Cannot read {path}: {error.strerror}.") from None
