"""Import and export. The browser keeps the file and sends it with each change of the preview, so
the server holds nothing between the preview and the import."""

import re
from pathlib import Path
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotator import access
from annotator.models import Project, Role
from annotator.pages.forms import bound
from annotator.pages.requests import Request
from annotator.pipelines import import_job, imports
from annotator.pipelines.exports import FORMATS
from annotator.queries.imports import latest_job
from annotator.queries.projects import classes
from annotator.queries.videos import fileless
from clipjury.errors import ClipjuryError
from clipjury.formats import index
from clipjury.formats.options import ReadOptions
from clipjury.formats.spans import folded
from clipjury.formats.times import parse_fps

COLUMNS = ("video", "start", "end", "class", "labeller", "duration", "group")
OPTIONAL_COLUMNS = COLUMNS[4:]
# Each row is a few fields, and Django takes a thousand in all.
CLASSES_CHOSEN = 200
CLASSES_OFFERED = 25
NAMES_SHOWN = 100
# A select's value is a name after this sign, or else a word of ours.
NAMED = "="
# Messages name the command's options in brackets. Here there are controls for them.
_OPTION_HINT = re.compile(r" \(--[^()]*\)")


class ImportForm(forms.Form):
    file = forms.FileField()
    fps = forms.CharField(required=False)
    sheet = forms.CharField(required=False, strip=False)
    close = forms.BooleanField(required=False)
    reference = forms.BooleanField(required=False)
    no_download = forms.BooleanField(required=False)
    unknown_classes = forms.ChoiceField(choices=imports.UnknownClasses.choices, required=False)


def transfer(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    context = {
        "project": project,
        "formats": {kind: each for kind, each in FORMATS.items() if not each.of_build},
        "of_build": {kind: each for kind, each in FORMATS.items() if each.of_build},
        "job": latest_job(project, request.user),
        "without_footage": fileless(project).count(),
        "has_builds": project.builds.exists(),
        "withheld": access.withheld(request.user, project).filter(ballots_counted__gt=0).count(),
    }
    return render(request, "annotator/transfer/transfer.html", context)


@require_POST
def preview(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    # The choices outlast a correction of the file, but mean nothing for another.
    if request.POST.get("previewed") != str(request.FILES.get("file")):
        request.POST = QueryDict()
    form = bound(request, ImportForm)
    found = imports.Preview()
    try:
        if not form.is_valid():
            raise ClipjuryError(" ".join(str(errors[0]) for errors in form.errors.values()))
        file = Path(form.cleaned_data["file"].temporary_file_path())
        found.offers = {"fps": []} if form.cleaned_data["fps"] else {}
        choices = _choices(request, form.cleaned_data)
        if request.POST.get("apply") == "later":  # large, so not read once more in a request
            import_job.queue(request.user, project, file, choices)
            return _reloaded(project)
        found = imports.preview(request.user, project, file, choices)
        if found.plan and "apply" in request.POST:
            if not import_job.start(request.user, project, file, choices, found.plan):
                messages.success(request, str(found.result))
            return _reloaded(project)
    except ClipjuryError as error:
        found.error, found.plan = error, None
    context = {
        "project": project,
        "found": found,
        "form": form,
        "is_large": found.plan and import_job.is_large(found.plan),
        **_controls(request, project, found),
    }
    return render(request, "annotator/transfer/preview.html", context)


def _reloaded(project: Project) -> HttpResponse:
    return HttpResponse(headers={"HX-Redirect": reverse("transfer", args=[project.pk])})


def _chosen(request: Request, names: str, values: str) -> dict[str, str]:
    """From a table whose rows each have a hidden name and a control."""
    pairs = zip(request.POST.getlist(names), request.POST.getlist(values), strict=False)
    return {name: value for name, value in pairs if value}


def _renamed_labellers(request: Request) -> dict[str, str]:
    pairs = zip(*map(request.POST.getlist, ("labeller_name", "labeller_target")), strict=False)
    return {name: target for name, target in pairs if target != name}


def _choices(request: Request, given: dict[str, Any]) -> imports.Choices:
    targets = _chosen(request, "class_name", "class_target")
    ranks = _chosen(request, "class_name", "class_rank")
    options = ReadOptions(
        columns={ours: theirs[1:] for ours, theirs in _chosen(request, "ours", "theirs").items()},
        classes={name: to[1:] for name, to in targets.items() if to.startswith(NAMED)},
        labellers=_renamed_labellers(request),
        ignore=frozenset(name for name, to in targets.items() if to == "ignore"),
        prefer=tuple(sorted(ranks, key=lambda name: ranks[name].zfill(9))),
        fps=parse_fps(given["fps"]) if given["fps"] else None,
        tiers=tuple(request.POST.getlist("tier")),
        sheet=given["sheet"],
        name=given["file"].name,
    )
    return imports.Choices(
        options,
        given["close"],
        given["reference"],
        frozenset(name for name, to in targets.items() if to == "add"),
        given["unknown_classes"],
        download=not given["no_download"],
    )


def _shown(
    matches: list[imports.ClassMatch], chosen: set[str], find: str
) -> list[imports.ClassMatch]:
    """Those with a choice made, which would be lost if hidden, and the next few."""
    rest = [m for m in matches if m.name not in chosen and folded(find) in folded(m.name)]
    rest.sort(key=lambda each: each.outcome == "matched")
    names = {*sorted(chosen)[:CLASSES_CHOSEN], *(each.name for each in rest[:CLASSES_OFFERED])}
    return [each for each in matches if each.name in names]


def _controls(request: Request, project: Project, found: imports.Preview) -> dict[str, Any]:
    """Each control that this file needs, with what was last chosen in it."""
    offers = found.offers
    columns, labellers = _chosen(request, "ours", "theirs"), _renamed_labellers(request)
    targets = _chosen(request, "class_name", "class_target")
    ranks = _chosen(request, "class_name", "class_rank")
    shown = _shown(found.classes, {*targets, *ranks}, request.POST.get("find", ""))
    tiers = request.POST.getlist("tier")
    ours = COLUMNS if "columns" in offers else ["video"] if "video" in offers else []
    header = offers.get("columns") or offers.get("video") or []
    return {
        "notes": [_OPTION_HINT.sub("", note) for note in found.notes],
        "problems": [(place, _OPTION_HINT.sub("", why)) for place, why in found.problems],
        "error": found.error and _OPTION_HINT.sub("", str(found.error)),
        "is_index": not found.format and set(index.COLUMNS) <= set(map(folded, header)),
        "chose_columns": bool(columns),
        "renamed_labellers": bool(labellers),
        "columns": [
            (name, columns.get(name), found.columns.get(name), name in OPTIONAL_COLUMNS)
            for name in ours
        ],
        "header": [(NAMED + name, name) for name in header[:NAMES_SHOWN]],
        "matches": [(each, targets.get(each.name), ranks.get(each.name, "")) for each in shown],
        "classes_hidden": len(found.classes) - len(shown),
        "unknown": sum(each.outcome == "unknown" for each in found.classes),
        "has_strangers": any(each.outcome != "matched" for each in found.classes),
        "targets": [(NAMED + each.name, each.name) for each in classes(project)],
        "ranking": "prefer" in offers or bool(ranks),
        "labellers": [(n, labellers.get(n, n)) for n in offers.get("labellers", [])[:NAMES_SHOWN]],
        "tiers": [(name, name in tiers) for name in offers.get("tiers", [])[:NAMES_SHOWN]],
        "is_admin": access.role(request.user, project) == Role.ADMIN,
    }


urlpatterns = [
    path("projects/<int:project_id>/transfer/", transfer, name="transfer"),
    path("projects/<int:project_id>/transfer/preview/", preview, name="transfer-preview"),
]
