"""A video's bytes, and what a player needs to know of them."""

from typing import Any

from django.http import Http404, HttpResponse
from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from annotator import access, storage
from annotator.api.view import Download
from annotator.models import Video


class FilmstripSerializer(serializers.Serializer):
    url = serializers.CharField()
    interval_ms = serializers.IntegerField()
    count = serializers.IntegerField()
    columns = serializers.IntegerField()
    tile_width = serializers.IntegerField()
    tile_height = serializers.IntegerField()


class FootageSerializer(serializers.Serializer):
    # Labellers get this, so it has no name: a file's name can tell its class.
    id = serializers.IntegerField()
    duration_ms = serializers.IntegerField()
    width = serializers.IntegerField(source="media.width")
    height = serializers.IntegerField(source="media.height")
    frame_rate = serializers.FloatField(source="media.frame_rate")
    has_audio = serializers.BooleanField(source="media.has_audio")
    url = serializers.SerializerMethodField()
    frame_times_url = serializers.SerializerMethodField()
    filmstrip = serializers.SerializerMethodField()

    def get_url(self, video: Video) -> str:
        return reverse("api:play", args=[video.pk])

    def get_frame_times_url(self, video: Video) -> str:
        return reverse("api:frame-times", args=[video.pk])

    @extend_schema_field(FilmstripSerializer(allow_null=True))
    def get_filmstrip(self, video: Video) -> dict[str, Any] | None:
        layout = video.media and video.media.filmstrip
        return {"url": reverse("api:filmstrip", args=[video.pk]), **layout} if layout else None


class MediaFile(Download):
    key_field = ""
    content_type = ""

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, video_id: int) -> HttpResponse:
        key = getattr(access.video_to_watch(self.user, video_id).media, self.key_field)
        if not key:
            raise Http404
        return storage.response(key, self.content_type)


class Play(MediaFile):
    """The browser's copy. Range requests work."""

    key_field, content_type = "playable_key", "video/mp4"


class Filmstrip(MediaFile):
    """One JPEG of tiles; tile i shows the time i × interval_ms."""

    key_field, content_type = "filmstrip_key", "image/jpeg"


class FrameTimes(MediaFile):
    """Each frame's time in milliseconds, rounded up, as little-endian uint32."""

    key_field, content_type = "frame_times_key", "application/octet-stream"


urlpatterns = [
    path("videos/<int:video_id>/play/", Play.as_view(), name="play"),
    path("videos/<int:video_id>/filmstrip/", Filmstrip.as_view(), name="filmstrip"),
    path("videos/<int:video_id>/frame-times/", FrameTimes.as_view(), name="frame-times"),
]
