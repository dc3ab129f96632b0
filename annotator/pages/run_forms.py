"""The forms of the runs' pages. That for training is made from `RunConfig`."""

from typing import Any

from django import forms
from django.forms import BoundField

from annotator.models import Build, Project, Unit
from annotator.queries import builds
from annotator.queries.runs import applies
from clipjury.formats.run import RunConfig

MODELS = {
    "quick": ("Quick", "Frozen pretrained networks under a new head. Runs on a CPU."),
    "swin3d_t": ("Video Swin-T", "The paper's best. Wants a GPU."),
    "r2plus1d_18": ("R(2+1)D-18", "The paper's second. Wants a GPU."),
    "r3d_18": ("R3D-18", "The paper's simplest. Wants a GPU."),
}
SETTINGS = {
    name: about
    for name, about in RunConfig.model_json_schema()["properties"].items()
    if name not in ("model", "weights")
}


class BuildField(forms.ModelChoiceField):
    def label_from_instance(self, build: Any) -> str:
        return f"{build} ({build.figures.sample_count:,} samples)"


def _setting_field(about: dict[str, Any]) -> forms.Field:
    options = {"required": False, "initial": about["default"], "help_text": about["description"]}
    if about["type"] == "boolean":
        return forms.BooleanField(**options)
    kind = forms.IntegerField if about["type"] == "integer" else forms.FloatField
    least = about.get("minimum", about.get("exclusiveMinimum"))
    most = about.get("maximum", about.get("exclusiveMaximum"))
    return kind(min_value=least, max_value=most, **options)


class TrainForm(forms.Form):
    model = forms.ChoiceField(choices=[(name, title) for name, (title, _) in MODELS.items()])
    build = BuildField(Build.objects.none(), empty_label=None)
    weights = forms.ChoiceField(
        label="Start from",
        required=False,
        choices=[("pretrained", "Pretrained weights"), ("none", "Random weights")],
        help_text="Pretrained weights are downloaded once. Random ones learn very little.",
    )
    weights_file = forms.FileField(
        label="Or start from a file",
        required=False,
        help_text="torchvision's .pth, or an earlier run's weights: for a worker that is offline.",
    )

    def __init__(self, project: Project, **options: Any) -> None:
        super().__init__(**options)
        self.fields["build"].queryset = builds.finished(project)  # type: ignore[attr-defined]
        self.fields |= {name: _setting_field(about) for name, about in SETTINGS.items()}

    def full_clean(self) -> None:
        """What the chosen model does not read is hidden, so it is neither checked nor used."""
        super().full_clean()
        if self.is_bound:
            for name in self.fields.keys() - {"build"}:
                if not applies(name, self.cleaned_data.get("model", "")):
                    self.errors.pop(name, None)
                    self.cleaned_data.pop(name, None)

    def settings(self) -> dict[str, Any]:
        given = {name: self.cleaned_data.get(name) for name in RunConfig.model_fields}
        return {name: value for name, value in given.items() if value not in (None, "")}

    def advanced(self) -> list[tuple[BoundField, bool]]:
        """Each field, and whether the quick model reads it."""
        names = ["weights", "weights_file", *SETTINGS]
        return [(self[name], applies(name, "quick")) for name in names]


class ValidateForm(forms.Form):
    build = BuildField(Build.objects.none(), empty_label=None)

    def __init__(self, project: Project, but: int, **options: Any) -> None:
        super().__init__(**options)
        self.builds = builds.finished(project).exclude(pk=but)
        self.fields["build"].queryset = self.builds  # type: ignore[attr-defined]


class CellForm(forms.Form):
    unit = forms.TypedChoiceField(choices=Unit, required=False, empty_value=Unit.INSTANCE.value)
    actual = forms.IntegerField(min_value=0, required=False)
    predicted = forms.IntegerField(min_value=0, required=False)
    wrong = forms.BooleanField(required=False)
