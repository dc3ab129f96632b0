"""The project's lists for leads: the table, the queue of disputes, and labellers' notes."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import oversight, rulings, sightings
from annotator.api.fields import CountSerializer, StretchSerializer, TextField
from annotator.api.view import Endpoint, Filtered
from annotator.models import Dispute, Instance, Role
from annotator.queries import table
from clipjury.algorithms.vote import Part


class OnVideoSerializer(serializers.Serializer):
    video_id = serializers.IntegerField()
    video = serializers.CharField(source="video.name")


class InstanceSerializer(OnVideoSerializer, StretchSerializer):
    class_id = serializers.IntegerField(source="label_class_id")
    class_name = serializers.CharField(source="label_class.name")
    support = serializers.IntegerField(help_text="The fewest ballots behind any moment of it.")
    ballots = serializers.IntegerField()
    ruled = serializers.BooleanField()
    from_sliver = serializers.BooleanField()


class PartSerializer(StretchSerializer):
    leading = serializers.ListField(
        child=serializers.IntegerField(allow_null=True), help_text="Class IDs; null is nothing."
    )

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return super().to_representation(Part(*instance))


class DisputeSerializer(OnVideoSerializer, StretchSerializer):
    parts = PartSerializer(many=True)
    samples = serializers.IntegerField(help_text="The most samples that a ruling could add.")
    stale_ruling = serializers.BooleanField(help_text="A ruling whose ballots have changed.")


class NoteSerializer(OnVideoSerializer):
    id = serializers.IntegerField()
    author = serializers.CharField()
    at_ms = serializers.IntegerField()
    skip_reason = serializers.CharField()
    text = serializers.CharField()
    answer = serializers.CharField()
    answered_by = serializers.CharField(allow_null=True)


class AnswerSerializer(serializers.Serializer):
    answer = TextField()


class Table(Filtered):
    queryset = Instance.objects.none()
    serializer_class = InstanceSerializer
    filterset_class = table.InstanceFilter

    @extend_schema(responses=InstanceSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The annotation table."""
        page = self.page_of(table.instances(access.project(self.user, project_id, Role.LEAD)))
        sightings.record(self.user, (row.video_id for row in page))
        return self.paged(page)


class Disputes(Filtered):
    queryset = Dispute.objects.none()
    serializer_class = DisputeSerializer
    filterset_class = table.DisputeFilter

    @extend_schema(responses=DisputeSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The queue: those that decide the most samples first."""
        page = self.page_of(table.disputes(access.project(self.user, project_id, Role.LEAD)))
        sightings.record(self.user, (row.video_id for row in page))
        return self.paged(page)


class LeaveOut(Filtered):
    queryset = Dispute.objects.none()
    filterset_class = table.DisputeFilter

    @extend_schema(request=None, responses=CountSerializer, filters=True)
    def post(self, request: Request, project_id: int) -> Response:
        """Rule nothing on every dispute that the filters match."""
        project = access.project(self.user, project_id, Role.LEAD)
        matching = self.filter_queryset(table.disputes(project))
        return Response({"count": rulings.leave_out(self.user, project, matching)})


class JoinGaps(Filtered):
    queryset = Dispute.objects.none()
    filterset_class = table.DisputeFilter

    @extend_schema(request=None, responses=CountSerializer, filters=True)
    def post(self, request: Request, project_id: int) -> Response:
        """Give each matching gap between two instances of one class to that class."""
        project = access.project(self.user, project_id, Role.LEAD)
        matching = self.filter_queryset(table.disputes(project))
        return Response({"count": rulings.join_gaps(self.user, project, matching)})


class Notes(Endpoint):
    serializer_class = NoteSerializer

    @extend_schema(responses=NoteSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Notes and skips that have no answer, less those on videos withheld from you."""
        project = access.project(self.user, project_id, Role.LEAD)
        return self.paged(self.page_of(table.open_notes_for(self.user, project)))


class Answer(Endpoint):
    @extend_schema(request=AnswerSerializer, responses=NoteSerializer)
    def put(self, request: Request, note_id: int) -> Response:
        """Answer a note. An empty answer marks it as read."""
        note = access.note(self.user, note_id)
        oversight.answer_note(self.user, note, **self.valid(AnswerSerializer))
        return Response(NoteSerializer(note).data)


urlpatterns = [
    path("projects/<int:project_id>/table/", Table.as_view(), name="table"),
    path("projects/<int:project_id>/disputes/", Disputes.as_view(), name="disputes"),
    path("projects/<int:project_id>/disputes/leave-out/", LeaveOut.as_view(), name="leave-out"),
    path("projects/<int:project_id>/disputes/join-gaps/", JoinGaps.as_view(), name="join-gaps"),
    path("projects/<int:project_id>/notes/", Notes.as_view(), name="notes"),
    path("notes/<int:note_id>/answer/", Answer.as_view(), name="answer"),
]
