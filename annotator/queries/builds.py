"""Builds, and what their frozen files hold."""

from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Count, QuerySet

from annotator import storage
from annotator.models import Build, BuildSource, FrameStore, Project, Video
from clipjury.errors import ClipjuryError
from clipjury.formats.build import MANIFEST, Manifest, store_path
from clipjury.formats.build_summary import Settings
from clipjury.media.recipe import RECIPE_VERSION

CARRIED_OVER = ("val_percent", "test_percent", "seed")


def of(project: Project) -> QuerySet[Build]:
    """The newest first, each with its `run_count`."""
    builds = project.builds.select_related("job", "author").annotate(run_count=Count("runs"))
    return builds.order_by("-number")


def finished(project: Project) -> QuerySet[Build]:
    return project.builds.exclude(manifest_key="")


def latest(project: Project) -> Build | None:
    return finished(project).first()


def touching(videos: QuerySet[Video]) -> QuerySet[Build]:
    """The builds with samples of these videos. Each keeps its frames if the videos are deleted."""
    return Build.objects.filter(pk__in=BuildSource.objects.filter(video__in=videos).values("build"))


def stores_for(build: Build) -> QuerySet[FrameStore]:
    """Those that its project's videos have at its rate and size."""
    chosen = build.chosen
    stores = FrameStore.objects.filter(fps=chosen.fps, size=chosen.size, recipe=RECIPE_VERSION)
    return stores.filter(media__videos__project=build.project_id)


def is_ungrouped(project: Project) -> bool:
    """Are its files all without a group? A YouTube video is a recording of its own."""
    files = project.videos.exclude(source=Video.Source.YOUTUBE)
    return files.exists() and not files.exclude(given_group="", event="").exists()


def refuse_unfinished(build: Build) -> None:
    if not build.finished:
        raise ClipjuryError(f"{build} has not finished. Wait for it, or build again.")


def manifest(build: Build) -> Manifest:
    refuse_unfinished(build)
    return Manifest.read(storage.local_path(build.manifest_key))


def files(build: Build) -> dict[str, str]:
    """The key of each file in the build's folder, by its path there."""
    refuse_unfinished(build)
    stores = build.sources.values_list("store__media__sha256", "store__key")
    return {MANIFEST: build.manifest_key, **{store_path(sha): key for sha, key in sorted(stores)}}


def next_settings(project: Project, **chosen: Any) -> Settings:
    """The project's sampling and the last build's shares and seed, unless others are chosen."""
    defaults = asdict(project.sampling)
    for name in defaults.keys() & chosen.keys():
        try:
            getattr(Project, name).field.run_validators(chosen[name])
        except ValidationError as error:
            raise ClipjuryError(f"{name} cannot be {chosen[name]}. {error.messages[0]}") from None
    if last := latest(project):
        defaults |= {name: last.settings[name] for name in CARRIED_OVER}
    return Settings(**defaults | chosen)
