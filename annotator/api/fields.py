"""Shapes that many endpoints share."""

from typing import Any

from rest_framework import serializers

from annotator.models.videos import MAX_MS
from clipjury.algorithms.segments import Mark

MAX_MARKS = 20_000
MAX_TEXT = 10_000


class MillisecondsField(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=MAX_MS, **options)


class IdField(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=2**63 - 1, **options)


class TextField(serializers.CharField):
    """Free text, which may be left out."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MAX_TEXT, allow_blank=True, default="", **options)


class StretchSerializer(serializers.Serializer):
    start_ms = MillisecondsField()
    end_ms = MillisecondsField()


class MarkSerializer(StretchSerializer):
    class_id = IdField(source="label")

    def to_internal_value(self, data: Any) -> Mark[int]:
        return Mark(**super().to_internal_value(data))


class CountSerializer(serializers.Serializer):
    count = serializers.IntegerField(help_text="How many were affected.")
