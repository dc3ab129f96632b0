"""One video as a lead sees it, and rulings."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import rulings, sightings
from annotator.api.fields import MAX_MARKS, IdField, MarkSerializer, StretchSerializer, TextField
from annotator.api.footage import FootageSerializer
from annotator.api.suspects import SuspectSerializer
from annotator.api.table import DisputeSerializer, NoteSerializer, PartSerializer
from annotator.api.videos import VideoSerializer
from annotator.api.view import Endpoint
from annotator.models import Ballot, BallotRevision, Role, User, Video
from annotator.queries import review
from clipjury.algorithms import vote


class RevisionSerializer(serializers.ModelSerializer):
    marks = MarkSerializer(many=True)

    class Meta:
        model = BallotRevision
        fields = ["number", "marks", "blind", "imported", "guideline_version", "created_at"]


class BallotSerializer(serializers.ModelSerializer):
    labeller = serializers.CharField()
    marks = MarkSerializer(many=True)
    counts = serializers.BooleanField()
    revisions = RevisionSerializer(many=True)

    class Meta:
        model = Ballot
        fields = [
            *("id", "labeller", "labeller_id", "marks", "counts", "status", "set_aside", "blind"),
            "revisions",
        ]


class VotedSerializer(MarkSerializer):
    support = serializers.IntegerField()
    ruled = serializers.BooleanField()
    from_sliver = serializers.BooleanField()


class QuestionSerializer(StretchSerializer):
    asked = PartSerializer(many=True, help_text="What one choice decides.")
    following = PartSerializer(
        many=True,
        help_text="Too short to judge: rule each alike if that choice leads there, else nothing.",
    )
    stale_ruling = serializers.BooleanField()


class ChoiceSerializer(StretchSerializer):
    class_id = IdField(source="label", allow_null=True, help_text="Null is nothing.")

    def to_internal_value(self, data: Any) -> vote.Ruling[int]:
        return vote.Ruling(**super().to_internal_value(data))


class RulingSerializer(StretchSerializer):
    id = serializers.IntegerField()
    decision = serializers.UUIDField(help_text="Shared by those made, and undone, as one.")
    class_id = serializers.IntegerField(source="label_class_id", allow_null=True)
    reason = serializers.CharField()
    imported = serializers.BooleanField()
    author = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()
    undone_by = serializers.CharField(allow_null=True)
    undone_at = serializers.DateTimeField(allow_null=True)


class ReviewSerializer(serializers.Serializer):
    video = VideoSerializer()
    footage = serializers.SerializerMethodField()
    ballots = BallotSerializer(many=True)
    holders = serializers.ListField(child=serializers.CharField())
    instances = VotedSerializer(many=True)
    slivers = StretchSerializer(many=True)
    disputes = DisputeSerializer(many=True)
    questions = QuestionSerializer(many=True)
    ruled = ChoiceSerializer(many=True, help_text="What is in force of the rulings.")
    rulings = RulingSerializer(many=True)
    reference = MarkSerializer(many=True, allow_null=True)
    notes = NoteSerializer(many=True)
    suspects = SuspectSerializer(many=True)

    @extend_schema_field(FootageSerializer(allow_null=True))
    def get_footage(self, shown: review.Review) -> dict[str, Any] | None:
        return FootageSerializer(shown.video).data if shown.video.playable else None


class RuledSerializer(ReviewSerializer):
    ruling_id = serializers.IntegerField(help_text="The ruling just made.")


def review_data(viewer: User, video: Video) -> dict[str, Any]:
    sightings.reveal(viewer, video)
    return ReviewSerializer(review.review(video, access.is_lead(viewer, video.project))).data


class NewRulingSerializer(StretchSerializer):
    class_id = IdField(allow_null=True, help_text="Null rules that nothing is there.")
    along_with = serializers.ListField(
        child=ChoiceSerializer(),
        default=list,
        max_length=MAX_MARKS,
        help_text="Other stretches to decide in the same step. One undo takes back all.",
    )
    reason = TextField()
    last_seen = IdField(
        default=0,
        help_text="The newest ruling on this video that you know of. If another lead has "
        "ruled on the stretch since, you get a 409.",
    )


class Review(Endpoint):
    serializer_class = ReviewSerializer

    def get(self, request: Request, video_id: int) -> Response:
        """Every ballot, the vote and the rulings. Seeing this locks your own ballot; 403 while
        you hold the video or could still be given it."""
        return Response(review_data(self.user, access.video_to_review(self.user, video_id)))


class GiveUp(Endpoint):
    @extend_schema(request=None, responses=ReviewSerializer)
    def post(self, request: Request, video_id: int) -> Response:
        """Give up your own turn on a video in order to see it."""
        video = access.video(self.user, video_id, Role.LEAD)
        sightings.give_up(self.user, video)
        return Response(review_data(self.user, access.video(self.user, video_id, Role.LEAD)))


class Rulings(Endpoint):
    @extend_schema(request=NewRulingSerializer, responses={201: RuledSerializer})
    def post(self, request: Request, video_id: int) -> Response:
        """Decide a stretch, disputed or not."""
        video = access.video(self.user, video_id, Role.LEAD)
        ruling = rulings.rule(self.user, video, **self.valid(NewRulingSerializer))
        ruled = {**review_data(self.user, video), "ruling_id": ruling.pk}
        return Response(ruled, status.HTTP_201_CREATED)


class OneRuling(Endpoint):
    @extend_schema(responses={200: ReviewSerializer})
    def delete(self, request: Request, ruling_id: int) -> Response:
        """Undo a ruling, and those made along with it. They stay in the history."""
        ruling = access.ruling(self.user, ruling_id)
        sightings.reveal(self.user, ruling.video)
        rulings.undo(self.user, ruling)
        return Response(review_data(self.user, ruling.video))


urlpatterns = [
    path("videos/<int:video_id>/review/", Review.as_view(), name="review"),
    path("videos/<int:video_id>/give-up/", GiveUp.as_view(), name="give-up"),
    path("videos/<int:video_id>/rulings/", Rulings.as_view(), name="rulings"),
    path("rulings/<int:ruling_id>/", OneRuling.as_view(), name="ruling"),
]
