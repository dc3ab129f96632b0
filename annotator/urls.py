from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("annotator.api.urls")),
    path("", include("annotator.pages.accounts")),
    path("", include("annotator.pages.projects")),
    path("", include("annotator.pages.labelling")),
    path("", include("annotator.pages.settings")),
    path("", include("annotator.pages.people")),
    path("", include("annotator.pages.guidelines")),
    path("", include("annotator.pages.videos")),
    path("", include("annotator.pages.youtube")),
    path("", include("annotator.pages.screening")),
    path("", include("annotator.pages.duplicates")),
    path("", include("annotator.pages.review")),
    path("", include("annotator.pages.table")),
    path("", include("annotator.pages.transfer")),
    path("", include("annotator.pages.builds")),
    path("", include("annotator.pages.runs")),
    path("", include("annotator.pages.run_results")),
    path("", include("annotator.pages.suspects")),
    path("", include("annotator.pages.jobs")),
    path("", include("annotator.pages.system")),
    path("", include("annotator.pages.health")),
]

handler400 = "annotator.pages.errors.bad_request"
handler403 = "annotator.pages.errors.forbidden"
handler404 = "annotator.pages.errors.not_found"
