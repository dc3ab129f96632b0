"""The audit log. Actions say what was done; the request in hand says by whom."""

from collections.abc import Callable
from contextvars import ContextVar

from django.http import HttpRequest, HttpResponse

from annotator.models import AuditEntry, Project, User

_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)


def middleware(view: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    # The request and not its user, whom a token's check sets only later.
    def remember(request: HttpRequest) -> HttpResponse:
        reset = _request.set(request)
        try:
            return view(request)
        finally:
            _request.reset(reset)

    return remember


def record(text: str, project: Project | None = None, actor: User | None = None) -> None:
    """`actor` is for what people do before they are logged in."""
    request = _request.get()
    AuditEntry.objects.create(
        text=text,
        project=project,
        actor=str(actor or (request.user if request else "")),
        address=request.META.get("REMOTE_ADDR", "")[:64] if request else "",
    )
