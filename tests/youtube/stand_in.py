"""A local proxy that answers as YouTube does, in the shapes that yt-dlp's extractors read.

It forwards nothing. An ID in `REFUSALS` is refused as YouTube would; any other is a video.
"""

import io
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import ffmpeg
from PIL import Image

from clipjury.media import command
from tests.videos import numbered_video

PLAYLIST = "PLcrowds0123456789"
LISTED = ["listed00001", "-listed0002"]
FOUND = {"found000001": "0:03", "found000002": "1:02:03", "-found00003": None}
LICENCE = "Creative Commons Attribution license (reuse allowed)"

REFUSALS = {
    "private0000": ("LOGIN_REQUIRED", "Private video", "Sign in if you've been granted access"),
    "removed0000": ("ERROR", "Video unavailable", "This video has been removed by the uploader"),
    "agegated000": ("LOGIN_REQUIRED", "Sign in to confirm your age", ""),
    "region00000": (
        "UNPLAYABLE",
        "Video unavailable",
        "The uploader has not made this video available in your country",
    ),
    "members0000": ("UNPLAYABLE", "Join this channel to get access to members-only content", ""),
    "upcoming000": ("LIVE_STREAM_OFFLINE", "This live event will begin in 3 hours.", ""),
    "limited0000": (
        "UNPLAYABLE",
        "Video unavailable",
        "This content isn't available, try again later.",
    ),
    "botcheck000": ("LOGIN_REQUIRED", "Sign in to confirm you’re not a bot", ""),
}
DETAILS = {
    "live0000000": {"isLive": True, "lengthSeconds": "0"},
    "toolong0000": {"lengthSeconds": "50000"},
    "cutshort000": {"lengthSeconds": "60"},
}
STATUSES = {"http429only": 429, "http503only": 503}
# The itag, type and height of each. Only 136 and 140 can be fetched.
FORMATS = [
    (137, 'video/mp4; codecs="avc1.640028"', 1080),
    (247, 'video/webm; codecs="vp9"', 720),
    (136, 'video/mp4; codecs="avc1.4d401f"', 720),
    (134, 'video/mp4; codecs="avc1.4d401e"', 360),
    (251, 'audio/webm; codecs="opus"', None),
    (140, 'audio/mp4; codecs="mp4a.40.2"', None),
]


def text(words):
    return {"simpleText": words}


def entry(video_id, length="0:03"):
    """One with no length is live."""
    live = [{"thumbnailOverlayTimeStatusRenderer": {"style": "LIVE"}}]
    return {
        "videoId": video_id,
        "title": text(f"<b>Crowd</b> {video_id}"),
        "ownerText": text("City cameras"),
        **({"lengthText": text(length)} if length else {"thumbnailOverlays": live}),
    }


def player(video_id, signed_in):
    if video_id in REFUSALS and not (signed_in and video_id == "agegated000"):
        status, reason, more = REFUSALS[video_id]
        screen = {"playerErrorMessageRenderer": {"reason": text(reason), "subreason": text(more)}}
        return {"playabilityStatus": {"status": status, "reason": reason, "errorScreen": screen}}
    formats = [
        {
            "itag": itag,
            "mimeType": kind,
            "url": f"https://rr1.googlevideo.com/videoplayback?id={video_id}&itag={itag}",
            **({"height": height, "width": height * 16 // 9} if height else {"audioChannels": 2}),
        }
        for itag, kind, height in FORMATS
    ]
    changed = video_id == "changed0000"
    details = {"videoId": video_id, "title": f"Crowd {video_id}", "lengthSeconds": "3"}
    return {
        "playabilityStatus": {"status": "OK"},
        "videoDetails": {**details, **DETAILS.get(video_id, {})},
        "microformat": {"playerMicroformatRenderer": {"uploadDate": "2019-05-06"}},
        "streamingData": {"newFormats" if changed else "adaptiveFormats": formats},
    }


def watch_data():
    rows = [{"metadataRowRenderer": {"title": text("License"), "contents": [text(LICENCE)]}}]
    about = {
        "owner": {"videoOwnerRenderer": {"title": text("City cameras")}},
        "metadataRowContainer": {"metadataRowContainerRenderer": {"rows": rows}},
    }
    results = {"results": {"contents": [{"videoSecondaryInfoRenderer": about}]}}
    return {"contents": {"twoColumnWatchNextResults": {"results": results}}}


def sections(items):
    return {"sectionListRenderer": {"contents": [{"itemSectionRenderer": {"contents": items}}]}}


def list_data(url):
    if PLAYLIST not in url and "/@cameras/videos" not in url:
        alert = {"type": "ERROR", "text": text("The playlist does not exist.")}
        return {"alerts": [{"alertRenderer": alert}]}
    content = sections([{"videoRenderer": entry(video_id)} for video_id in LISTED])
    tab = {"selected": True, "title": "Videos", "content": content}
    return {"contents": {"twoColumnBrowseResultsRenderer": {"tabs": [{"tabRenderer": tab}]}}}


def search_data():
    items = [{"videoRenderer": entry(*found)} for found in FOUND.items()]
    return {"contents": {"twoColumnSearchResultsRenderer": {"primaryContents": sections(items)}}}


def page(data, player_response=None):
    script = f"var ytInitialData = {json.dumps(data)};"
    if player_response:
        script += f"var ytInitialPlayerResponse = {json.dumps(player_response)};"
    return f"<html><script>{script}</script></html>".encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        size = int(self.headers.get("Content-Length", 0))
        asked = {name: values[0] for name, values in parse_qs(url.query).items()}
        asked |= json.loads(self.rfile.read(size) or "{}")
        self.server.requests.append((url.hostname, url.path, asked, self.headers.get("Cookie", "")))
        video_id = asked.get("v") or asked.get("videoId") or asked.get("id")
        if video_id == "stalled0000":
            self.rfile.read()  # until the other side hangs up
            return
        body = None if video_id in STATUSES else self.answer(url.path, asked, video_id)
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        self.send_response(200 if body else STATUSES.get(video_id, 404))
        too_large = video_id == "toolarge000" and url.path == "/videoplayback"
        self.send_header("Content-Length", str(10**11 if too_large else len(body or b"")))
        self.end_headers()
        self.wfile.write(body or b"")

    def do_POST(self):
        self.do_GET()

    def answer(self, path, asked, video_id):
        signed_in = "LOGIN_INFO=" in self.headers.get("Cookie", "")
        if path == "/watch":
            return page(watch_data(), player(video_id, signed_in))
        if path == "/youtubei/v1/player":
            return player(video_id, signed_in)
        if path == "/youtubei/v1/search":
            return search_data()
        if path == "/videoplayback":
            return self.server.streams.get(asked["itag"])
        if path.startswith("/embed/"):
            client = {"clientName": "WEB_EMBEDDED_PLAYER", "clientVersion": "1"}
            return f"ytcfg.set({json.dumps({'INNERTUBE_CONTEXT': {'client': client}})});".encode()
        if path.startswith("/vi/"):
            Image.new("RGB", (320, 180), "teal").save(jpeg := io.BytesIO(), "JPEG")
            return jpeg.getvalue()
        return page(list_data(self.path)) if path.startswith(("/playlist", "/@")) else page({})

    def log_message(self, *_):
        pass


@contextmanager
def stand_in(folder):
    """Gives the server: its `environment` sends yt-dlp there, and `requests` is what came."""
    numbered_video(folder / "picture.mp4", rate="10", seconds=3)
    sound = command.write(folder / "sound.m4a", ffmpeg.input("sine=d=3", f="lavfi"))
    command.run(sound, 3000, lambda _: None)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        files = {"136": "picture.mp4", "140": "sound.m4a"}
        server.streams = {itag: (folder / name).read_bytes() for itag, name in files.items()}
        server.requests = []
        server.environment = {
            "CLIPJURY_YOUTUBE_PROXY": f"http://127.0.0.1:{server.server_port}",
            "PYTHONPATH": str(Path(__file__).parent / "plugin"),
            "XDG_CACHE_HOME": str(folder),
        }
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
