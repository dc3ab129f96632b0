"""How a lead steers videos and ballots."""

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import oversight, sightings
from annotator.api.fields import CountSerializer, IdField, TextField
from annotator.api.view import Endpoint
from annotator.models import Role
from annotator.queries import projects
from annotator.queries.oversight import ballots_to_reopen


class FlagsSerializer(serializers.Serializer):
    excluded = serializers.BooleanField(required=False)
    practice = serializers.BooleanField(required=False)


class SendBackSerializer(serializers.Serializer):
    message = TextField()
    labeller_id = IdField(required=False, help_text="Everyone's ballot if left out.")


class ReopenSerializer(serializers.Serializer):
    message = TextField()
    class_id = IdField(required=False, help_text="Videos on which anyone marked this class.")
    before_version = IdField(required=False, help_text="Ballots made under older guidelines.")


class SetAsideSerializer(serializers.Serializer):
    aside = serializers.BooleanField()


class AdoptSerializer(serializers.Serializer):
    labeller_id = IdField(required=False, help_text="The table's rows if left out.")


class Close(Endpoint):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, video_id: int) -> Response:
        """Vote on the video with the ballots that it has."""
        oversight.close_video(access.video(self.user, video_id, Role.LEAD))
        return Response(status=status.HTTP_204_NO_CONTENT)


class CloseStuck(Endpoint):
    @extend_schema(request=None, responses=CountSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Close every video that has ballots and nobody left to give it to."""
        project = access.project(self.user, project_id, Role.LEAD)
        return Response({"count": oversight.close_stuck(project)})


class OneMore(Endpoint):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, video_id: int) -> Response:
        """Ask for one more ballot. The video leaves the table until it comes."""
        oversight.ask_for_one_more(access.video(self.user, video_id, Role.LEAD))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Flags(Endpoint):
    @extend_schema(request=FlagsSerializer, responses={204: None})
    def patch(self, request: Request, video_id: int) -> Response:
        """Exclude a video or make it a practice video, or undo that."""
        video = access.video(self.user, video_id, Role.LEAD)
        one = video.project.videos.filter(pk=video.pk)
        oversight.set_flags(video.project, one, **self.valid(FlagsSerializer))
        return Response(status=status.HTTP_204_NO_CONTENT)


class SendBack(Endpoint):
    @extend_schema(request=SendBackSerializer, responses=CountSerializer)
    def post(self, request: Request, video_id: int) -> Response:
        """Return the video to its labellers with a message."""
        video = access.video(self.user, video_id, Role.LEAD)
        body = self.valid(SendBackSerializer)
        ballots = video.ballots.all()
        if "labeller_id" in body:
            ballots = ballots.filter(labeller=body["labeller_id"])
        return Response({"count": oversight.send_back(video.project, ballots, body["message"])})


class Reopen(Endpoint):
    @extend_schema(request=ReopenSerializer, responses=CountSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Send back ballots in bulk, by class, by guideline version or both."""
        project = access.project(self.user, project_id, Role.LEAD)
        body = self.valid(ReopenSerializer)
        message = body.pop("message")
        ballots = ballots_to_reopen(self.user, project, **body)
        return Response({"count": oversight.send_back(project, ballots, message)})


class SetAside(Endpoint):
    @extend_schema(request=SetAsideSerializer, responses=CountSerializer)
    def put(self, request: Request, project_id: int, user_id: int) -> Response:
        """Stop counting one labeller's ballots, or count them again."""
        project = access.project(self.user, project_id, Role.LEAD)
        labeller = get_object_or_404(projects.voters(project), pk=user_id)
        count = oversight.set_aside(project, labeller, **self.valid(SetAsideSerializer))
        return Response({"count": count})


class Reference(Endpoint):
    @extend_schema(request=AdoptSerializer, responses={204: None})
    def put(self, request: Request, video_id: int) -> Response:
        """Make the video gold, with the table's rows or one ballot as its answer."""
        video = access.video(self.user, video_id, Role.LEAD)
        sightings.reveal(self.user, video)
        oversight.adopt_as_reference(video, **self.valid(AdoptSerializer))
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, video_id: int) -> Response:
        """Remove the video's reference."""
        oversight.remove_reference(access.video(self.user, video_id, Role.LEAD))
        return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("videos/<int:video_id>/close/", Close.as_view(), name="close"),
    path("videos/<int:video_id>/one-more/", OneMore.as_view(), name="one-more"),
    path("videos/<int:video_id>/flags/", Flags.as_view(), name="flags"),
    path("videos/<int:video_id>/send-back/", SendBack.as_view(), name="send-back"),
    path("videos/<int:video_id>/reference/", Reference.as_view(), name="reference"),
    path("projects/<int:project_id>/close-stuck/", CloseStuck.as_view(), name="close-stuck"),
    path("projects/<int:project_id>/reopen/", Reopen.as_view(), name="reopen"),
    path(
        "projects/<int:project_id>/set-aside/<int:user_id>/", SetAside.as_view(), name="set-aside"
    ),
]
