from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import guidelines
from annotator.api.fields import MAX_TEXT, IdField, MarkSerializer, StretchSerializer, TextField
from annotator.api.view import Endpoint
from annotator.models import Example, Role


class GuidelineSerializer(serializers.Serializer):
    version = IdField(help_text="When publishing: the version that you started from.")
    text = TextField()
    classes = serializers.DictField(
        child=serializers.CharField(max_length=MAX_TEXT, allow_blank=True),
        default=dict,
        help_text="Each class's text, by its ID.",
    )


class ExampleSerializer(StretchSerializer):
    id = serializers.IntegerField()
    class_id = serializers.IntegerField(source="label_class_id")
    url = serializers.SerializerMethodField()

    def get_url(self, example: Example) -> str:
        return reverse("api:play", args=[example.video_id])


class Guideline(Endpoint):
    serializer_class = GuidelineSerializer

    def put(self, request: Request, project_id: int) -> Response:
        """Publish a new version."""
        project = access.project(self.user, project_id, Role.LEAD)
        body = self.valid(GuidelineSerializer)
        new = guidelines.publish(self.user, project, body["text"], body["classes"], body["version"])
        return Response(GuidelineSerializer(new).data)


class Examples(Endpoint):
    @extend_schema(request=MarkSerializer, responses={201: ExampleSerializer})
    def post(self, request: Request, video_id: int) -> Response:
        """Show labellers a stretch of this video as an example of a class."""
        video = access.video(self.user, video_id, Role.LEAD)
        example = guidelines.add_example(video, self.valid(MarkSerializer))
        return Response(ExampleSerializer(example).data, status.HTTP_201_CREATED)


class OneExample(Endpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, example_id: int) -> Response:
        """Stop showing an example."""
        guidelines.remove_example(access.example(self.user, example_id))
        return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("projects/<int:project_id>/guideline/", Guideline.as_view(), name="guideline"),
    path("videos/<int:video_id>/examples/", Examples.as_view(), name="examples"),
    path("examples/<int:example_id>/", OneExample.as_view(), name="example"),
]
