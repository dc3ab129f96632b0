from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import members
from annotator.api.view import Endpoint
from annotator.models import Role
from annotator.queries import projects


class MemberSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="user_id", read_only=True)
    username = serializers.CharField(source="user.username", read_only=True)
    role = serializers.ChoiceField(Role.choices)
    labels = serializers.BooleanField(help_text="Is given videos. Always so for a labeller.")


class InvitationSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField()
    role = serializers.ChoiceField(Role.choices)
    link = serializers.URLField(
        read_only=True, allow_null=True, help_text="Null for someone who has a password."
    )


class OptInSerializer(serializers.Serializer):
    labels = serializers.BooleanField()


class Members(Endpoint):
    serializer_class = MemberSerializer

    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's members."""
        project = access.project(self.user, project_id, Role.LEAD)
        return self.paged(self.page_of(projects.members(project)))

    @extend_schema(request=InvitationSerializer, responses={201: InvitationSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Add a member. The link lets them choose a password, once."""
        project = access.project(self.user, project_id, Role.ADMIN)
        body = self.valid(InvitationSerializer)
        user, link = members.invite(self.user, project, body["username"], Role(body["role"]))
        invitation = {**body, "id": user.pk, "link": link and request.build_absolute_uri(link)}
        return Response(InvitationSerializer(invitation).data, status.HTTP_201_CREATED)


class Member(Endpoint):
    serializer_class = MemberSerializer

    def patch(self, request: Request, project_id: int, user_id: int) -> Response:
        """Change a member's role, or whether they label."""
        member = access.member(self.user, project_id, user_id)
        body = self.valid(MemberSerializer, partial=True)
        role = Role(body.get("role", member.role))
        member = members.set_member(member.project, member.user, role, body.get("labels"))
        return Response(MemberSerializer(member).data)

    def delete(self, request: Request, project_id: int, user_id: int) -> Response:
        """End a member's access. Their ballots stay."""
        members.remove_member(access.member(self.user, project_id, user_id))
        return Response(status=status.HTTP_204_NO_CONTENT)


class OptIn(Endpoint):
    @extend_schema(request=OptInSerializer, responses=MemberSerializer)
    def put(self, request: Request, project_id: int) -> Response:
        """As a lead or an admin, start or stop being given videos."""
        project = access.project(self.user, project_id, Role.LEAD)
        member = members.opt_in(self.user, project, **self.valid(OptInSerializer))
        return Response(MemberSerializer(member).data)


urlpatterns = [
    path("projects/<int:project_id>/members/", Members.as_view(), name="members"),
    path("projects/<int:project_id>/members/<int:user_id>/", Member.as_view(), name="member"),
    path("projects/<int:project_id>/opt-in/", OptIn.as_view(), name="opt-in"),
]
