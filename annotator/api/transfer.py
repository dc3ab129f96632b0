"""Labels in and out."""

from pathlib import Path
from typing import Any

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
from annotator.api.jobs import JobSerializer
from annotator.api.view import Download, Endpoint
from annotator.models import Role
from annotator.pipelines import import_job, imports, streams
from annotator.pipelines.exports import FORMATS
from clipjury.formats.options import ReadOptions
from clipjury.formats.times import parse_fps


class NamesField(serializers.ListField):
    child = serializers.CharField()


class PairsField(NamesField):
    def to_internal_value(self, data: Any) -> Any:
        pairs = [text.partition("=") for text in super().to_internal_value(data)]
        if not all(equals for _, equals, _ in pairs):
            raise serializers.ValidationError("Each needs an = sign.")
        return {left: right for left, _, right in pairs}


class ImportSerializer(serializers.Serializer):
    file = serializers.FileField()
    dry_run = serializers.BooleanField(default=False, help_text="Only say what would happen.")
    close = serializers.BooleanField(default=False, help_text="Vote with too few ballots.")
    reference = serializers.BooleanField(default=False, help_text="Keep it out of the table.")
    unknown_classes = serializers.ChoiceField(
        imports.UnknownClasses.choices, default=imports.UnknownClasses.REFUSE.value
    )
    no_download = serializers.BooleanField(default=False, help_text="For Kinetics.")
    columns = PairsField(required=False, help_text="Each OURS=THEIRS, such as video=ID.")
    classes = PairsField(required=False, help_text="Each OLD=NEW.")
    labellers = PairsField(required=False, help_text="Each OLD=NEW; OLD= leaves one out.")
    ignore = NamesField(required=False, help_text="Classes whose rows are left out.")
    prefer = NamesField(required=False, help_text="Where classes overlap, the first wins.")
    tiers = NamesField(required=False, help_text="For ELAN.")
    fps = serializers.CharField(required=False, help_text="For a file that counts frames.")
    sheet = serializers.CharField(default="", help_text="For a workbook with several tables.")


class ImportedSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text="ballots, rulings or references")
    videos = serializers.IntegerField()
    without_footage = serializers.IntegerField()
    new = serializers.IntegerField()
    replaced = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    withheld = serializers.IntegerField()
    closed = serializers.IntegerField()
    short = serializers.IntegerField(help_text="Videos that still have too few ballots.")
    overrun = serializers.IntegerField(help_text="Videos with a mark over 1 s past their end.")
    downloads = serializers.IntegerField()
    new_videos = NamesField()
    new_classes = NamesField()
    new_accounts = NamesField()


class ClassMatchSerializer(serializers.Serializer):
    name = serializers.CharField()
    rows = serializers.IntegerField()
    outcome = serializers.CharField(help_text="matched, added, ignored or unknown")
    target = serializers.CharField()


class BadRowSerializer(serializers.Serializer):
    place = serializers.CharField()
    why = serializers.CharField()


class ImportPreviewSerializer(serializers.Serializer):
    error = serializers.CharField(allow_null=True, help_text="Why a dry run would be refused.")
    result = ImportedSerializer(allow_null=True)
    job = JobSerializer(allow_null=True, help_text="For a large import, which is not done yet.")
    format = serializers.CharField()
    columns = serializers.DictField(child=serializers.CharField())
    offers = serializers.DictField(
        child=NamesField(), help_text="The options that matter for this file, with their choices."
    )
    classes = ClassMatchSerializer(many=True)
    problems = BadRowSerializer(many=True, help_text=f"The first {imports.PROBLEMS_LISTED}.")
    problem_count = serializers.IntegerField()
    notes = NamesField()


class Import(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=ImportSerializer, responses=dict.fromkeys([200, 202], ImportPreviewSerializer)
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Marks become ballots; a table becomes rulings, or a reference. All of it, or nothing.

        A large import is checked and then queued: the status is 202, and `job` is to be followed.
        """
        project = access.project(self.user, project_id, Role.LEAD)
        body = self.valid(ImportSerializer)
        options = ReadOptions(
            columns=body.get("columns", {}),
            classes=body.get("classes", {}),
            labellers=body.get("labellers", {}),
            ignore=frozenset(body.get("ignore", ())),
            prefer=tuple(body.get("prefer", ())),
            fps=parse_fps(body["fps"]) if body.get("fps") else None,
            tiers=tuple(body.get("tiers", ())),
            sheet=body["sheet"],
            name=body["file"].name,
        )
        choices = imports.Choices(
            options,
            body["close"],
            body["reference"],
            unknown_classes=body["unknown_classes"],
            download=not body["no_download"],
        )
        file = Path(body["file"].temporary_file_path())
        found = imports.preview(self.user, project, file, choices)
        if not body["dry_run"]:
            found.job = import_job.start(self.user, project, file, choices, found.accepted())
        return Response(ImportPreviewSerializer(found).data, 202 if found.job else 200)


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
