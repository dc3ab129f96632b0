"""Our side of the `build` benchmark. Django must be set up before this is imported."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from statistics import median

from annotator.actions import builds, jobs, projects, rulings
from annotator.actions.accounts import create_user
from annotator.actions.imports import import_labels
from annotator.management.foreground import run_jobs, run_one
from annotator.models import FrameStore, Media, Project
from annotator.pipelines.build_folder import lay_out
from annotator.pipelines.ingest import ingest
from annotator.pipelines.upgrade import upgrade
from benchmarks.build import seconds
from benchmarks.tools.study import PAPER_VIDEOS, Ballots, scripted
from clipjury.algorithms.segments import Mark
from clipjury.formats.labels import read_labels
from clipjury.formats.marks import marks_lines
from clipjury.media.recipe import RECIPE_VERSION


def measure(folder: Path, sources: list[Path]) -> dict[str, float]:
    upgrade()
    real, paper = projects.create_project("real"), projects.create_project("paper")
    with jobs.kept_from_workers():
        cold_s = seconds(partial(_cold, real, folder, sources))
        rebuild_s = _rebuild_s(real, folder / "again")
        _label(paper, folder, scripted(PAPER_VIDEOS))
        _pretend_prepared(paper)
        _build(paper, None)
        paper_rebuild_s = _rebuild_s(paper, None)
    return {
        "cold_s": cold_s,
        "rebuild_s": rebuild_s,
        "video_s": sum(video.duration_ms or 0 for video in real.videos.all()) / 1000,
        "samples": real.builds.get(number=1).figures.sample_count,
        "paper_rebuild_s": paper_rebuild_s,
        "paper_samples": paper.builds.get(number=1).figures.sample_count,
    }


def _cold(project: Project, folder: Path, sources: list[Path]) -> None:
    for source in sources:
        ingest(project, source, source.stem)
    run_jobs(list(project.jobs.values_list("pk", flat=True)), "Preparing")
    labels = []
    for video in project.videos.all():
        length_ms = video.duration_ms or 0
        ballot = [Mark(0, length_ms, "F")]
        labels.append((video.name, length_ms, {f"script-{n}": ballot for n in range(4)}))
    _label(project, folder, labels)
    _build(project, folder / "cold")


def _label(project: Project, folder: Path, labels: Iterable[tuple[str, int, Ballots]]) -> None:
    path = folder / "marks.csv"
    path.write_text("".join(marks_lines(labels)))
    import_labels(None, project, read_labels(path))


def _build(project: Project, out: Path | None) -> None:
    build = builds.start_build(project, None)
    run_one(build.job, "Building")
    if out:
        build.refresh_from_db()
        lay_out(build, out)


def _rebuild_s(project: Project, out: Path | None) -> float:
    lead, label_class, times = create_user(f"lead-{project}"), project.classes.get(name="N"), []
    for video in project.videos.all()[:5]:
        rulings.rule(lead, video, 5000, 10_000, label_class.pk)
        times.append(seconds(partial(_build, project, out)))
    return median(times)


def _pretend_prepared(project: Project) -> None:
    sizes = dict.fromkeys(["size_bytes", "width", "height", "frame_rate"], 1)
    for video in project.videos.all():
        media = Media.objects.create(sha256=f"{video.pk:064}", has_audio=False, **sizes)
        FrameStore.objects.create(
            media=media, fps=project.fps, size=project.size, recipe=RECIPE_VERSION
        )
        project.videos.filter(pk=video.pk).update(media=media, playable=True)
