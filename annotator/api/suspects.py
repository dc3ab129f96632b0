"""What a model gives back: suspect labels, an order to label in, and scores on a timeline."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import classifications, sightings, suspects
from annotator.api.fields import IdField, StretchSerializer
from annotator.api.jobs import JobSerializer
from annotator.api.table import OnVideoSerializer
from annotator.api.view import Endpoint
from annotator.models import Role, Run, Video
from annotator.pipelines.classify import stored_windows
from annotator.queries import runs
from annotator.queries.suspects import queue
from clipjury.algorithms.smoothing import slices


class SuspectSerializer(OnVideoSerializer, StretchSerializer):
    class_id = serializers.IntegerField(
        source="label_class_id", allow_null=True, help_text="Null for unmarked time."
    )
    predicted_class_id = serializers.IntegerField()
    confidence = serializers.FloatField()


class CheckSerializer(serializers.Serializer):
    reorder = serializers.BooleanField(
        default=False, help_text="Also order the videos that are still to be labelled."
    )


class WhichRunSerializer(serializers.Serializer):
    run_id = IdField(required=False, help_text="The latest with weights if left out.")


class SliceSerializer(StretchSerializer):
    class_id = serializers.IntegerField()
    confidence = serializers.FloatField()


class LaneSerializer(serializers.Serializer):
    run_id = serializers.IntegerField()
    run_number = serializers.IntegerField()
    trained_on = serializers.BooleanField(help_text="If so, it mostly repeats the labels.")
    job = JobSerializer(allow_null=True, help_text="Null until the run is applied to the video.")
    slices = SliceSerializer(many=True)


class Suspects(Endpoint):
    serializer_class = SuspectSerializer

    @extend_schema(responses=SuspectSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Labels that a model contradicts, the surest first. Any ruling on one settles it."""
        page = self.page_of(queue(access.project(self.user, project_id, Role.LEAD)))
        sightings.record(self.user, (row.video_id for row in page))
        return self.paged(page)


class Check(Endpoint):
    @extend_schema(request=CheckSerializer, responses={202: JobSerializer})
    def post(self, request: Request, run_id: int) -> Response:
        """Have this run look for suspect labels, in place of those found before."""
        run = access.run(self.user, run_id, Role.ADMIN)
        job = suspects.start_check(run, **self.valid(CheckSerializer))
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)


class Order(Endpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int) -> Response:
        """Go back from a model's order of labelling to the usual one."""
        suspects.forget_order(access.project(self.user, project_id, Role.ADMIN))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Scores(Endpoint):
    @extend_schema(parameters=[WhichRunSerializer], responses=LaneSerializer)
    def get(self, request: Request, video_id: int) -> Response:
        """A run's likeliest class at each moment of a video."""
        video = access.video(self.user, video_id, Role.LEAD)
        return self._lane(video, self._run(video, self.asked(WhichRunSerializer)))

    @extend_schema(request=WhichRunSerializer, responses=LaneSerializer)
    def post(self, request: Request, video_id: int) -> Response:
        """Have a worker apply the run to the video, unless that has been done."""
        video = access.video(self.user, video_id, Role.LEAD)
        run = self._run(video, self.valid(WhichRunSerializer))
        classifications.apply_to(run, video)
        return self._lane(video, run)

    def _run(self, video: Video, which: dict[str, Any]) -> Run:
        sightings.reveal(self.user, video)
        if "run_id" in which:
            return runs.weights_owner(get_object_or_404(video.project.runs, pk=which["run_id"]))
        return runs.with_weights(video.project, None)

    def _lane(self, video: Video, run: Run) -> Response:
        scored = runs.scores_on(run, video)
        ids = dict(zip(run.classes, runs.class_ids(run), strict=True))
        windows = stored_windows(scored) if scored and scored.windows_key else ()
        lane = {
            "run_id": run.pk,
            "run_number": run.number,
            "trained_on": runs.trained_on(run, video),
            "job": scored and scored.job,
            "slices": [
                {
                    **each._asdict(),
                    "class_id": ids[each.label],
                    "confidence": each.scores[each.label],
                }
                for each in slices(windows)
            ],
        }
        return Response(LaneSerializer(lane).data)


urlpatterns = [
    path("projects/<int:project_id>/suspects/", Suspects.as_view(), name="suspects"),
    path("projects/<int:project_id>/model-order/", Order.as_view(), name="model-order"),
    path("runs/<int:run_id>/check/", Check.as_view(), name="run-check"),
    path("videos/<int:video_id>/scores/", Scores.as_view(), name="scores"),
]
