"""The rows of uploads that arrive in pieces."""

from typing import Any

from django.template.defaultfilters import filesizeformat

from annotator import storage
from annotator.actions.groups import checked_group
from annotator.actions.videos import checked_video_name
from annotator.models import Project, Upload, User, Video
from clipjury.errors import ClipjuryError
from clipjury.media.recipe import check_size


def begin(author: User, project: Project, size_bytes: int, wishes: dict[str, Any]) -> Upload:
    """Refuse now whatever can be refused before the bytes are sent."""
    check_size(size_bytes)
    checked_group(wishes["group"])
    if wishes["name"]:
        checked_video_name(wishes["name"])
    if size_bytes > (free_bytes := storage.free_bytes()):
        raise ClipjuryError(
            f"The server's disk has only {filesizeformat(free_bytes)} free. Free some space first."
        )
    return project.uploads.create(author=author, size_bytes=size_bytes, wishes=wishes)


def keep_alive(upload: Upload) -> None:
    upload.save(update_fields=["touched_at"])


def finish(upload: Upload, video: Video, new: bool) -> None:
    """The row stays a while, for a client whose last answer was lost."""
    upload.video, upload.new = video, new
    upload.save()


def drop(upload: Upload) -> None:
    storage.upload_part(upload.pk).unlink(missing_ok=True)
    Upload.objects.filter(pk=upload.pk).delete()
