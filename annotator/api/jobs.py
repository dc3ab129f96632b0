from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import jobs
from annotator.api.view import Endpoint
from annotator.models import Job


class JobSerializer(serializers.ModelSerializer):
    seconds_left = serializers.FloatField(allow_null=True)

    class Meta:
        model = Job
        fields = ["id", "kind", "state", "progress", "stage", "seconds_left", "error"]


class OneJob(Endpoint):
    serializer_class = JobSerializer

    def get(self, request: Request, job_id: int) -> Response:
        """How far a piece of background work has come."""
        return Response(JobSerializer(access.job(self.user, job_id, to_steer=False)).data)


class Cancel(Endpoint):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, job_id: int) -> Response:
        """Stop it."""
        jobs.cancel(access.job(self.user, job_id))
        return Response(JobSerializer(access.job(self.user, job_id)).data)


class Retry(Endpoint):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, job_id: int) -> Response:
        """Queue it again, after it failed or was cancelled."""
        jobs.retry(access.job(self.user, job_id))
        return Response(JobSerializer(access.job(self.user, job_id)).data)


urlpatterns = [
    path("jobs/<int:job_id>/", OneJob.as_view(), name="job"),
    path("jobs/<int:job_id>/cancel/", Cancel.as_view(), name="cancel"),
    path("jobs/<int:job_id>/retry/", Retry.as_view(), name="retry"),
]
