"""The paper's tables 2 to 5 as downloads: a build's counts, and the scores of runs."""

from django.http import HttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from annotator import access
from annotator.api.run_results import ChosenSerializer
from annotator.api.view import Download
from annotator.models import Role
from annotator.queries import builds, run_scores
from clipjury.formats.score_tables import TABLES, Table, counts_table

TYPES = {"csv": "text/csv; charset=utf-8", "tex": "application/x-tex; charset=utf-8"}
RESPONSES = {(200, kind): OpenApiTypes.BINARY for kind in TYPES.values()}


class TableFormatSerializer(serializers.Serializer):
    format = serializers.ChoiceField(list(TYPES), default="csv")


class TableSerializer(ChosenSerializer, TableFormatSerializer):
    table = serializers.ChoiceField(list(TABLES), default="accuracy")


def _download(table: Table, stem: str, ending: str) -> HttpResponse:
    return HttpResponse(
        table.csv() if ending == "csv" else table.latex(),
        TYPES[ending],
        headers={"Content-Disposition": content_disposition_header(True, f"{stem}.{ending}")},
    )


class Counts(Download):
    @extend_schema(parameters=[TableFormatSerializer], responses=RESPONSES)
    def get(self, request: Request, build_id: int) -> HttpResponse:
        """The paper's table 2: samples and instances by class and side."""
        build = access.build(self.user, build_id, Role.LEAD)
        builds.refuse_unfinished(build)
        stem = f"{build.project}-counts-{build.number}"
        ending = self.asked(TableFormatSerializer)["format"]
        return _download(counts_table(build.figures), stem, ending)


class Tables(Download):
    @extend_schema(parameters=[TableSerializer], responses=RESPONSES)
    def get(self, request: Request, project_id: int) -> HttpResponse:
        """The paper's tables 3, 4 and 5, or further scores, for one run or several."""
        project = access.project(self.user, project_id, Role.LEAD)
        asked = self.asked(TableSerializer)
        entries = run_scores.entries(run_scores.chosen_runs(project, asked["run"]), asked["side"])
        stem = f"{project}-{asked['side']}-{asked['table']}"
        return _download(TABLES[asked["table"]](entries), stem, asked["format"])


urlpatterns = [
    path("builds/<int:build_id>/counts/", Counts.as_view(), name="build-counts"),
    path("projects/<int:project_id>/runs/tables/", Tables.as_view(), name="runs-tables"),
]
