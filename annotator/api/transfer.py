"""Labels in and out."""

from pathlib import Path

from django.http import Http404, StreamingHttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions.imports import import_labels
from annotator.api.view import Download, Endpoint
from annotator.models import Role
from annotator.pipelines import streams
from annotator.pipelines.exports import FORMATS
from clipjury.formats.labels import read_labels
from clipjury.formats.sheet import ReadOptions


class ImportSerializer(serializers.Serializer):
    file = serializers.FileField()
    close = serializers.BooleanField(default=False)
    reference = serializers.BooleanField(default=False)


class ImportedSerializer(serializers.Serializer):
    kind = serializers.CharField()
    videos = serializers.IntegerField()
    without_footage = serializers.IntegerField()
    new = serializers.IntegerField()
    replaced = serializers.IntegerField()
    unchanged = serializers.IntegerField()


class Import(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ImportSerializer, responses=ImportedSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Marks become ballots; a table becomes rulings, or a reference."""
        project = access.project(self.user, project_id, Role.LEAD)
        body = self.valid(ImportSerializer)
        file = body.pop("file")
        labels = read_labels(Path(file.temporary_file_path()), ReadOptions(name=file.name))
        return Response(ImportedSerializer(import_labels(self.user, project, labels, **body)).data)


class Export(Download):
    @extend_schema(
        parameters=[OpenApiParameter("kind", location="path", enum=list(FORMATS))],
        responses={(200, each.content_type): OpenApiTypes.BINARY for each in FORMATS.values()},
    )
    def get(self, request: Request, project_id: int, kind: str) -> StreamingHttpResponse:
        """The header X-Clipjury-Notes says what was withheld or left out."""
        project = access.project(self.user, project_id, Role.LEAD)
        if kind not in FORMATS:
            raise Http404
        form = FORMATS[kind]
        return download(form.make(self.user, project), form, f"{project}-{kind}")


def download(export: streams.Export, form: streams.Format, stem: str) -> StreamingHttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, stem + form.suffix),
        "X-Clipjury-Notes": " ".join(" ".join(export.notes).split()),
    }
    return StreamingHttpResponse(export.pieces, form.content_type, headers=headers)


urlpatterns = [
    path("projects/<int:project_id>/import/", Import.as_view(), name="import"),
    path("projects/<int:project_id>/export/<slug:kind>/", Export.as_view(), name="export"),
]
