"""Builds: preview, start, follow and delete them."""

from django.urls import include, path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import builds
from annotator.api.jobs import JobSerializer
from annotator.api.view import Endpoint
from annotator.models import Build, Project, Role
from annotator.models.builds import SAMPLING
from annotator.queries import builds as queries
from annotator.queries.build_plan import preview
from clipjury.formats.build_summary import Summary


class BuildSettingsSerializer(serializers.ModelSerializer):
    """Sampling that is left out is the project's; shares and seed, the last build's."""

    val_percent = serializers.IntegerField(required=False, help_text="At first 20.")
    test_percent = serializers.IntegerField(required=False, help_text="At first 0.")
    seed = serializers.IntegerField(required=False)
    fresh_split = serializers.BooleanField(required=False, help_text="Forget earlier sides.")

    class Meta:
        model = Project
        fields = [*SAMPLING, "val_percent", "test_percent", "seed", "fresh_split"]


@extend_schema_field(Summary)  # type: ignore[arg-type]
class SummaryField(serializers.JSONField):
    pass


class BuildPreviewSerializer(serializers.Serializer):
    summary = SummaryField()
    warnings = serializers.ListField(child=serializers.CharField())


class BuildSerializer(serializers.ModelSerializer):
    author = serializers.CharField(allow_null=True)
    job = JobSerializer()
    settings = BuildSettingsSerializer()
    summary = SummaryField(allow_null=True, help_text="Null until it has finished.")
    warnings = serializers.SerializerMethodField()

    class Meta:
        model = Build
        fields = [
            *("id", "number", "created_at", "author", "job"),
            *("settings", "hash", "summary", "warnings"),
        ]

    def get_warnings(self, build: Build) -> list[str]:
        return build.figures.warnings if build.finished else []


class Builds(Endpoint):
    serializer_class = BuildSerializer

    @extend_schema(responses=BuildSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The newest first."""
        project = access.project(self.user, project_id, Role.LEAD)
        return self.paged(self.page_of(queries.of(project)))

    @extend_schema(request=BuildSettingsSerializer, responses={201: BuildSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Start a build. One that no model could be trained on is refused."""
        project = access.project(self.user, project_id, Role.ADMIN)
        build = builds.start_build(project, self.user, **self.valid(BuildSettingsSerializer))
        return Response(BuildSerializer(build).data, status.HTTP_201_CREATED)


class Preview(Endpoint):
    @extend_schema(request=BuildSettingsSerializer, responses=BuildPreviewSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """What a build would hold. Nothing is made."""
        project = access.project(self.user, project_id, Role.ADMIN)
        summary = preview(project, **self.valid(BuildSettingsSerializer))
        return Response({"summary": summary.model_dump(), "warnings": summary.warnings})


class OneBuild(Endpoint):
    serializer_class = BuildSerializer

    def get(self, request: Request, build_id: int) -> Response:
        """A build's settings, job and figures."""
        return Response(BuildSerializer(access.build(self.user, build_id, Role.LEAD)).data)

    def delete(self, request: Request, build_id: int) -> Response:
        """Refused while runs use it."""
        builds.delete_build(access.build(self.user, build_id, Role.ADMIN))
        return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("projects/<int:project_id>/builds/", Builds.as_view(), name="builds"),
    path("projects/<int:project_id>/builds/preview/", Preview.as_view(), name="build-preview"),
    path("builds/<int:build_id>/", OneBuild.as_view(), name="build"),
    path("", include("annotator.api.build_contents")),
    path("", include("annotator.api.paper_tables")),
]
