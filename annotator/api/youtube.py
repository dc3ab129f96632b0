"""Finding and adding videos on YouTube."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import youtube
from annotator.api.view import Endpoint
from annotator.models import Role
from annotator.queries.youtube import search
from clipjury.media.youtube import LENGTHS, MAX_RESULTS, USUAL_RESULTS
from clipjury.media.youtube_links import parse_links


class LinksSerializer(serializers.Serializer):
    links = serializers.ListField(
        child=serializers.CharField(allow_blank=True), help_text="In any usual spelling, or IDs."
    )


class FoundLinksSerializer(LinksSerializer):
    query = serializers.CharField(default="", max_length=200, help_text="What found them.")


class AddedSerializer(serializers.Serializer):
    new = serializers.IntegerField(help_text="Downloads that were queued.")
    known = serializers.IntegerField(help_text="Videos that were here already.")
    listing_ids = serializers.ListField(
        child=serializers.IntegerField(), help_text="A job for each playlist or channel."
    )
    problems = serializers.ListField(child=serializers.CharField(), help_text="Links left out.")


def _answer(added: youtube.Added, problems: list[str]) -> Response:
    body = AddedSerializer({**vars(added), "problems": problems}).data
    return Response(body, status.HTTP_202_ACCEPTED)


class AddLinks(Endpoint):
    @extend_schema(request=FoundLinksSerializer, responses={202: AddedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Add videos, playlists and channels. One bad link stops no other."""
        project = access.project(self.user, project_id, Role.LEAD)
        body = self.valid(FoundLinksSerializer)
        links, problems = parse_links("\n".join(body["links"]))
        return _answer(youtube.add_links(project, links, body["query"]), problems)


class Propose(Endpoint):
    @extend_schema(request=LinksSerializer, responses={202: AddedSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Propose videos, which a lead then screens."""
        project = access.project(self.user, project_id, Role.LABELLER)
        links, problems = parse_links("\n".join(self.valid(LinksSerializer)["links"]))
        return _answer(youtube.propose(self.user, project, links), problems)


class YouTubeSearchSerializer(serializers.Serializer):
    words = serializers.CharField(max_length=200)
    length = serializers.ChoiceField(
        [(name, title) for name, (title, _) in LENGTHS.items()], required=False
    )
    creative_commons = serializers.BooleanField(default=False)
    most = serializers.IntegerField(min_value=1, max_value=MAX_RESULTS, default=USUAL_RESULTS)


class YouTubeResultSerializer(serializers.Serializer):
    id = serializers.CharField()
    title = serializers.CharField()
    channel = serializers.CharField()
    duration_ms = serializers.IntegerField(allow_null=True)
    live = serializers.BooleanField()
    thumbnail = serializers.CharField(help_text="A data: address, or empty.")
    added = serializers.BooleanField()


class Search(Endpoint):
    pagination_class = None

    @extend_schema(
        parameters=[YouTubeSearchSerializer], responses=YouTubeResultSerializer(many=True)
    )
    def get(self, request: Request, project_id: int) -> Response:
        """Search YouTube by keywords."""
        project = access.project(self.user, project_id, Role.LEAD)
        wishes = YouTubeSearchSerializer(data=request.query_params)
        wishes.is_valid(raise_exception=True)
        found = search(project, **wishes.validated_data)
        return Response(YouTubeResultSerializer(found, many=True).data)


class CookiesSerializer(serializers.Serializer):
    text = serializers.CharField(trim_whitespace=False, help_text="The whole of a cookies.txt.")


class Cookies(Endpoint):
    @extend_schema(request=CookiesSerializer, responses={204: None})
    def put(self, request: Request, project_id: int) -> Response:
        """Supply an account's cookies. They can never be read back."""
        project = access.project(self.user, project_id, Role.ADMIN)
        youtube.save_cookies(project, self.valid(CookiesSerializer)["text"].encode())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int) -> Response:
        """Forget them."""
        youtube.remove_cookies(access.project(self.user, project_id, Role.ADMIN))
        return Response(status=status.HTTP_204_NO_CONTENT)


urlpatterns = [
    path("projects/<int:project_id>/youtube/", AddLinks.as_view(), name="youtube"),
    path("projects/<int:project_id>/youtube/search/", Search.as_view(), name="youtube-search"),
    path("projects/<int:project_id>/youtube/cookies/", Cookies.as_view(), name="youtube-cookies"),
    path("projects/<int:project_id>/proposals/", Propose.as_view(), name="propose"),
]
