"""Has yt-dlp speak plain HTTP to its proxy, the stand-in. Its own extractors do all the rest."""

from yt_dlp.networking.common import RequestDirector

_send = RequestDirector.send


def send(director, request):
    request.url = request.url.replace("https://", "http://", 1)
    return _send(director, request)


RequestDirector.send = send
