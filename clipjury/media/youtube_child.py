"""yt-dlp in a process of its own: one JSON request in, JSON Lines out. See `youtube.py`."""

import io
import json
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from types import SimpleNamespace
from typing import Any

import imageio_ffmpeg
from yt_dlp import YoutubeDL
from yt_dlp.utils import YoutubeDLError

from clipjury.media import recipe
from clipjury.media.youtube_failures import Cause, YouTubeFailed, cause_of
from clipjury.media.youtube_links import is_video_id

OPTIONS = {
    "allowed_extractors": ["youtube", "youtube:tab", "youtube:search_url"],
    "format": "bv*+ba/b",
    # The best H.264 at up to 720p, with AAC: a browser plays that as it is.
    "format_sort": ["vcodec:h264", "res:720", "acodec:aac"],
    "merge_output_format": "mp4",
    "skip_unavailable_fragments": False,
    "extractor_args": {"youtube": {"raise_incomplete_data": ["true"]}},
    "geo_bypass": False,
    "fixup": "never",
    "socket_timeout": 20,
    "extractor_retries": 1,
    "retries": 5,
    "fragment_retries": 5,
    "noprogress": True,
    "color": "never",
}
UNFINISHED_STREAMS = ("is_live", "is_upcoming", "post_live")
MAX_THUMBNAIL_BYTES = 100_000


def send(**message: Any) -> None:
    print(json.dumps(message), flush=True)


def entries(ydl: YoutubeDL, url: str, most: int, thumbnails: bool) -> list[dict[str, Any]]:
    listed = ydl.extract_info(url, download=False, process=False)
    if listed["_type"] == "url":  # a channel may send viewers to its regional one
        listed = ydl.extract_info(listed["url"], download=False, process=False)
    videos = (e for e in listed.get("entries", ()) if is_video_id(e.get("id") or ""))
    found = [
        {
            "id": entry["id"],
            "title": entry.get("title") or entry["id"],
            "channel": entry.get("channel") or "",
            "duration_ms": round(1000 * (entry.get("duration") or 0)) or None,
            "live": entry.get("live_status") in UNFINISHED_STREAMS,
        }
        for entry in islice(videos, most)
    ]
    if thumbnails:
        with ThreadPoolExecutor(8) as pool:
            pictures = pool.map(lambda entry: thumbnail(ydl, entry["id"]), found)
            for entry, picture in zip(found, pictures, strict=True):
                entry["thumbnail"] = picture
    return found


def thumbnail(ydl: YoutubeDL, video_id: str) -> str:
    try:
        with ydl.urlopen(f"https://i.ytimg.com/vi/{video_id}/mqdefault.jpg") as response:
            jpeg = response.read(MAX_THUMBNAIL_BYTES)
    except YoutubeDLError:
        return ""
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


def download(ydl: YoutubeDL, url: str, folder: str) -> dict[str, Any]:
    info = ydl.extract_info(url, download=False, process=False)
    if info.get("live_status") in UNFINISHED_STREAMS:
        raise YouTubeFailed(Cause.LIVE)
    if (info.get("duration") or 0) * 1000 > recipe.MAX_DURATION_MS:
        raise YouTubeFailed(Cause.TOO_LONG)
    last_sent = 0.0

    def on_progress(status: dict[str, Any]) -> None:
        nonlocal last_sent
        total = status.get("total_bytes") or status.get("total_bytes_estimate")
        # yt-dlp's own `max_filesize` sees one piece at a time, and then skips with no error.
        if (total or 0) > recipe.MAX_BYTES:
            raise YouTubeFailed(Cause.TOO_LARGE)
        # The sound comes after the picture, and is a small part of the whole.
        is_picture = status["info_dict"].get("vcodec") != "none"
        if total and is_picture and time.monotonic() > last_sent + 0.5:
            last_sent = time.monotonic()
            send(progress=min(1, status.get("downloaded_bytes", 0) / total))

    ydl.add_progress_hook(on_progress)
    ydl.params["outtmpl"]["default"] = "video.%(ext)s"
    ydl.params["paths"] = {"home": folder}
    info = ydl.process_ie_result(info)
    return {
        "path": info["requested_downloads"][0]["filepath"],
        "duration_s": info.get("duration"),
        "title": info.get("title") or "",
        "channel": info.get("channel") or info.get("uploader") or "",
        "date": info.get("upload_date"),
        "licence": info.get("license") or "",
    }


def main() -> None:
    request = json.loads(input())
    log: list[str] = []
    cookies = request.pop("cookies")
    options = {
        **OPTIONS,
        "logger": SimpleNamespace(debug=lambda _: None, warning=log.append, error=log.append),
        "proxy": request.pop("proxy") or None,
        "cookiefile": io.StringIO(cookies) if cookies else None,
        "ffmpeg_location": imageio_ffmpeg.get_ffmpeg_exe(),
    }
    try:
        with YoutubeDL(options) as ydl:
            send(result=(download if "folder" in request else entries)(ydl, **request))
    except YouTubeFailed as failure:
        send(cause=failure.cause.name, details="")
    except (YoutubeDLError, OSError) as error:
        warnings = "\n".join(log)
        send(cause=cause_of(str(error), warnings).name, details=f"{warnings}\n{error}")


if __name__ == "__main__":
    main()
