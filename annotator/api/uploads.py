"""Uploads that survive a break, by the tus 1.0 protocol with its creation and termination."""

from base64 import b64decode
from typing import Any
from uuid import UUID

from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.exceptions import NotFound, UnsupportedMediaType
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import uploads
from annotator.api.videos import VideoSerializer, WishesSerializer, wishes_of
from annotator.api.view import Endpoint
from annotator.models import Role, Upload
from annotator.pipelines.uploads import receive, received_bytes
from clipjury.errors import ClipjuryError
from clipjury.media.recipe import MAX_BYTES

PIECE = "application/offset+octet-stream"


class MetadataSerializer(WishesSerializer):
    filename = serializers.CharField(max_length=1000)


class UploadSerializer(serializers.ModelSerializer):
    received_bytes = serializers.SerializerMethodField()
    video = VideoSerializer(allow_null=True)

    class Meta:
        model = Upload
        fields = ["id", "size_bytes", "received_bytes", "video", "new"]

    def get_received_bytes(self, upload: Upload) -> int:
        return received_bytes(upload)


def _header(name: str, kind: type, description: str) -> OpenApiParameter:
    return OpenApiParameter(name, kind, "header", required=True, description=description)


class Tus(Endpoint):
    @property
    def default_response_headers(self) -> dict[str, str]:
        return {
            **super().default_response_headers,
            "Tus-Resumable": "1.0.0",
            "Tus-Version": "1.0.0",
            "Tus-Extension": "creation,termination",
            "Tus-Max-Size": str(MAX_BYTES),
            "Cache-Control": "no-store",
        }

    def number(self, header: str) -> int:
        text = self.request.headers.get(header, "")
        if not (text.isascii() and text.isdigit() and len(text) < 20):
            raise ClipjuryError(f"The {header} header must be a number of bytes.")
        return int(text)


class Uploads(Tus):
    @extend_schema(
        request=None,
        responses={201: UploadSerializer},
        parameters=[
            _header("Upload-Length", int, "The file's size."),
            _header(
                "Upload-Metadata",
                str,
                "`KEY BASE64` pairs with commas between: `filename`, and any of the `name`, "
                "`group`, `label_class` and `label_use` of a plain upload.",
            ),
        ],
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Announce a file. Send its bytes to the address in `Location`."""
        project = access.project(self.user, project_id, Role.LEAD)
        given = MetadataSerializer(data=self._metadata())
        given.is_valid(raise_exception=True)
        wishes = wishes_of(self.user, project, given.validated_data)
        wishes["filename"] = given.validated_data["filename"]
        upload = uploads.begin(self.user, project, self.number("Upload-Length"), wishes)
        headers = {"Location": reverse("api:upload", args=[upload.pk])}
        return Response(UploadSerializer(upload).data, status.HTTP_201_CREATED, headers=headers)

    def _metadata(self) -> dict[str, Any]:
        text = self.request.headers.get("Upload-Metadata", "")
        pairs = (pair.strip().partition(" ") for pair in text.split(","))
        try:
            return {key: b64decode(value, validate=True).decode() for key, _, value in pairs}
        except ValueError:
            raise ClipjuryError("The values of Upload-Metadata must be UTF-8 in Base64.") from None


class OneUpload(Tus):
    serializer_class = UploadSerializer

    def get(self, request: Request, upload_id: UUID) -> Response:
        """How much has arrived, also as `Upload-Offset`; and the video, once it all has."""
        upload = access.upload(self.user, upload_id)
        body = UploadSerializer(upload).data
        headers = {"Upload-Offset": body["received_bytes"], "Upload-Length": body["size_bytes"]}
        return Response(body, headers=headers)

    @extend_schema(
        request={PIECE: OpenApiTypes.BINARY},
        responses={204: None},
        parameters=[_header("Upload-Offset", int, "How many bytes the server has.")],
    )
    def patch(self, request: Request, upload_id: UUID) -> Response:
        """Send the next bytes. With the last, the file is checked and becomes a video."""
        upload = access.upload(self.user, upload_id)
        if request.content_type != PIECE:
            raise UnsupportedMediaType(request.content_type)
        try:
            receive(upload, self.number("Upload-Offset"), request._request.read)
        except Upload.DoesNotExist:
            raise NotFound("The upload was cancelled.") from None
        except OSError as error:
            raise ClipjuryError(
                f"The server could not store the file: {error.strerror}."
            ) from error
        headers = {"Upload-Offset": str(received_bytes(upload))}
        return Response(status=status.HTTP_204_NO_CONTENT, headers=headers)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, upload_id: UUID) -> Response:
        """Give up, and free what has arrived."""
        uploads.drop(access.upload(self.user, upload_id))
        return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("projects/<int:project_id>/uploads/", Uploads.as_view(), name="uploads"),
    path("uploads/<uuid:upload_id>/", OneUpload.as_view(), name="upload"),
]
