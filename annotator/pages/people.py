from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import members
from annotator.models import Project, Role, User
from annotator.pages.forms import bound, cleaned, refusals_on
from annotator.pages.requests import Request
from annotator.queries import projects


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role)


class InviteForm(RoleForm):
    username = forms.CharField(max_length=150, widget=forms.TextInput({"autocomplete": "off"}))
    field_order = ["username"]


def _render(
    request: Request, project: Project, form: InviteForm, user: User | None = None, link: str = ""
) -> HttpResponse:
    context: dict[str, Any] = {
        "project": project,
        "form": form,
        "members": projects.members(project),
        "roles": Role.choices,
        "invited": user,
        "link": link and request.build_absolute_uri(link),
        "loopback": split_domain_port(request.get_host())[0] in ("127.0.0.1", "localhost", "[::1]"),
    }
    return render(request, "annotator/projects/people.html", context)


@never_cache
def people(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.ADMIN)
    form = bound(request, InviteForm)
    if form.is_valid():
        with refusals_on(form):
            role = form.cleaned_data["role"]
            user, link = members.invite(request.user, project, form.cleaned_data["username"], role)
            if link:
                fresh = InviteForm(label_suffix="", initial={"role": role})
                return _render(request, project, fresh, user, link)
            messages.success(request, f"{user} already has a password, and is now a {role} here.")
            return redirect("people", project.pk)
    return _render(request, project, form)


@require_POST
@never_cache
def password_link(request: Request, project_id: int, user_id: int) -> HttpResponse:
    member = access.member(request.user, project_id, user_id)
    link = members.password_link(request.user, member.user)
    return _render(request, member.project, InviteForm(label_suffix=""), member.user, link)


@require_POST
def set_role(request: Request, project_id: int, user_id: int) -> HttpResponse:
    member = access.member(request.user, project_id, user_id)
    role = cleaned(request, RoleForm)["role"]
    members.set_member(member.project, member.user, role)
    messages.success(request, f"The role of {member.user} is now {role}.")
    return redirect("home") if member.user == request.user else redirect("people", project_id)


@require_POST
def remove(request: Request, project_id: int, user_id: int) -> HttpResponse:
    member = access.member(request.user, project_id, user_id)
    members.remove_member(member)
    messages.success(request, f"{member.user} no longer has access. Their ballots still count.")
    return redirect("home") if member.user == request.user else redirect("people", project_id)


urlpatterns = [
    path("projects/<int:project_id>/people/", people, name="people"),
    path("projects/<int:project_id>/people/<int:user_id>/link/", password_link, name="people-link"),
    path("projects/<int:project_id>/people/<int:user_id>/role/", set_role, name="people-role"),
    path("projects/<int:project_id>/people/<int:user_id>/remove/", remove, name="people-remove"),
]
