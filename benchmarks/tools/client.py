import json
from http.client import HTTPConnection
from typing import Any, Protocol

import httpx


class Client:
    """A logged-in person who opens a fresh connection for each request, at little cost of its own.

    Keep-alive would add 40 ms to each of Label Studio's answers.
    """

    def __init__(self, session: httpx.Client) -> None:
        self.port, self.cookies = session.base_url.port, dict(session.cookies.items())
        self.headers = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
            "X-CSRFToken": self.cookies["csrftoken"],
            "Content-Type": "application/json",
            "Connection": "close",
        }

    def fetch(self, method: str, path: str, body: Any = None) -> bytes:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=600)
        try:
            payload = None if body is None else json.dumps(body).encode()
            connection.request(method, path, payload, self.headers)
            response = connection.getresponse()
            content = response.read()
        finally:
            connection.close()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path} gave {response.status}: {content[:200]!r}")
        return content

    def call(self, method: str, path: str, body: Any = None) -> Any:
        return json.loads(self.fetch(method, path, body))


class Tool(Protocol):
    """The steps that both tools have."""

    url: str
    labellers: list[Client]

    def list_videos(self) -> None: ...
    def export(self) -> None: ...
    def next(self, labeller: Client) -> int: ...
    def open(self, labeller: Client, video_id: int) -> None: ...
    def save(self, labeller: Client, video_id: int) -> None: ...
    def submit(self, labeller: Client, video_id: int) -> None: ...
