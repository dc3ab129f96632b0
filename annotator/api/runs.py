"""Starting, following and deleting runs."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import runs as actions
from annotator.api.fields import IdField
from annotator.api.jobs import JobSerializer
from annotator.api.view import Endpoint
from annotator.models import Build, Project, Role, Run
from annotator.pipelines import train_inputs
from annotator.queries import builds, run_outlook, run_scores, runs
from clipjury.errors import ClipjuryError
from clipjury.formats.progress import EpochEnded
from clipjury.formats.run import RunConfig

SETTINGS = RunConfig.model_json_schema()["properties"]
KINDS: dict[str, Any] = {
    "boolean": serializers.BooleanField,
    "integer": serializers.IntegerField,
    "number": serializers.FloatField,
}


def shares(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(allow_null=True), **options)


class OnBuildSerializer(serializers.Serializer):
    build_id = IdField(required=False, help_text="The latest finished build if left out.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(self.initial_data.keys() - self.fields.keys()):
            raise serializers.ValidationError({unknown[0]: "There is no such setting."})
        return attrs


class StartRunSerializer(OnBuildSerializer):
    model = serializers.ChoiceField(SETTINGS["model"]["enum"], default="quick")
    weights = serializers.ChoiceField(actions.BUILT_IN_WEIGHTS, default="pretrained")
    weights_file = serializers.FileField(required=False, help_text="Takes the place of `weights`.")

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            name: KINDS[about["type"]](default=about["default"], help_text=about["description"])
            for name, about in SETTINGS.items()
            if about["type"] in KINDS
        }


class BringBackSerializer(serializers.Serializer):
    files = serializers.ListField(
        child=serializers.FileField(), help_text="result.json, weights.safetensors, README.md"
    )


class ScoresSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    groups = serializers.IntegerField()
    accuracy = serializers.FloatField()
    interval = shares(allow_null=True, help_text="95 %, from resampling groups.")
    balanced_accuracy = serializers.FloatField()
    macro_f1 = serializers.FloatField()
    baseline = serializers.FloatField(help_text="Of always naming the commonest class.")
    precision = shares()
    recall = shares()
    confusion = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()), help_text="Rows are true."
    )


class SideSerializer(serializers.Serializer):
    sample = ScoresSerializer()
    instance = ScoresSerializer()


@extend_schema_field(RunConfig)  # type: ignore[arg-type]
class ConfigField(serializers.JSONField):
    pass


@extend_schema_field(EpochEnded)  # type: ignore[arg-type]
class EpochField(serializers.JSONField):
    pass


class RunSerializer(serializers.ModelSerializer):
    job = JobSerializer()
    build_id = IdField()
    build_hash = serializers.CharField(source="build.hash")
    trained_id = IdField(allow_null=True, help_text="The run whose weights this one scores.")
    config = ConfigField()

    class Meta:
        model = Run
        fields = [
            *("id", "number", "origin", "created_at", "build_id", "build_hash", "trained_id"),
            *("config", "job", "device", "sample_accuracy", "instance_accuracy", "corrections"),
        ]


class RunDetailSerializer(RunSerializer):
    classes = serializers.ListField(child=serializers.CharField())
    epochs = serializers.ListField(child=EpochField())
    versions = serializers.DictField(child=serializers.CharField())
    log = serializers.CharField(source="job.log")
    val = serializers.SerializerMethodField()
    test = serializers.SerializerMethodField()

    class Meta(RunSerializer.Meta):
        fields = [
            *RunSerializer.Meta.fields,
            *("samples_per_second", "epochs", "best_epoch", "seconds", "versions", "log"),
            *("left_out", "classes", "val", "test"),
        ]

    @extend_schema_field(SideSerializer(allow_null=True))
    def get_val(self, run: Run) -> Any:
        return _side(run, "val")

    @extend_schema_field(SideSerializer(allow_null=True))
    def get_test(self, run: Run) -> Any:
        return _side(run, "test")


def _side(run: Run, side: str) -> Any:
    scores = run_scores.scores(run, side)
    return SideSerializer(scores).data if scores else None


class EstimateSerializer(serializers.Serializer):
    seconds = serializers.FloatField()
    earlier_runs = serializers.IntegerField(help_text="That it rests on; 0 for a rough default.")


class OutlookSerializer(serializers.Serializer):
    gpus = serializers.ListField(child=serializers.CharField())
    suggested = serializers.CharField()
    estimates = serializers.DictField(child=EstimateSerializer(), help_text="By model.")


def _build(project: Project, build_id: int | None) -> Build | None:
    if build_id is None:
        return None
    build = project.builds.filter(pk=build_id).first()
    if build is None:
        raise ClipjuryError(f"{project} has no build with the ID {build_id}.")
    return build


def _created(run: Run) -> Response:
    return Response(RunDetailSerializer(run).data, status.HTTP_201_CREATED)


class Runs(Endpoint):
    queryset = Run.objects.none()
    serializer_class = RunSerializer
    parser_classes = [JSONParser, MultiPartParser]

    @extend_schema(responses=RunSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The project's runs, newest first."""
        project = access.project(self.user, project_id, Role.LEAD)
        return self.paged(self.page_of(runs.listed(project)))

    @extend_schema(request=StartRunSerializer, responses={201: RunDetailSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Queue a training. Cancel and resume it through its job."""
        project = access.project(self.user, project_id, Role.ADMIN)
        body = self.valid(StartRunSerializer)
        build, upload = _build(project, body.pop("build_id", None)), body.pop("weights_file", None)
        return _created(train_inputs.start(project, self.user, body, build, upload))


class Outlook(Endpoint):
    serializer_class = OutlookSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """Which model to train, and how long each would take on the latest build."""
        build = builds.latest(access.project(self.user, project_id, Role.LEAD))
        estimates = {
            model: run_outlook.estimate(build, RunConfig(model=model))
            for model in SETTINGS["model"]["enum"]
            if build
        }
        found = {"gpus": run_outlook.gpus(), "suggested": run_outlook.suggested_model()}
        return Response(OutlookSerializer(found | {"estimates": estimates}).data)


class BringBack(Endpoint):
    parser_classes = [MultiPartParser]

    @extend_schema(request=BringBackSerializer, responses={201: RunDetailSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Add a run that `python -m training` made elsewhere, on an exported build."""
        project = access.project(self.user, project_id, Role.ADMIN)
        uploads = self.valid(BringBackSerializer)["files"]
        return _created(train_inputs.bring_back_uploads(project, self.user, uploads))


class OneRun(Endpoint):
    serializer_class = RunDetailSerializer

    def get(self, request: Request, run_id: int) -> Response:
        """Its progress, and its scores once it has finished."""
        return Response(RunDetailSerializer(access.run(self.user, run_id, Role.LEAD)).data)

    def delete(self, request: Request, run_id: int) -> Response:
        """Stop it if need be, and delete it with its weights."""
        actions.delete_run(access.run(self.user, run_id, Role.ADMIN))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Validate(Endpoint):
    @extend_schema(request=OnBuildSerializer, responses={201: RunDetailSerializer})
    def post(self, request: Request, run_id: int) -> Response:
        """Score its weights on another build, less the groups that they trained on."""
        run = access.run(self.user, run_id, Role.ADMIN)
        build = _build(run.project, self.valid(OnBuildSerializer).get("build_id"))
        return _created(actions.start_validation(run, self.user, build))


class Again(Endpoint):
    @extend_schema(request=None, responses={201: RunDetailSerializer})
    def post(self, request: Request, run_id: int) -> Response:
        """Build today's table, and train on it with this run's settings."""
        run = access.run(self.user, run_id, Role.ADMIN)
        return _created(actions.rebuild_and_retrain(run, self.user))


urlpatterns = [
    path("projects/<int:project_id>/runs/", Runs.as_view(), name="runs"),
    path("projects/<int:project_id>/runs/outlook/", Outlook.as_view(), name="runs-outlook"),
    path("projects/<int:project_id>/runs/bring-back/", BringBack.as_view(), name="runs-bring-back"),
    path("runs/<int:run_id>/", OneRun.as_view(), name="run"),
    path("runs/<int:run_id>/validate/", Validate.as_view(), name="run-validate"),
    path("runs/<int:run_id>/again/", Again.as_view(), name="run-again"),
]
