"""Why YouTube gave no video, told from what yt-dlp says."""

import re
from enum import Enum

from clipjury.errors import ClipjuryError
from clipjury.media import recipe

_FILE = "If you have a copy, add it in this video's place."
_COOKIES = "An admin can supply the cookies of an account that may watch it."


class Cause(Enum):
    PRIVATE = f"The video is private. {_COOKIES}"
    MEMBERS = f"The video is for paying viewers only. {_COOKIES}"
    AGE = f"The video is age-restricted. {_COOKIES}"
    REGION = f"The video is blocked in the server's country. {_FILE}"
    REMOVED = f"The video was removed from YouTube, or never existed. {_FILE}"
    NO_LIST = "The playlist or channel does not exist, is private or has no such videos."
    LIVE = "This is a live stream or a premiere that has not ended. Try again once it has."
    TOO_LONG = (
        f"The video is longer than the limit of {recipe.MAX_DURATION_MS // 3_600_000} hours. "
        "Add a part of it as a file."
    )
    TOO_LARGE = (
        f"The video is larger than the limit of {recipe.MAX_BYTES // 10**9} GB. "
        "Add a part of it as a file."
    )
    RATE = "YouTube is limiting this server's requests. Waiting helps, as do an admin's cookies."
    NETWORK = "YouTube could not be reached. Check the server's connection."
    DISK = "The disk filled up during the download. Free some space and try again."
    OUTDATED = (
        "yt-dlp could not read YouTube's answer, so it is probably out of date. An admin can run: "
        "pip install -U 'yt-dlp[default,deno]'"
    )


# The first that matches counts: YouTube puts "Video unavailable" before most other reasons.
_ERRORS = {
    Cause.DISK: r"No space left|Disk quota",
    Cause.RATE: r"rate-limited|not a bot|captcha|HTTP Error 429",
    Cause.NO_LIST: r"\[youtube:tab\].*(does not (exist|have)|private|terminated|Error 40[04])",
    Cause.PRIVATE: r"Private video|video is private",
    Cause.AGE: r"confirm your age|age-restricted|inappropriate for some users",
    Cause.MEMBERS: r"members-only|channel's members|requires payment|Premium|DRM protected",
    Cause.REGION: r"in your country|geo restriction",
    Cause.LIVE: r"live event|Premieres in|Premiere will",
    Cause.REMOVED: r"Video unavailable|video is unavailable|been removed|terminated|no longer avai",
}
# yt-dlp only warns of a request that failed, and then gives up for lack of what it would have got.
_WARNINGS = {
    Cause.RATE: r"HTTP Error 429",
    Cause.NETWORK: r"(Transport|Proxy|SSL)Error|HTTP Error 5\d\d|timed out|Incomplete|Got error",
}


class YouTubeFailed(ClipjuryError):
    def __init__(self, cause: Cause, details: str = "") -> None:
        super().__init__(cause.value)
        self.cause, self.details = cause, details


def cause_of(error: str, warnings: str) -> Cause:
    for patterns, text in ((_ERRORS, error), (_WARNINGS, f"{warnings}\n{error}")):
        for cause, pattern in patterns.items():
            if re.search(pattern, text, re.IGNORECASE):
                return cause
    return Cause.OUTDATED
