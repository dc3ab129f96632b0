"""What every endpoint starts from."""

from typing import Any, cast

from django.db.models import QuerySet
from django_filters.rest_framework import DjangoFilterBackend
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from annotator.models import User


class Endpoint(GenericAPIView):
    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def valid(self, serializer: type[BaseSerializer], **options: Any) -> Any:
        """The request's body, or a 400 that says what is wrong with it."""
        body = serializer(data=self.request.data, **options)
        body.is_valid(raise_exception=True)
        return body.validated_data

    def asked(self, serializer: type[BaseSerializer]) -> Any:
        """The same for the query string."""
        query = serializer(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        return query.validated_data

    def page_of(self, rows: QuerySet[Any]) -> list[Any]:
        """The page that the query string asks for, after the filters that it names."""
        return list(self.paginate_queryset(self.filter_queryset(rows)) or [])

    def paged(self, page: list[Any]) -> Response:
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class Filtered(Endpoint):
    """Takes the filters of its `filterset_class` from the query string."""

    filter_backends = [DjangoFilterBackend]


class Download(Endpoint):
    """Answers with a file, whatever the client says that it accepts; errors are still JSON."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)
