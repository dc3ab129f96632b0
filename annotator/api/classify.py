"""New footage: a video goes in, and a run's scores for each window come out."""

from pathlib import Path

from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access, storage
from annotator.actions import classifications
from annotator.api.fields import IdField
from annotator.api.jobs import JobSerializer
from annotator.api.view import Download, Endpoint
from annotator.models import Classification, Role, User
from annotator.pipelines import classify
from clipjury.errors import ClipjuryError
from clipjury.formats.windows import segment_lines

JSON_LINES = "application/x-ndjson"


class FootageSerializer(serializers.Serializer):
    file = serializers.FileField()


class ClassificationSerializer(serializers.ModelSerializer):
    run_id = IdField()
    job = JobSerializer()

    class Meta:
        model = Classification
        fields = ["id", "run_id", "name", "created_at", "duration_ms", "job"]


def _finished(user: User, classification_id: int) -> Classification:
    footage = access.classification(user, classification_id)
    if not footage.windows_key:
        raise ClipjuryError(f"{footage} has not been classified yet. Wait for its job to end.")
    return footage


class Classifications(Endpoint):
    queryset = Classification.objects.none()
    serializer_class = ClassificationSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(responses=ClassificationSerializer(many=True))
    def get(self, request: Request, run_id: int) -> Response:
        """The videos that were given to this run, newest first."""
        run = access.run(self.user, run_id, Role.LEAD)
        return self.paged(self.page_of(run.classifications.select_related("job")))

    @extend_schema(request=FootageSerializer, responses={201: ClassificationSerializer})
    def post(self, request: Request, run_id: int) -> Response:
        """Upload a video for a worker to classify. It does not join the project."""
        run = access.run(self.user, run_id, Role.LEAD)
        file = self.valid(FootageSerializer)["file"]
        footage = classify.accept(run, Path(file.temporary_file_path()), file.name)
        return Response(ClassificationSerializer(footage).data, status.HTTP_201_CREATED)


class OneClassification(Endpoint):
    serializer_class = ClassificationSerializer

    def get(self, request: Request, classification_id: int) -> Response:
        """How far it has come."""
        footage = access.classification(self.user, classification_id)
        return Response(ClassificationSerializer(footage).data)

    def delete(self, request: Request, classification_id: int) -> Response:
        """Delete the video and its scores."""
        classifications.delete(access.classification(self.user, classification_id))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Windows(Download):
    smoothed = False

    @extend_schema(responses={(200, JSON_LINES): OpenApiTypes.BINARY})
    def get(self, request: Request, classification_id: int) -> StreamingHttpResponse:
        """JSON Lines as `clipjury classify` writes them, with times in seconds."""
        footage = _finished(self.user, classification_id)
        classifications.reveal(self.user, footage)
        lines = classify.stored_lines(footage)
        return StreamingHttpResponse(
            segment_lines(lines) if self.smoothed else lines,
            JSON_LINES,
            headers={"Content-Disposition": content_disposition_header(True, f"{footage}.jsonl")},
        )


class Play(Download):
    @extend_schema(responses={(200, "video/mp4"): OpenApiTypes.BINARY})
    def get(self, request: Request, classification_id: int) -> HttpResponse:
        """The browser's copy of the video."""
        return storage.response(_finished(self.user, classification_id).playable_key, "video/mp4")


ONE = "classifications/<int:classification_id>/"
urlpatterns = [
    path("runs/<int:run_id>/classifications/", Classifications.as_view(), name="classifications"),
    path(ONE, OneClassification.as_view(), name="classification"),
    path(f"{ONE}windows/", Windows.as_view(), name="classification-windows"),
    path(f"{ONE}segments/", Windows.as_view(smoothed=True), name="classification-segments"),
    path(f"{ONE}play/", Play.as_view(), name="classification-play"),
]
