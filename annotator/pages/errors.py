import errno
import logging

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import DisallowedHost
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from annotator.errors import Locked, StorageError
from annotator.pages.requests import back
from clipjury.errors import ClipjuryError

logger = logging.getLogger(__name__)


def _problem(request: HttpRequest, status: int, heading: str, text: str) -> HttpResponse:
    context = {"heading": heading, "text": text}
    return render(request, "annotator/problem.html", context, status=status)


class RefusalMiddleware(MiddlewareMixin):
    """An action's refusal goes back to the page whose button asked for it."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if _is_outage(error):
            logger.error("A request could not be served: %s", error)
            return _bare(request, 503, "The storage is away or the disk is full. Try again soon.")
        if not isinstance(error, ClipjuryError):
            return None
        if request.method != "POST":
            return _problem(
                request, 403 if isinstance(error, Locked) else 400, "That did not work", str(error)
            )
        messages.error(request, str(error))
        return back(request)


def _is_outage(error: Exception) -> bool:
    disk_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return disk_full or isinstance(error, OperationalError | InterfaceError | StorageError)


def _is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def _bare(request: HttpRequest, status: int, text: str) -> HttpResponse:
    """Without a template, whose frame would ask the database who is logged in."""
    if _is_api(request):
        return JsonResponse({"detail": text}, status=status)
    return HttpResponse(text, "text/plain; charset=utf-8", status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    text = "The request was malformed or too large."
    if isinstance(exception, DisallowedHost):
        text = f"This server answers only as {settings.PUBLIC_URL}, which is its CLIPJURY_URL."
    return _bare(request, 400, text)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if _is_api(request):
        return _bare(request, 404, "There is no such route. /api/v1/schema/ lists them all.")
    return _problem(
        request, 404, "Nothing here", "This page does not exist, or is not yours to see."
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _problem(request, 403, "Not allowed", str(exception))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _problem(
        request,
        403,
        "That form was out of date",
        "Go back, reload the page and try again. If this server is behind a proxy, its admin "
        "must set CLIPJURY_URL to the address that you see.",
    )
