from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.api.view import Endpoint
from annotator.models import Role
from annotator.queries import dashboard


class FigureField(serializers.FloatField):
    def __init__(self) -> None:
        super().__init__(allow_null=True, help_text="Null where it is undefined.")


class ClassTotalSerializer(serializers.Serializer):
    name = serializers.CharField(source="label_class")
    instances = serializers.IntegerField()
    total_ms = serializers.IntegerField()
    samples = serializers.IntegerField()


class LengthBinSerializer(serializers.Serializer):
    from_s = serializers.FloatField()
    below_s = serializers.FloatField(allow_null=True)
    instances = serializers.IntegerField()


class OverviewSerializer(serializers.Serializer):
    videos = serializers.DictField(child=serializers.IntegerField(), help_text="By stage.")
    ballots = serializers.IntegerField()
    ballots_owed = serializers.IntegerField()
    expected_finish = serializers.DateTimeField(allow_null=True)
    stuck_videos = serializers.IntegerField()
    disputes = serializers.IntegerField()
    stale_rulings = serializers.IntegerField()
    disputed_ms = serializers.IntegerField()
    sliver_ms = serializers.IntegerField()
    classes = ClassTotalSerializer(many=True)
    lengths = LengthBinSerializer(many=True)


class ClassOverlapSerializer(serializers.Serializer):
    name = serializers.CharField(source="label_class")
    iou = FigureField()


class ConfusionSerializer(serializers.Serializer):
    one = serializers.CharField(allow_null=True, help_text="Null is nothing.")
    other = serializers.CharField(allow_null=True)
    share = serializers.FloatField(help_text="Of all disagreement.")


class PairSerializer(serializers.Serializer):
    one = serializers.CharField()
    other = serializers.CharField()
    cohen_kappa = FigureField()


class LabellerRecordSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="labeller.pk")
    labeller = serializers.CharField()
    ballots = serializers.IntegerField()
    agreement = FigureField()
    start_bias_ms = FigureField()
    end_bias_ms = FigureField()
    gold = FigureField()
    pace = FigureField()


class QualitySerializer(serializers.Serializer):
    fleiss_kappa = FigureField()
    krippendorff_alpha = FigureField()
    classes = ClassOverlapSerializer(many=True)
    confusions = ConfusionSerializer(many=True)
    pairs = PairSerializer(many=True)
    labellers = LabellerRecordSerializer(many=True)


class Overview(Endpoint):
    serializer_class = OverviewSerializer

    def get(self, request: Request, project_id: int) -> Response:
        """Progress, and what the table holds."""
        project = access.project(self.user, project_id, Role.LEAD)
        return Response(OverviewSerializer(dashboard.overview(project)).data)


class Quality(Endpoint):
    serializer_class = QualitySerializer

    def get(self, request: Request, project_id: int) -> Response:
        """Agreement on the voted videos, practice aside."""
        project = access.project(self.user, project_id, Role.LEAD)
        return Response(QualitySerializer(dashboard.quality(project)).data)


urlpatterns = [
    path("projects/<int:project_id>/overview/", Overview.as_view(), name="overview"),
    path("projects/<int:project_id>/quality/", Quality.as_view(), name="quality"),
]
