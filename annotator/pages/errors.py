from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from annotator.errors import Locked
from annotator.pages.requests import back
from clipjury.errors import ClipjuryError


def _problem(request: HttpRequest, status: int, heading: str, text: str) -> HttpResponse:
    context = {"heading": heading, "text": text}
    return render(request, "annotator/problem.html", context, status=status)


class RefusalMiddleware(MiddlewareMixin):
    """An action's refusal goes back to the page whose button asked for it."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, ClipjuryError):
            return None
        if request.method != "POST":
            return _problem(
                request, 403 if isinstance(error, Locked) else 400, "That did not work", str(error)
            )
        messages.error(request, str(error))
        return back(request)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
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
