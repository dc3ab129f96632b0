"""What a finished run gives: predictions, comparisons and files."""

from django.http import Http404, HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access, storage
from annotator.actions import runs as actions
from annotator.actions import sightings
from annotator.api.fields import IdField
from annotator.api.jobs import JobSerializer
from annotator.api.runs import shares
from annotator.api.view import Download, Endpoint
from annotator.models import Prediction, Role, Unit
from annotator.models.projects import MAX_CLASSES
from annotator.queries import run_scores, runs
from clipjury.errors import ClipjuryError

WITHHELD_HEADER = "X-Clipjury-Withheld"
# By name: the field that holds its key, its content type, and how the download's name ends.
FILES = {
    "weights": ("weights_key", "application/octet-stream", ".safetensors"),
    "card": ("card_key", "text/markdown; charset=utf-8", "-README.md"),
    "onnx": ("onnx_key", "application/octet-stream", ".onnx"),
}


class CellSerializer(serializers.Serializer):
    unit = serializers.ChoiceField(Unit.choices, default=Unit.INSTANCE)
    actual = serializers.IntegerField(required=False, min_value=0, max_value=2 * MAX_CLASSES)
    predicted = serializers.IntegerField(required=False, min_value=0, max_value=2 * MAX_CLASSES)
    wrong = serializers.BooleanField(default=False, help_text="Only where the two differ.")


class PredictionSerializer(serializers.ModelSerializer):
    video_id = IdField()
    video_name = serializers.CharField(source="video.name")
    probabilities = shares()

    class Meta:
        model = Prediction
        fields = [
            *("video_id", "video_name", "start_ms", "end_ms", "first_frame"),
            *("actual", "predicted", "confidence", "probabilities"),
        ]


class ChosenSerializer(serializers.Serializer):
    run = serializers.ListField(child=serializers.CharField(), help_text="IDs of runs.")
    side = serializers.ChoiceField(["val", "test"], default="val")


class DifferenceSerializer(serializers.Serializer):
    run_id = IdField(source="run.pk")
    against_id = IdField(source="against.pk")
    unit = serializers.ChoiceField(Unit.choices)
    groups = serializers.IntegerField(help_text="That both were scored on.")
    same_build = serializers.BooleanField()
    difference = serializers.FloatField(allow_null=True)
    interval = shares(allow_null=True, help_text="95 %, from resampling groups.")
    more_than_noise = serializers.BooleanField()


class Predictions(Endpoint):
    queryset = Prediction.objects.none()
    serializer_class = PredictionSerializer

    @extend_schema(parameters=[CellSerializer], responses=PredictionSerializer(many=True))
    def get(self, request: Request, run_id: int) -> Response:
        """On the validation side, surest first. Classes are indices into the run's `classes`.

        The header X-Clipjury-Withheld counts those on videos that you may still have to label.
        """
        run = access.run(self.user, run_id, Role.LEAD)
        rows, withheld = runs.predictions(self.user, run, **self.asked(CellSerializer))
        page = self.page_of(rows)
        sightings.record(self.user, (row.video_id for row in page))
        response = self.paged(page)
        response[WITHHELD_HEADER] = withheld
        return response


class Compare(Endpoint):
    pagination_class = None

    @extend_schema(parameters=[ChosenSerializer], responses=DifferenceSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Each run's accuracy less the oldest one's, and whether that is more than noise."""
        project = access.project(self.user, project_id, Role.LEAD)
        asked = self.asked(ChosenSerializer)
        found = run_scores.differences(run_scores.chosen_runs(project, asked["run"]), asked["side"])
        return Response(DifferenceSerializer(found, many=True).data)


class RunFile(Download):
    @extend_schema(
        parameters=[OpenApiParameter("file", location="path", enum=list(FILES))],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, run_id: int, file: str) -> HttpResponse:
        """The weights as safetensors, their model card, or their ONNX export."""
        run = access.run(self.user, run_id, Role.LEAD)
        if file not in FILES:
            raise Http404
        run, (field, content_type, ending) = runs.weights_owner(run), FILES[file]
        if not (key := getattr(run, field)):
            advice = " POST to its onnx/ address makes one." if file == "onnx" else ""
            raise ClipjuryError(f"{run} has no {file} file.{advice}")
        return storage.response(key, content_type, f"{run.project}-run-{run.number}{ending}")


class Onnx(Endpoint):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, run_id: int) -> Response:
        """Have a worker export the weights as ONNX. Asking again gives the same job."""
        job = actions.start_onnx(access.run(self.user, run_id, Role.LEAD))
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)


urlpatterns = [
    path("projects/<int:project_id>/runs/compare/", Compare.as_view(), name="runs-compare"),
    path("runs/<int:run_id>/predictions/", Predictions.as_view(), name="run-predictions"),
    path("runs/<int:run_id>/files/<slug:file>/", RunFile.as_view(), name="run-file"),
    path("runs/<int:run_id>/onnx/", Onnx.as_view(), name="run-onnx"),
]
