"""The stretches that videos share, and a lead's word on whether they make one group."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions.duplicates import decide, search_again
from annotator.api.fields import CountSerializer
from annotator.api.view import Endpoint, Filtered
from annotator.models import Match, Role
from annotator.queries.duplicates import MatchFilter, matches


class MatchedVideoSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    group = serializers.CharField()


class MatchSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    first = MatchedVideoSerializer(help_text="The one that was added earlier.")
    second = MatchedVideoSerializer()
    first_ms = serializers.IntegerField(help_text="Where the stretch starts in the first video.")
    second_ms = serializers.IntegerField()
    length_ms = serializers.IntegerField()
    mirrored = serializers.BooleanField()
    same_file = serializers.BooleanField()
    state = serializers.CharField(help_text="joined, intro (not joined) or undone (by a lead).")


class JoinSerializer(serializers.Serializer):
    joined = serializers.BooleanField()


class Matches(Filtered):
    queryset = Match.objects.none()
    serializer_class = MatchSerializer
    filterset_class = MatchFilter

    @extend_schema(responses=MatchSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Pairs of videos that share footage, the latest first."""
        return self.paged(self.page_of(matches(access.project(self.user, project_id, Role.LEAD))))

    @extend_schema(request=JoinSerializer, responses=CountSerializer, filters=True)
    def put(self, request: Request, project_id: int) -> Response:
        """Join, or keep apart, every pair that the filters match."""
        project = access.project(self.user, project_id, Role.LEAD)
        chosen = self.filter_queryset(matches(project))
        return Response({"count": decide(project, chosen, **self.valid(JoinSerializer))})


class OneMatch(Endpoint):
    @extend_schema(request=JoinSerializer, responses=MatchSerializer)
    def put(self, request: Request, match_id: int) -> Response:
        """Join this pair, or keep it apart. No later search changes that."""
        project = access.match(self.user, match_id).project
        chosen = matches(project).filter(pk=match_id)
        decide(project, chosen, **self.valid(JoinSerializer))
        return Response(MatchSerializer(access.match(self.user, match_id)).data)


class SearchAgain(Endpoint):
    @extend_schema(request=None, responses=CountSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Queue the videos whose search for copies failed or was cancelled."""
        return Response({"count": search_again(access.project(self.user, project_id, Role.LEAD))})


urlpatterns = [
    path("projects/<int:project_id>/matches/", Matches.as_view(), name="matches"),
    path("projects/<int:project_id>/matches/search/", SearchAgain.as_view(), name="search-copies"),
    path("matches/<int:match_id>/", OneMatch.as_view(), name="match"),
]
