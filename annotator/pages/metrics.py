"""Prometheus metrics. Loaded only when CLIPJURY_METRICS_TOKEN is set."""

import shutil
import time
from collections.abc import Callable, Iterator

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from annotator.queries import system

__all__ = ["CONTENT_TYPE_LATEST", "exposition", "middleware"]


class _State(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        jobs = GaugeMetricFamily("clipjury_jobs", "Jobs.", labels=["kind", "state"])
        for kind, state, count in system.job_counts():
            jobs.add_metric([kind, state], count)
        workers = GaugeMetricFamily("clipjury_workers", "Workers online.", labels=["queue"])
        wait = GaugeMetricFamily(
            "clipjury_queue_wait_seconds", "The age of the oldest queued job.", labels=["queue"]
        )
        now = timezone.now()
        for queue in system.queues():
            workers.add_metric([queue.name], queue.workers)
            wait.add_metric([queue.name], (now - (queue.waiting_since or now)).total_seconds())
        free = shutil.disk_usage(settings.HOME).free
        yield from (jobs, workers, wait)
        yield GaugeMetricFamily("clipjury_disk_free_bytes", "Room in the data folder.", free)


_registry = CollectorRegistry()
_registry.register(_State())
_requests = Histogram(
    "clipjury_request_seconds", "Time to answer.", ["route", "status"], registry=_registry
)


def exposition() -> bytes:
    return generate_latest(_registry)


def middleware(view: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    def measure(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = view(request)
        route = request.resolver_match.view_name if request.resolver_match else ""
        _requests.labels(route, response.status_code).observe(time.perf_counter() - started)
        return response

    return measure
