from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django import forms
from django.http import HttpRequest

from annotator.api.fields import MAX_TEXT
from clipjury.errors import ClipjuryError

F = TypeVar("F", bound=forms.BaseForm)


def bound(request: HttpRequest, form_class: type[F], **options: Any) -> F:
    """The form, filled in if this is its POST."""
    if request.method == "POST":
        options |= {"data": request.POST, "files": request.FILES}
    return form_class(label_suffix="", **options)


def cleaned(request: HttpRequest, form_class: type[forms.Form], **options: Any) -> dict[str, Any]:
    """For a button's few fields, which have no page of their own to show errors on."""
    form = bound(request, form_class, **options)
    if not form.is_valid():
        problems = (f"{name}: {' '.join(map(str, errors))}" for name, errors in form.errors.items())
        raise ClipjuryError(" ".join(problems))
    return form.cleaned_data


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show an action's refusal above the form, which keeps what was typed."""
    try:
        yield
    except ClipjuryError as error:
        form.add_error(None, str(error))


class TextField(forms.CharField):
    """Free text, which may be left empty."""

    def __init__(self, rows: int = 3, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows})
        super().__init__(required=False, max_length=MAX_TEXT, widget=widget, **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class FileForm(forms.Form):
    file = forms.FileField()
