"""Dropping the rows that keep files which nobody needs."""

from datetime import datetime

from django.db import transaction

from annotator.models import FrameStore, Job, Media, Upload
from annotator.queries.records import batches
from annotator.queries.stored import key_fields


def drop_unused_media() -> list[str]:
    """Let go of media that no video has, and give their keys. A build keeps its frame stores."""
    unused = Media.objects.filter(videos=None, cut_videos=None)
    # A build that is being made has chosen stores, and has no row for them yet.
    building = Job.objects.filter(kind=Job.Kind.BUILD, state=Job.State.RUNNING)
    fields, keys = key_fields(Media), []
    for batch in batches(list(unused.order_by("pk").values_list("pk", flat=True))):
        with transaction.atomic():
            if building.exists():
                break
            # Once they are locked no video can take them, so they are looked at again.
            list(Media.objects.filter(pk__in=batch).order_by("pk").select_for_update())
            media = Media.objects.filter(pk__in=unused.filter(pk__in=batch))
            stores = FrameStore.objects.filter(media__in=media, sources=None)
            keys += [key for row in media.values_list(*fields) for key in row if key]
            keys += stores.values_list("key", flat=True)
            stores.delete()
            media.filter(stores=None).delete()
            media.exclude(original_key="").update(
                **dict.fromkeys(fields, ""), filmstrip=None, derived_bytes=0
            )
    return keys


def drop_uploads(idle_since: datetime) -> None:
    Upload.objects.filter(touched_at__lt=idle_since).delete()
