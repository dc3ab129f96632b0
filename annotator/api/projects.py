from typing import Any

from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import access
from annotator.actions import classes, guidelines, projects
from annotator.actions.project_deletion import delete_project
from annotator.api.fields import IdField
from annotator.api.guidelines import ExampleSerializer, GuidelineSerializer
from annotator.api.view import Endpoint
from annotator.models import LabelClass, Project, Role, User
from annotator.models.projects import MAX_CLASSES, SETTINGS
from annotator.pipelines import cleanup
from annotator.queries import projects as queries
from annotator.queries.guidelines import current
from annotator.queries.settings_preview import preview


class ClassSerializer(serializers.ModelSerializer):
    class Meta:
        model = LabelClass
        fields = ["id", "name", "title", "colour", "background"]
        read_only_fields = ["colour"]


class SettingsSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ["id", *SETTINGS]
        extra_kwargs: dict[str, Any] = {"name": {"validators": []}}  # the action checks it


class ProjectSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    labellers = serializers.IntegerField()
    sample_ms = serializers.IntegerField()
    background_class_id = serializers.IntegerField(allow_null=True)
    classes = ClassSerializer(many=True)
    guideline = GuidelineSerializer()
    examples = ExampleSerializer(many=True)


def project_data(viewer: User, project: Project) -> dict[str, Any]:
    label_classes = queries.classes(project)
    described = {
        **vars(project),
        "classes": label_classes,
        "background_class_id": next((each.pk for each in label_classes if each.background), None),
        "guideline": current(project),
        "examples": guidelines.show_examples(viewer, project),
    }
    return ProjectSerializer(described).data


class NewProjectSerializer(serializers.Serializer):
    name = serializers.CharField()
    classes = serializers.ListField(
        child=serializers.CharField(),
        source="class_names",
        max_length=MAX_CLASSES,
        default=list,
        help_text="The paper's four if left out.",
    )
    labellers = serializers.IntegerField(default=4)


class EffectSerializer(serializers.Serializer):
    voted_videos = serializers.IntegerField()
    ballots_owed = serializers.IntegerField()
    instances = serializers.IntegerField()
    samples = serializers.IntegerField()
    disputes = serializers.IntegerField()
    sliver_ms = serializers.IntegerField()


class PreviewSerializer(serializers.Serializer):
    before = EffectSerializer()
    after = EffectSerializer()
    withheld = serializers.IntegerField(help_text="Videos left out of both, for your blindness.")


class MergeSerializer(serializers.Serializer):
    into = IdField()


class ConfirmationSerializer(serializers.Serializer):
    name = serializers.CharField(
        default="", help_text="The project's name. Without it, a 400 says what would be deleted."
    )


class Projects(Endpoint):
    serializer_class = SettingsSerializer

    @extend_schema(responses=SettingsSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your projects, with their settings."""
        return self.paged(self.page_of(access.projects(self.user)))

    @extend_schema(request=NewProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        """Make a project. Site admins only."""
        if not access.may_make_projects(self.user):
            raise PermissionDenied("Only a site admin can make a project.")
        project = projects.create_project(**self.valid(NewProjectSerializer))
        return Response(project_data(self.user, project), status.HTTP_201_CREATED)


class OneProject(Endpoint):
    @extend_schema(responses=ProjectSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """A project's classes and guideline."""
        project = access.project(self.user, project_id, Role.LABELLER)
        return Response(project_data(self.user, project))

    @extend_schema(request=SettingsSerializer, responses=SettingsSerializer)
    def patch(self, request: Request, project_id: int) -> Response:
        """Change settings, and re-vote every video."""
        project = access.project(self.user, project_id, Role.ADMIN)
        projects.update_settings(project, self.valid(SettingsSerializer, partial=True))
        return Response(SettingsSerializer(project).data)

    @extend_schema(parameters=[ConfirmationSerializer], responses={204: None})
    def delete(self, request: Request, project_id: int) -> Response:
        """Delete a project for good, with its videos, labels, builds and runs. Site admins only."""
        project = access.project_to_delete(self.user, project_id)
        cleanup.free(delete_project(project, self.asked(ConfirmationSerializer)["name"]))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Preview(Endpoint):
    @extend_schema(request=SettingsSerializer(partial=True), responses=PreviewSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """What these settings would do. Nothing changes."""
        project = access.project(self.user, project_id, Role.ADMIN)
        settings = self.valid(SettingsSerializer, partial=True)
        return Response(PreviewSerializer(preview(self.user, project, settings)).data)


class Classes(Endpoint):
    @extend_schema(request=ClassSerializer, responses={201: ClassSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Add a class."""
        project = access.project(self.user, project_id, Role.ADMIN)
        added = classes.add_class(project, **self.valid(ClassSerializer))
        return Response(ClassSerializer(added).data, status.HTTP_201_CREATED)


class OneClass(Endpoint):
    serializer_class = ClassSerializer

    def patch(self, request: Request, class_id: int) -> Response:
        """Rename a class, or make it the background class."""
        label_class = access.label_class(self.user, class_id)
        classes.update_class(label_class, **self.valid(ClassSerializer, partial=True))
        return Response(ClassSerializer(label_class).data)


class Merge(Endpoint):
    @extend_schema(request=MergeSerializer, responses=ClassSerializer)
    def post(self, request: Request, class_id: int) -> Response:
        """Turn every mark of this class into one of another."""
        source = access.label_class(self.user, class_id)
        into = self.valid(MergeSerializer)["into"]
        target = get_object_or_404(source.project.classes.current(), pk=into)
        classes.merge_class(source, target)
        return Response(ClassSerializer(target).data)


urlpatterns = [
    path("projects/", Projects.as_view(), name="projects"),
    path("projects/<int:project_id>/", OneProject.as_view(), name="project"),
    path("projects/<int:project_id>/preview/", Preview.as_view(), name="preview"),
    path("projects/<int:project_id>/classes/", Classes.as_view(), name="classes"),
    path("classes/<int:class_id>/", OneClass.as_view(), name="class"),
    path("classes/<int:class_id>/merge/", Merge.as_view(), name="merge"),
]
