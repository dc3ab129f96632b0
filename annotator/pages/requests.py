from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme

from annotator.models import User

PAGE_SIZE = 50


class Request(HttpRequest):
    """For annotations: a request that `LoginRequiredMiddleware` has let through."""

    user: User


def page_of(request: HttpRequest, rows: QuerySet[Any], size: int = PAGE_SIZE) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def back(request: HttpRequest) -> HttpResponseRedirect:
    """To the page on which the button was pressed."""
    referrer = request.headers.get("Referer", "")
    ours = url_has_allowed_host_and_scheme(referrer, request.get_host())
    return HttpResponseRedirect(referrer if ours else "/")
