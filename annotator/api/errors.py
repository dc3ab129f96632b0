from typing import Any

from django.http import Http404
from rest_framework import status
from rest_framework.exceptions import NotFound
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.errors import Conflict, Locked
from clipjury.errors import ClipjuryError


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Http404):
        error = NotFound("This does not exist, or your role may not see or do it.")
    if not isinstance(error, ClipjuryError):
        return exception_handler(error, context)
    statuses = {Conflict: status.HTTP_409_CONFLICT, Locked: status.HTTP_403_FORBIDDEN}
    return Response({"detail": str(error)}, statuses.get(type(error), status.HTTP_400_BAD_REQUEST))
