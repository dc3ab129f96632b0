"""Inside a build: its samples, how it differs from another, and its exports."""

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access, storage
from annotator.actions.builds import note_sightings
from annotator.api.fields import IdField, MillisecondsField, StretchSerializer
from annotator.api.transfer import download
from annotator.api.view import Download, Endpoint
from annotator.models import Role
from annotator.pipelines.build_exports import BUILD_FORMATS
from annotator.pipelines.build_sample import sample_key
from annotator.queries import build_contents, builds
from clipjury.algorithms.groups import SIDES


class SampleSerializer(serializers.Serializer):
    video = serializers.CharField(help_text="Its ID in the build.")
    first_frame = IdField()


class ListedSampleSerializer(SampleSerializer):
    side = serializers.CharField()
    class_index = serializers.IntegerField(help_text="Into the summary's classes.")


class SampleFilterSerializer(serializers.Serializer):
    side = serializers.ChoiceField(SIDES, required=False)
    class_index = IdField(required=False)
    min_length_ms = MillisecondsField(required=False, help_text="Of the sample's instance.")
    below_length_ms = MillisecondsField(required=False)


class CompareSerializer(serializers.Serializer):
    to = IdField(required=False, help_text="A build's ID. If left out, the table as it is now.")


class ChangedSerializer(serializers.Serializer):
    name = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()


class BuildInstanceSerializer(StretchSerializer):
    class_name = serializers.CharField(source="label")


class VideoChangeSerializer(serializers.Serializer):
    video = serializers.CharField()
    kind = serializers.CharField(help_text="added, removed or changed")
    facts = ChangedSerializer(many=True)
    lost = BuildInstanceSerializer(many=True)
    gained = BuildInstanceSerializer(many=True)


class BuildChangesSerializer(serializers.Serializer):
    same = serializers.BooleanField(help_text="Without `to`: the build is up to date.")
    settings = ChangedSerializer(many=True)
    videos = VideoChangeSerializer(many=True)
    withheld = serializers.IntegerField(help_text="Changed videos that you may not see.")


class Samples(Endpoint):
    serializer_class = ListedSampleSerializer

    @extend_schema(parameters=[SampleFilterSerializer], responses=ListedSampleSerializer(many=True))
    def get(self, request: Request, build_id: int) -> Response:
        """The header X-Clipjury-Withheld counts the videos that you may not see."""
        build = access.build(self.user, build_id, Role.LEAD)
        manifest, withheld = build_contents.manifest_for(self.user, build)
        matching = build_contents.Samples(manifest, **self.asked(SampleFilterSerializer))
        page = list(self.paginate_queryset(matching) or [])
        note_sightings(self.user, build.project, (sample.video for sample in page))
        response = self.paged(page)
        response["X-Clipjury-Withheld"] = withheld
        return response


class Sample(Download):
    @extend_schema(
        parameters=[SampleSerializer], responses={(200, "video/mp4"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, build_id: int) -> HttpResponse:
        """The frames that a model gets for the window that starts at this frame."""
        build = access.build(self.user, build_id, Role.LEAD)
        query = self.asked(SampleSerializer)
        source = get_object_or_404(build.sources.select_related("store"), name=query["video"])
        return storage.response(sample_key(source, query["first_frame"]), "video/mp4")


class Changes(Endpoint):
    @extend_schema(parameters=[CompareSerializer], responses=BuildChangesSerializer)
    def get(self, request: Request, build_id: int) -> Response:
        """What differs in another build, or would in a new one with this one's settings."""
        build = access.build(self.user, build_id, Role.LEAD)
        to = self.asked(CompareSerializer).get("to")
        other = None if to is None else get_object_or_404(builds.finished(build.project), pk=to)
        found, withheld = build_contents.changes_for(self.user, build, other)
        note_sightings(self.user, build.project, (change.video for change in found.videos))
        same = not (found.settings or found.videos or withheld)
        return Response(
            BuildChangesSerializer({**found._asdict(), "same": same, "withheld": withheld}).data
        )


class Export(Download):
    @extend_schema(
        parameters=[OpenApiParameter("build_format", location="path", enum=list(BUILD_FORMATS))],
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, build_id: int, build_format: str) -> StreamingHttpResponse:
        """The header X-Clipjury-Notes says what was withheld."""
        build = access.build(self.user, build_id, Role.LEAD)
        if not (form := BUILD_FORMATS.get(build_format)):
            raise Http404
        stem = f"{build.project}-{build_format}-{build.number}"
        return download(form.make(self.user, build), form.of_latest, stem)


urlpatterns = [
    path("builds/<int:build_id>/samples/", Samples.as_view(), name="build-samples"),
    path("builds/<int:build_id>/sample/", Sample.as_view(), name="build-sample"),
    path("builds/<int:build_id>/changes/", Changes.as_view(), name="build-changes"),
    path(
        "builds/<int:build_id>/export/<slug:build_format>/", Export.as_view(), name="build-export"
    ),
]
