from pathlib import Path

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.api.jobs import JobSerializer
from annotator.api.view import Endpoint, Filtered
from annotator.models import Role, Video
from annotator.pipelines.ingest import ingest
from annotator.queries import videos


class VideoSerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True)

    class Meta:
        model = Video
        fields = [
            *("id", "name", "group", "duration_ms", "playable", "stage", "practice", "stuck"),
            *("ballots_counted", "ballots_wanted", "job"),
        ]


class UploadSerializer(serializers.Serializer):
    file = serializers.FileField()
    name = serializers.CharField(default="", help_text="The file's stem if left out.")
    group = serializers.CharField(default="")


class Videos(Filtered):
    queryset = Video.objects.none()
    serializer_class = VideoSerializer
    filterset_class = videos.VideoFilter
    parser_classes = [MultiPartParser]

    @extend_schema(responses=VideoSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's videos, newest first."""
        project = access.project(self.user, project_id, Role.LEAD)
        return self.paged(self.page_of(videos.library(project)))

    @extend_schema(request=UploadSerializer, responses={201: VideoSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Upload one video. A worker prepares it."""
        project = access.project(self.user, project_id, Role.LEAD)
        body = self.valid(UploadSerializer)
        name = body["name"] or Path(body["file"].name).stem
        video, _ = ingest(project, Path(body["file"].temporary_file_path()), name, body["group"])
        video.refresh_from_db()
        return Response(VideoSerializer(video).data, status.HTTP_201_CREATED)


class OneVideo(Endpoint):
    serializer_class = VideoSerializer

    def get(self, request: Request, video_id: int) -> Response:
        """One video's standing."""
        return Response(VideoSerializer(access.video(self.user, video_id, Role.LEAD)).data)


urlpatterns = [
    path("projects/<int:project_id>/videos/", Videos.as_view(), name="videos"),
    path("videos/<int:video_id>/", OneVideo.as_view(), name="video"),
]
