from itertools import pairwise
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import guidelines, oversight
from annotator.models import Project, Role
from annotator.pages.forms import TextField, bound, cleaned, refusals_on
from annotator.pages.requests import Request
from annotator.queries import guidelines as queries
from annotator.queries.oversight import ballots_to_reopen, returnable
from annotator.queries.projects import classes


class GuidelineForm(forms.Form):
    """One field for each class, named by its ID."""

    version = forms.IntegerField(widget=forms.HiddenInput)
    text = TextField(label="For every class", rows=4)

    def __init__(self, project: Project, **options: Any) -> None:
        now = queries.current(project)
        initial = {**now.classes, "version": now.version, "text": now.text}
        super().__init__(initial=initial, **options)
        for each in classes(project):
            self.fields[str(each.pk)] = TextField(label=f"{each} {each.title}".strip())


class ReopenForm(forms.Form):
    class_id = forms.IntegerField(required=False)
    before_version = forms.IntegerField(required=False)
    message = TextField()


@require_safe
def show(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LABELLER)
    versions = list(queries.versions(project))
    examples = guidelines.show_examples(request.user, project)
    by_id = {each.pk: each for each in project.classes.all()}
    context = {
        "project": project,
        "guideline": versions[0],
        "classes": [
            (
                each,
                versions[0].classes.get(str(each.pk)),
                [example for example in examples if example.label_class_id == each.pk],
            )
            for each in classes(project)
        ],
        "history": [
            (new, [(by_id.get(c.class_id or 0), c) for c in queries.changes(old, new)])
            for new, old in pairwise(versions)
        ],
    }
    return render(request, "annotator/guidelines/show.html", context)


def edit(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    form = bound(request, GuidelineForm, project=project)
    if form.is_valid():
        with refusals_on(form):
            texts = dict(form.cleaned_data)
            text, based_on = texts.pop("text"), texts.pop("version")
            new = guidelines.publish(request.user, project, text, texts, based_on)
            if new.version != based_on:
                messages.success(request, f"Published {new}. Labellers are shown what changed.")
            return redirect("guidelines", project.pk)
        # The lead has now been told of the newer version, so the same text may go again.
        form.data = {**request.POST.dict(), "version": project.guideline_version}
    return render(request, "annotator/guidelines/edit.html", {"project": project, "form": form})


def reopen(request: Request, project_id: int) -> HttpResponse:
    """A GET shows how many ballots the choice covers; a POST sends them back."""
    project = access.project(request.user, project_id, Role.LEAD)
    context: dict[str, Any] = {"project": project, "classes": classes(project)}
    if request.method == "POST":
        choice = cleaned(request, ReopenForm)
        message = choice.pop("message")
        ballots = ballots_to_reopen(request.user, project, **choice)
        count = oversight.send_back(project, ballots, message)
        messages.success(request, f"Sent back {count} ballot{pluralize(count)}.")
        return redirect("guidelines", project.pk)
    form = ReopenForm(request.GET)
    if form.is_valid():
        choice = {name: form.cleaned_data[name] for name in ("class_id", "before_version")}
        if any(choice.values()):
            ballots = returnable(project, ballots_to_reopen(request.user, project, **choice))
            videos = ballots.values("video").distinct().count()
            context |= {"choice": choice, "ballots": ballots.count(), "videos": videos}
    context["versions"] = range(project.guideline_version, 1, -1)
    return render(request, "annotator/guidelines/reopen.html", context)


@require_POST
def remove_example(request: Request, example_id: int) -> HttpResponse:
    example = access.example(request.user, example_id)
    guidelines.remove_example(example)
    return redirect("guidelines", example.video.project_id)


urlpatterns = [
    path("projects/<int:project_id>/guidelines/", show, name="guidelines"),
    path("projects/<int:project_id>/guidelines/edit/", edit, name="guidelines-edit"),
    path("projects/<int:project_id>/guidelines/reopen/", reopen, name="guidelines-reopen"),
    path("examples/<int:example_id>/remove/", remove_example, name="remove-example"),
]
