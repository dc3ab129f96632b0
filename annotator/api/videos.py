"""The library, plain uploads and screening."""

from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import folder_labels, library, screening, sightings
from annotator.api.fields import CountSerializer, IdField, MillisecondsField
from annotator.api.footage import MediaFile
from annotator.api.jobs import JobSerializer
from annotator.api.view import Endpoint, Filtered
from annotator.models import Project, Role, User, Video
from annotator.pipelines import cleanup
from annotator.pipelines.ingest import ingest
from annotator.queries import disk, videos
from clipjury.formats.index import read_index
from clipjury.formats.options import ReadOptions

MAX_CHOSEN = 20_000


class VideoSerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True)

    class Meta:
        model = Video
        fields = [
            *("id", "name", "group", "duration_ms", "playable", "stage", "practice", "stuck"),
            *("ballots_counted", "ballots_wanted", "job", "priority", "event", "offset_ms"),
            *("source", "title", "channel", "date", "licence", "link", "query"),
        ]


class WishesSerializer(serializers.Serializer):
    name = serializers.CharField(
        default="",
        allow_blank=True,
        help_text="The file's stem if left out. A lost video's ID gives it this footage.",
    )
    group = serializers.CharField(default="", allow_blank=True)
    label_class = serializers.CharField(
        default="", allow_blank=True, help_text="The name of the whole video's class."
    )
    label_use = serializers.ChoiceField(folder_labels.USES, default="reference")


class FileSerializer(WishesSerializer):
    file = serializers.FileField(allow_empty_file=True)


def wishes_of(author: User, project: Project, body: dict[str, Any]) -> dict[str, Any]:
    """The arguments for `ingest`."""
    named = body["label_class"]
    label = folder_labels.plan(author, project, [named], body["label_use"]) if named else None
    return {"name": body["name"], "group": body["group"], "label": label}


class Videos(Filtered):
    queryset = Video.objects.none()
    serializer_class = VideoSerializer
    filterset_class = videos.VideoFilter
    parser_classes = [MultiPartParser]

    @extend_schema(responses=VideoSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's videos, newest first."""
        project = access.project(self.user, project_id, Role.LEAD)
        page = self.page_of(videos.library(project))
        if request.query_params.get("class_id"):
            sightings.record(self.user, (video.pk for video in page))
        return self.paged(page)

    @extend_schema(request=FileSerializer, responses={201: VideoSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Upload one video in one request. A worker prepares it."""
        project = access.project(self.user, project_id, Role.LEAD)
        body = self.valid(FileSerializer)
        file, wishes = body["file"], wishes_of(self.user, project, body)
        received = Path(file.temporary_file_path())
        video, _ = ingest(project, received, filename=file.name, move=True, **wishes)
        video.refresh_from_db()
        return Response(VideoSerializer(video).data, status.HTTP_201_CREATED)


class OneVideo(Endpoint):
    serializer_class = VideoSerializer

    def get(self, request: Request, video_id: int) -> Response:
        """One video's standing."""
        return Response(VideoSerializer(access.video(self.user, video_id, Role.LEAD)).data)


class Thumbnail(MediaFile):
    """The middle tile of the filmstrip."""

    key_field, content_type = "thumbnail_key", "image/jpeg"


class ChosenSerializer(serializers.Serializer):
    videos = serializers.ListField(child=IdField(), max_length=MAX_CHOSEN)


class VideoChangesSerializer(ChosenSerializer):
    priority = serializers.IntegerField(
        required=False, min_value=-library.MAX_PRIORITY, max_value=library.MAX_PRIORITY
    )
    group = serializers.CharField(source="given_group", required=False, allow_blank=True)
    event = serializers.CharField(required=False, allow_blank=True)
    excluded = serializers.BooleanField(required=False)
    practice = serializers.BooleanField(required=False)


class DeleteVideosSerializer(ChosenSerializer):
    dry_run = serializers.BooleanField(default=False, help_text="Only say what would go.")


class VideoDeletionSerializer(CountSerializer):
    ballots = serializers.IntegerField()
    freed_bytes = serializers.IntegerField()
    builds = serializers.SerializerMethodField(help_text="By number. They keep their frames.")

    def get_builds(self, deletion: disk.Deletion) -> list[int]:
        return [build.number for build in deletion.builds]


class Bulk(Endpoint):
    def chosen(
        self, project_id: int, serializer: type[ChosenSerializer]
    ) -> tuple[Project, QuerySet[Video], dict[str, Any]]:
        project = access.project(self.user, project_id, Role.LEAD)
        body = self.valid(serializer)
        return project, videos.by_ids(project, body.pop("videos")), body


class ChangeVideos(Bulk):
    @extend_schema(request=VideoChangesSerializer, responses=CountSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Set these fields on all of these videos. An empty group or event undoes it."""
        project, chosen, changes = self.chosen(project_id, VideoChangesSerializer)
        return Response({"count": library.change(project, chosen, **changes)})


class IndexSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="CSV or xlsx, with the columns `video` and `group`.")


class GroupedSerializer(serializers.Serializer):
    videos = serializers.IntegerField()
    groups = serializers.IntegerField()
    unlisted = serializers.IntegerField(help_text="Videos for which the file has no group.")


class GroupVideos(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(request=IndexSerializer, responses=GroupedSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Give videos the groups that a file has for them."""
        project = access.project(self.user, project_id, Role.LEAD)
        file = self.valid(IndexSerializer)["file"]
        index = read_index(Path(file.temporary_file_path()), ReadOptions(name=file.name))
        return Response(GroupedSerializer(library.give_groups(project, index)).data)


class RetryVideos(Bulk):
    @extend_schema(request=ChosenSerializer, responses=CountSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Queue again the downloads and preparations that failed."""
        _, chosen, _ = self.chosen(project_id, ChosenSerializer)
        return Response({"count": library.retry(chosen)})


class DeleteVideos(Bulk):
    @extend_schema(request=DeleteVideosSerializer, responses=VideoDeletionSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Delete videos with their labels, and free their files."""
        project, chosen, body = self.chosen(project_id, DeleteVideosSerializer)
        deletion = disk.deletion(chosen)
        if not body["dry_run"]:
            library.delete(project, chosen)
            cleanup.free()
        return Response(VideoDeletionSerializer(deletion).data)


class DiskUseSerializer(serializers.Serializer):
    originals_bytes = serializers.IntegerField()
    derived_bytes = serializers.IntegerField()
    free_bytes = serializers.IntegerField()


class DiskUse(Endpoint):
    serializer_class = DiskUseSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """What the project's videos take, and what the server has left."""
        project = access.project(self.user, project_id, Role.LEAD)
        return Response(DiskUseSerializer(disk.disk_use(project)).data)


class ScreeningSerializer(serializers.Serializer):
    decision = serializers.ChoiceField(screening.DECISIONS)
    start_ms = MillisecondsField(default=None, help_text="Keep only from here.")
    end_ms = MillisecondsField(default=None, help_text="Keep only up to here.")


class Screen(Endpoint):
    @extend_schema(request=ScreeningSerializer, responses=VideoSerializer)
    def post(self, request: Request, video_id: int) -> Response:
        """Keep, limit or reject a video whose stage is `screening`, or undo that."""
        video = access.video(self.user, video_id, Role.LEAD)
        screening.decide(video, **self.valid(ScreeningSerializer))
        video.refresh_from_db()
        return Response(VideoSerializer(video).data)


urlpatterns = [
    path("projects/<int:project_id>/videos/", Videos.as_view(), name="videos"),
    path("projects/<int:project_id>/videos/change/", ChangeVideos.as_view(), name="change-videos"),
    path("projects/<int:project_id>/videos/groups/", GroupVideos.as_view(), name="group-videos"),
    path("projects/<int:project_id>/videos/retry/", RetryVideos.as_view(), name="retry-videos"),
    path("projects/<int:project_id>/videos/delete/", DeleteVideos.as_view(), name="delete-videos"),
    path("projects/<int:project_id>/disk-use/", DiskUse.as_view(), name="disk-use"),
    path("videos/<int:video_id>/", OneVideo.as_view(), name="video"),
    path("videos/<int:video_id>/thumbnail/", Thumbnail.as_view(), name="thumbnail"),
    path("videos/<int:video_id>/screening/", Screen.as_view(), name="screen"),
]
