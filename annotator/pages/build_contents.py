"""Inside a build: its samples, and how it differs from another."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_safe

from annotator import access
from annotator.actions.builds import note_sightings
from annotator.models import Build, Role, User
from annotator.pages.requests import Request, page_of
from annotator.queries import build_contents, builds
from annotator.queries.build_contents import Sample
from clipjury.formats.build_summary import SIDE_NAMES, ClassSummary, Summary

SAMPLES_A_PAGE = 24
SAMPLES_SHOWN = 12


class Tile(NamedTuple):
    sample: Sample
    label_class: ClassSummary
    side: str
    start_ms: int
    video_id: int | None


class SampleFilter(forms.Form):
    class_index = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)
    side = forms.ChoiceField(required=False)
    min_length_ms = forms.IntegerField(required=False)
    below_length_ms = forms.IntegerField(required=False)

    def __init__(self, data: Any, summary: Summary) -> None:
        super().__init__(data)
        self._offer("class_index", "class", enumerate(each.name for each in summary.classes))
        self._offer("side", "side", ((s, SIDE_NAMES[s].capitalize()) for s in summary.sides))

    def _offer(self, name: str, what: str, choices: Iterable[tuple[object, str]]) -> None:
        field: Any = self.fields[name]
        field.choices = [("", f"Any {what}"), *choices]
        field.widget.attrs["aria-label"] = what.capitalize()


class CompareForm(forms.Form):
    def __init__(self, data: Any, build: Build) -> None:
        super().__init__(data)
        self.others = builds.finished(build.project).exclude(pk=build.pk)
        self.fields["to"] = forms.ModelChoiceField(self.others, required=False)


def _tiles(viewer: User, build: Build, shown: list[Sample]) -> list[Tile]:
    """For samples that are about to be shown with their classes."""
    video_ids = note_sightings(viewer, build.project, (sample.video for sample in shown))
    classes, sampling = build.figures.classes, build.chosen.sampling
    return [
        Tile(
            sample,
            classes[sample.class_index],
            SIDE_NAMES[sample.side],
            sampling.frame_ms(sample.first_frame),
            video_ids.get(sample.video),
        )
        for sample in shown
    ]


@require_safe
def samples(request: Request, build_id: int) -> HttpResponse:
    build = access.build(request.user, build_id, Role.LEAD)
    manifest, withheld = build_contents.manifest_for(request.user, build)
    chosen = SampleFilter(request.GET, build.figures)
    matching = build_contents.Samples(manifest, **chosen.cleaned_data) if chosen.is_valid() else []
    page = page_of(request, matching, SAMPLES_A_PAGE)  # type: ignore[arg-type]
    context = {
        "project": build.project,
        "build": build,
        "filter": chosen,
        "page": page,
        "tiles": _tiles(request.user, build, list(page)),
        "withheld": withheld,
    }
    return render(request, "annotator/builds/samples.html", context)


@require_safe
def some_samples(request: Request, build_id: int) -> HttpResponse:
    """For a build's page, which does not wait for the manifest to be read."""
    build = access.build(request.user, build_id, Role.LEAD)
    manifest, withheld = build_contents.manifest_for(request.user, build)
    tiles = _tiles(request.user, build, build_contents.Samples(manifest)[:SAMPLES_SHOWN])
    context = {"build": build, "tiles": tiles, "withheld": withheld}
    return render(request, "annotator/builds/grid.html", context)


@require_safe
def outdated(request: Request, build_id: int) -> HttpResponse:
    """For a build's page, which does not wait for the whole table to be compared."""
    build = access.build(request.user, build_id, Role.LEAD)
    found = build_contents.changes(build)
    kinds = Counter(change.kind for change in found.videos)
    parts = [f"{count:,} video{pluralize(count)} {kind}" for kind, count in sorted(kinds.items())]
    parts += [f"the {each.name} changed" for each in found.settings]
    role = access.role(request.user, build.project)
    context = {"build": build, "outdated": ", ".join(parts), "role": role}
    return render(request, "annotator/builds/outdated.html", context)


@require_safe
def changes(request: Request, build_id: int) -> HttpResponse:
    build = access.build(request.user, build_id, Role.LEAD)
    form = CompareForm(request.GET, build)
    if not form.is_valid():
        raise Http404
    found, withheld = build_contents.changes_for(request.user, build, form.cleaned_data["to"])
    page = page_of(request, found.videos)  # type: ignore[arg-type]
    video_ids = note_sightings(request.user, build.project, (change.video for change in page))
    context = {
        "project": build.project,
        "build": build,
        "others": form.others,
        "changes": found,
        "page": page,
        "rows": [(change, video_ids.get(change.video)) for change in page],
        "withheld": withheld,
    }
    return render(request, "annotator/builds/changes.html", context)


urlpatterns = [
    path("builds/<int:build_id>/samples/", samples, name="build-samples"),
    path("builds/<int:build_id>/samples/some/", some_samples, name="build-some-samples"),
    path("builds/<int:build_id>/outdated/", outdated, name="build-outdated"),
    path("builds/<int:build_id>/changes/", changes, name="build-changes"),
]
