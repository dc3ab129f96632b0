"""A build's or release's JSON, a video at a time: parsed whole, it takes 20 times its size."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import ijson
from pydantic import BaseModel

Model = TypeVar("Model", bound=BaseModel)


def _items(path: Path, prefix: str) -> Iterator[Any]:
    with path.open("rb") as file:
        yield from ijson.items(file, prefix, use_float=True)


def read_head(model: type[Model], path: Path) -> Model:
    """All but the videos."""
    fields = {name: next(_items(path, name)) for name in model.model_fields if name != "videos"}
    return model.model_validate({**fields, "videos": []})


def video_names(path: Path) -> Iterator[str]:
    return _items(path, "videos.item.name")


@dataclass(frozen=True)
class Videos(Generic[Model]):
    """Each pass reads the file again."""

    model: type[Model]
    path: Path
    left_out: Collection[str]

    def __iter__(self) -> Iterator[Model]:
        for video in _items(self.path, "videos.item"):
            if video["name"] not in self.left_out:
                yield self.model.model_validate(video)


def json_lines(head: BaseModel, videos: Iterable[BaseModel]) -> Iterator[str]:
    yield head.model_dump_json(exclude={"videos"}).removesuffix("}") + ',"videos":['
    for number, video in enumerate(videos):
        yield f"{',' if number else ''}\n{video.model_dump_json()}"
    yield "\n]}\n"
