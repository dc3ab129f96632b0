"""The environment variables that the settings are made from. docs/settings.md explains them."""

import os
from importlib.util import find_spec
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, PositiveFloat, PositiveInt, ValidationError

from clipjury.errors import ClipjuryError

_Level = Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"]


class Environment(BaseModel):
    CLIPJURY_HOME: str = ""
    CLIPJURY_SECRET_KEY: str = ""
    CLIPJURY_URL: str = Field("", pattern=r"^https?://[^/\s]+/?$", examples=["https://HOST"])
    DATABASE_URL: str = Field(
        "",
        pattern=r"^(postgres|postgresql|sqlite)://",
        examples=["postgres://USER:PASSWORD@HOST/NAME"],
    )
    REDIS_URL: str = Field("", pattern=r"^(rediss?|redis\+socket)://", examples=["redis://HOST"])
    CLIPJURY_EMAIL_URL: str = Field(
        "",
        pattern=r"^(smtp(s|\+tls|\+ssl)?|\w+mail)://",
        examples=["smtp+tls://USER:PASSWORD@HOST"],
    )
    CLIPJURY_EMAIL_FROM: str = ""
    CLIPJURY_S3_BUCKET: str = ""
    CLIPJURY_CACHE_GB: PositiveFloat = Field(50, allow_inf_nan=False)
    CLIPJURY_TRAIN_PROCESSES: PositiveInt = 1
    CLIPJURY_LEASE_SECONDS: int = Field(30, ge=3)
    CLIPJURY_METRICS_TOKEN: str = ""
    CLIPJURY_LOG_LEVEL: Annotated[_Level, BeforeValidator(str.upper)] = "WARNING"


def read() -> Environment:
    """An empty variable counts as unset. No value is repeated: it may hold a password."""
    if os.environ.get("CLIPJURY_S3_BUCKET") and not find_spec("boto3"):
        raise ClipjuryError("CLIPJURY_S3_BUCKET needs boto3. Install it: pip install '.[s3]'")
    try:
        return Environment.model_validate({k: v for k, v in os.environ.items() if v})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        examples = Environment.model_fields[name].examples
        reason = f"It should look like {examples[0]}" if examples else fault["msg"]
        raise ClipjuryError(f"The environment variable {name} is wrong. {reason}.") from None
