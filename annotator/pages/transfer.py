from pathlib import Path

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotator import access
from annotator.actions.imports import import_labels
from annotator.models import Role
from annotator.pages.forms import bound, refusals_on
from annotator.pages.requests import Request
from annotator.pipelines.exports import FORMATS
from clipjury.formats.labels import read_labels
from clipjury.formats.sheet import ReadOptions


class ImportForm(forms.Form):
    file = forms.FileField(help_text="CSV, TSV or xlsx.")
    close = forms.BooleanField(required=False, label="Vote on videos that have too few ballots")
    reference = forms.BooleanField(
        required=False, label="Keep a table as a reference, and still have its videos labelled"
    )


def transfer(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    form = bound(request, ImportForm)
    if form.is_valid():
        with refusals_on(form):
            file = form.cleaned_data.pop("file")
            labels = read_labels(Path(file.temporary_file_path()), ReadOptions(name=file.name))
            imported = import_labels(request.user, project, labels, **form.cleaned_data)
            messages.success(request, str(imported))
            return redirect("transfer", project.pk)
    context = {
        "project": project,
        "form": form,
        "formats": FORMATS,
        "withheld": access.withheld(request.user, project).filter(ballots_counted__gt=0).count(),
    }
    return render(request, "annotator/transfer/transfer.html", context)


urlpatterns = [path("projects/<int:project_id>/transfer/", transfer, name="transfer")]
