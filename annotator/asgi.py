"""Django runs as WSGI in a pool of threads; stored files are sent by the event loop.

So Django checks each permission, and a slow video player holds no thread.
"""

import gc

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from starlette.datastructures import MutableHeaders
from starlette.responses import FileResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from annotator import storage

THREADS = 16

django: ASGIApp = WSGIMiddleware(get_wsgi_application(), workers=THREADS)  # type: ignore[assignment, arg-type]


def warm_up() -> None:
    """Load every page before the first request, and spare all that the garbage collector."""
    get_resolver().reverse_dict  # noqa: B018
    gc.freeze()


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    file: FileResponse | None = None

    async def send_unless_file(message: Message) -> None:
        nonlocal file
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            if key := headers.get(storage.SEND_HEADER):
                del headers[storage.SEND_HEADER], headers["content-length"]
                file = FileResponse(storage.local_path(key), headers=headers)
        if file is None:
            await send(message)

    await django(scope, receive, send_unless_file)
    if file is not None:
        await file(scope, receive, send)
