from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

app_name = "api"

urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("", include("annotator.api.accounts")),
    path("", include("annotator.api.labelling")),
    path("", include("annotator.api.footage")),
    path("", include("annotator.api.projects")),
    path("", include("annotator.api.members")),
    path("", include("annotator.api.guidelines")),
    path("", include("annotator.api.videos")),
    path("", include("annotator.api.uploads")),
    path("", include("annotator.api.youtube")),
    path("", include("annotator.api.duplicates")),
    path("", include("annotator.api.review")),
    path("", include("annotator.api.oversight")),
    path("", include("annotator.api.table")),
    path("", include("annotator.api.dashboard")),
    path("", include("annotator.api.transfer")),
    path("", include("annotator.api.builds")),
    path("", include("annotator.api.runs")),
    path("", include("annotator.api.run_results")),
    path("", include("annotator.api.classify")),
    path("", include("annotator.api.suspects")),
    path("", include("annotator.api.jobs")),
]
