from typing import Any

from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth import password_validation
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.actions import accounts, audit, mail
from annotator.models import Invitation, User
from annotator.pages.forms import bound, cleaned, refusals_on
from annotator.pages.requests import Request
from annotator.queries.projects import has_site_admin, tokens
from clipjury.errors import ClipjuryError


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Whom a login is throttled as. Letter case must not buy further tries."""
    return str((credentials or request.POST).get("username") or "").strip().lower()


class LoginForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That name and password do not match.",
    }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, label_suffix="", **options)


class LoginView(auth_views.LoginView):
    template_name = "annotator/accounts/login.html"
    authentication_form = LoginForm
    extra_context = {"has_site_admin": has_site_admin}

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        audit.record("Logged in", actor=form.get_user())
        return super().form_valid(form)


class ForgotForm(forms.Form):
    email = forms.EmailField(label="Your mail address")


class EmailForm(forms.Form):
    email = forms.EmailField(required=False, max_length=254)
    password = forms.CharField(strip=False)


class JoinForm(forms.Form):
    username = forms.CharField(max_length=150, widget=forms.TextInput({"autocomplete": "username"}))
    password = forms.CharField(
        strip=False,
        validators=[password_validation.validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 8 characters.",
    )


def _sign_in(request: HttpRequest, user: User) -> HttpResponse:
    auth.login(request, user, "annotator.logins.ModelBackend")
    return redirect("home")


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    link = accounts.find_link(token)
    if link is None:
        return render(request, "annotator/accounts/link_spent.html", status=404)
    if link.user and link.purpose == Invitation.Purpose.DEMO:
        return _sign_in(request, link.user)
    form = bound(request, JoinForm, initial={"username": link.user and link.user.username})
    form.fields["username"].disabled = link.user is not None
    if form.is_valid():
        with refusals_on(form):
            given = form.cleaned_data
            return _sign_in(request, accounts.use_link(link, given["password"], given["username"]))
    return render(request, "annotator/accounts/join.html", {"form": form, "link": link})


@login_not_required
def forgot(request: HttpRequest) -> HttpResponse:
    form = bound(request, ForgotForm)
    if settings.CAN_MAIL and form.is_valid():
        mail.send_password_link(form.cleaned_data["email"])
        messages.success(request, "If an account has that address, a link is on its way.")
        return redirect("login")
    context = {"form": form, "can_mail": settings.CAN_MAIL}
    return render(request, "annotator/accounts/forgot.html", context)


@require_POST
def set_email(request: Request) -> HttpResponse:
    """The address can reset the password, so changing it needs the password."""
    given = cleaned(request, EmailForm)
    if not request.user.check_password(given["password"]):
        raise ClipjuryError("That is not your password.")
    accounts.set_email(request.user, given["email"])
    messages.success(request, "Your mail address is saved.")
    return redirect("account")


@never_cache
def account(request: Request) -> HttpResponse:
    form = bound(request, PasswordChangeForm, user=request.user)
    form.fields["old_password"].widget.attrs.pop("autofocus")
    if form.is_valid():
        accounts.change_password(request.user, form.cleaned_data["new_password1"])
        auth.update_session_auth_hash(request, request.user)
        messages.success(request, "Your password is changed, and your other logins have ended.")
        return redirect("account")
    context = {"form": form, "tokens": tokens(request.user), "can_mail": settings.CAN_MAIL}
    return render(request, "annotator/accounts/account.html", context)


@require_POST
@never_cache
def new_token(request: Request) -> HttpResponse:
    context = {"token": accounts.create_token(request.user)}
    return render(request, "annotator/accounts/token.html", context)


@require_POST
def revoke_token(request: Request, token_key: str) -> HttpResponse:
    accounts.revoke_token(request.user, token_key)
    messages.success(request, "The token no longer works.")
    return redirect("account")


urlpatterns = [
    path("login/", LoginView.as_view(), name="login"),
    path("forgot/", forgot, name="forgot"),
    path("logout/", auth_views.LogoutView.as_view(), name="logout"),
    path("join/<slug:token>/", join, name="join"),
    path("account/", account, name="account"),
    path("account/email/", set_email, name="set-email"),
    path("account/tokens/", new_token, name="new-token"),
    path("account/tokens/<slug:token_key>/revoke/", revoke_token, name="revoke-token"),
]
