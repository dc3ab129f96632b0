from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import labelling
from annotator.api.fields import (
    MAX_MARKS,
    MAX_TEXT,
    IdField,
    MarkSerializer,
    MillisecondsField,
    TextField,
)
from annotator.api.footage import FootageSerializer
from annotator.api.view import Endpoint
from annotator.models import Assignment, Note, Role, User, Video
from annotator.queries import labelling as queries


class WatchedField(serializers.ListField):
    child = serializers.ListField(child=MillisecondsField(), min_length=2, max_length=2)


class GuidelineChangeSerializer(serializers.Serializer):
    class_id = serializers.IntegerField(allow_null=True)
    before = serializers.CharField()
    after = serializers.CharField()


class ProgressSerializer(serializers.Serializer):
    done = serializers.IntegerField()
    left = serializers.IntegerField()


class TaskSerializer(serializers.Serializer):
    video = FootageSerializer(source="assignment.video")
    marks = MarkSerializer(source="assignment.draft", many=True)
    watched = WatchedField(source="assignment.watched")
    version = serializers.IntegerField(source="assignment.version")
    submitted = serializers.BooleanField()
    locked = serializers.BooleanField()
    practice = serializers.BooleanField(source="assignment.video.practice")
    message = serializers.CharField()
    guideline_changes = GuidelineChangeSerializer(many=True)
    progress = ProgressSerializer()


# Made once: making a serializer takes longer than the request that uses it.
_TASK = TaskSerializer()


def task_data(labeller: User, video: Video) -> dict[str, Any]:
    return _TASK.to_representation(queries.task(labeller, video))


class NextSerializer(serializers.Serializer):
    after = IdField(required=False, help_text="Hold a second video, other than this one.")


class DraftSerializer(serializers.Serializer):
    marks = MarkSerializer(many=True, max_length=MAX_MARKS)  # type: ignore[call-arg]
    version = IdField(required=False, help_text="The one edited. If it is stale you get a 409.")
    watched = WatchedField(required=False, max_length=MAX_MARKS)
    worked_ms = MillisecondsField(required=False, help_text="Time at work since the last save.")
    labeller_id = IdField(
        required=False, help_text="Whose work this is. If another is logged in, you get a 401."
    )


_DRAFT = DraftSerializer()


def _own_draft(labeller: User, request: Request) -> labelling.Draft:
    body = _DRAFT.to_internal_value(request.data)
    # On a shared computer, an editor left open goes on saving after someone else has logged in.
    if body.pop("labeller_id", labeller.pk) != labeller.pk:
        raise NotAuthenticated("These marks are someone else's. Log in as them to save them.")
    return labelling.Draft(**body)


class SavedSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    has_place = serializers.BooleanField(help_text="False once the place has gone to another.")


class SubmittedSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    revision = serializers.IntegerField()
    counted = serializers.BooleanField()


class SkipSerializer(serializers.Serializer):
    reason = serializers.ChoiceField(Note.SkipReason.choices)
    text = TextField()


class NewNoteSerializer(serializers.Serializer):
    at_ms = MillisecondsField()
    text = serializers.CharField(max_length=MAX_TEXT)


class GuidelineReadSerializer(serializers.Serializer):
    version = IdField()


class Next(Endpoint):
    @extend_schema(request=NextSerializer, responses={200: TaskSerializer, 204: None})
    def post(self, request: Request, project_id: int) -> Response:
        """The video that you hold, or a new one; 204 when none is left for you."""
        project = access.project(self.user, project_id, Role.LABELLER)
        video = labelling.take_next(self.user, project, **self.valid(NextSerializer))
        if video is None:
            return Response(status=status.HTTP_204_NO_CONTENT)
        return Response(task_data(self.user, video))


class Task(Endpoint):
    serializer_class = TaskSerializer

    def get(self, request: Request, video_id: int) -> Response:
        """A video that you were given, with your own marks."""
        return Response(task_data(self.user, access.video_to_label(self.user, video_id)))


class Draft(Endpoint):
    @extend_schema(request=DraftSerializer, responses=SavedSerializer)
    def put(self, request: Request, video_id: int) -> Response:
        """Save your marks without handing them in."""
        video = access.video_to_label(self.user, video_id)
        draft = _own_draft(self.user, request)
        saved = labelling.save_draft(self.user, video, draft)
        has_place = saved.state != Assignment.State.LAPSED
        return Response({"version": saved.version, "has_place": has_place})


class Ballot(Endpoint):
    @extend_schema(request=DraftSerializer, responses=SubmittedSerializer)
    def post(self, request: Request, video_id: int) -> Response:
        """Hand in your ballot, or revise it. No marks means "watched, nothing here"."""
        video = access.video_to_label(self.user, video_id)
        draft = _own_draft(self.user, request)
        saved, ballot = labelling.submit_ballot(self.user, video, draft)
        counted = ballot.status == ballot.Status.COUNTED
        return Response({"version": saved.version, "revision": ballot.revision, "counted": counted})


class Skip(Endpoint):
    @extend_schema(request=SkipSerializer, responses={204: None})
    def post(self, request: Request, video_id: int) -> Response:
        """Pass the video on to someone else."""
        video = access.video_to_label(self.user, video_id)
        labelling.skip(self.user, video, **self.valid(SkipSerializer))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Notes(Endpoint):
    @extend_schema(request=NewNoteSerializer, responses={201: NewNoteSerializer})
    def post(self, request: Request, video_id: int) -> Response:
        """Write to the leads about a moment of the video."""
        video = access.video_to_label(self.user, video_id)
        note = labelling.write_note(self.user, video, **self.valid(NewNoteSerializer))
        return Response(NewNoteSerializer(note).data, status.HTTP_201_CREATED)


class GuidelineRead(Endpoint):
    @extend_schema(request=GuidelineReadSerializer, responses={204: None})
    def post(self, request: Request, project_id: int) -> Response:
        """Say that you have read the changes up to this version."""
        project = access.project(self.user, project_id, Role.LABELLER)
        labelling.acknowledge_guideline(self.user, project, **self.valid(GuidelineReadSerializer))
        return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("projects/<int:project_id>/next/", Next.as_view(), name="next"),
    path("projects/<int:project_id>/guideline/read/", GuidelineRead.as_view(), name="read"),
    path("videos/<int:video_id>/task/", Task.as_view(), name="task"),
    path("videos/<int:video_id>/draft/", Draft.as_view(), name="draft"),
    path("videos/<int:video_id>/ballot/", Ballot.as_view(), name="ballot"),
    path("videos/<int:video_id>/skip/", Skip.as_view(), name="skip"),
    path("videos/<int:video_id>/notes/", Notes.as_view(), name="write-note"),
]
