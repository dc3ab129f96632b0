from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.actions import accounts
from annotator.api.view import Endpoint
from annotator.models import User


class MeSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "username", "reaction_ms", "blur", "greyscale", "sound"]
        read_only_fields = ["username"]
        extra_kwargs = {"reaction_ms": {"max_value": 2000}}


class Me(Endpoint):
    serializer_class = MeSerializer

    def get(self, request: Request) -> Response:
        """Who you are, and your personal settings."""
        return Response(MeSerializer(self.user).data)

    def patch(self, request: Request) -> Response:
        """Change personal settings."""
        accounts.set_preferences(self.user, self.valid(MeSerializer, partial=True))
        return self.get(request)


urlpatterns = [path("me/", Me.as_view(), name="me")]
