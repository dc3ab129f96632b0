"""Filters and tags that every template has."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

from annotator import access
from annotator.models import Job, LabelClass, Project, Role, User
from annotator.queries import jobs, run_outlook, runs
from clipjury.formats.times import clock_text, seconds_text

register = template.Library()

UNDEFINED = "–"

# Each tab's route, its name, the role it needs, and the other routes that it covers.
TABS = [
    ("project", "Overview", Role.LABELLER, ["editor", "ballots", "notes"]),
    ("videos", "Videos", Role.LEAD, ["review"]),
    ("disputes", "Disputes", Role.LEAD, ["settle", "suspects"]),
    ("table", "Table", Role.LEAD, []),
    ("quality", "Quality", Role.LEAD, []),
    ("builds", "Builds", Role.LEAD, ["build"]),
    ("runs", "Runs", Role.LEAD, ["run"]),
    ("transfer", "Import & export", Role.LEAD, []),
    ("guidelines", "Guidelines", Role.LABELLER, []),
    ("people", "People", Role.ADMIN, []),
    ("settings", "Settings", Role.ADMIN, []),
]


@register.simple_tag
def role_in(user: User, project: Project | str) -> Role | None:
    return access.role(user, project) if isinstance(project, Project) else None


@register.inclusion_tag("annotator/parts/tabs.html")
def tabs(project: Project, role: Role, route: str) -> dict[str, Any]:
    """A route called `run-compare` counts as `run`."""
    section = route.partition("-")[0]
    return {
        "tabs": [
            (reverse(name, args=[project.pk]), title, section in (name, *covers))
            for name, title, needs, covers in TABS
            if role in needs.and_above()
        ]
    }


@register.inclusion_tag("annotator/runs/notices.html")
def run_notices(user: User) -> dict[str, Any]:
    return {"runs": runs.untold(user)}


@register.inclusion_tag("annotator/runs/ahead.html")
def work_ahead(job: Job) -> dict[str, Any]:
    first, queued = run_outlook.ahead_of(job)
    return {"job": job, "first": first, "queued": queued}


@register.filter
def chip(label_class: LabelClass | None) -> str:
    """A class's name with its colour. An SVG fill, since the pages allow no inline style."""
    if label_class is None:
        return format_html('<span class="chip nothing">{}</span>', "nothing")
    return format_html(
        '<span class="chip" title="{}"><svg viewBox="0 0 10 10" aria-hidden="true">'
        '<rect width="10" height="10" rx="2.5" fill="{}"/></svg>{}</span>',
        label_class.title,
        label_class.colour,
        label_class.name,
    )


@register.simple_tag
def bar(value: float | None, most: float, colour: str = "currentColor") -> str:
    width = 100 * max(0, value or 0) / most if most else 0
    return format_html(
        '<svg class="bar" aria-hidden="true">'
        '<rect width="{}%" height="100%" rx="2" fill="{}"/></svg>',
        f"{width:.1f}",
        colour,
    )


@register.filter
def clock(time_ms: int | None) -> str:
    return UNDEFINED if time_ms is None else clock_text(time_ms)


@register.filter
def span(time_ms: float | None) -> str:
    """A length as people say it: 40 ms, 1.5 s, 12 min, 3.2 h."""
    if time_ms is None:
        return UNDEFINED
    if 0 < time_ms < 1000:
        return f"{time_ms:.0f}\xa0ms"
    for unit, unit_ms, up_to in (("s", 1000, 120), ("min", 60_000, 120)):
        if abs(time_ms) < up_to * unit_ms:
            return f"{time_ms / unit_ms:.1f}".removesuffix(".0") + f"\xa0{unit}"
    return f"{time_ms / 3_600_000:,.1f}\xa0h"


@register.filter
def seconds(time_s: float | None) -> str:
    return span(None if time_s is None else round(time_s) * 1000)


@register.filter
def fragment(time_ms: int) -> str:
    """For a video address's `#t=`."""
    return seconds_text(time_ms)


@register.filter
def bias(late_ms: float | None) -> str:
    if late_ms is None:
        return UNDEFINED
    return (
        f"{abs(late_ms):,.0f}\xa0ms {'late' if late_ms > 0 else 'early'}"
        if round(late_ms)
        else "even"
    )


@register.filter
def percent(share: float | None, places: int = 0) -> str:
    return UNDEFINED if share is None else f"{100 * share:.{places}f}\xa0%"


@register.filter
def points(difference: float | None) -> str:
    """A difference of two shares."""
    return UNDEFINED if difference is None else f"{100 * difference:+z.1f}".replace("-", "−")


@register.filter
def figure(value: float | None, places: int = 2) -> str:
    return UNDEFINED if value is None else f"{value:.{places}f}"


@register.filter
def unserved(job: Job) -> bool:
    return job.state == Job.State.QUEUED and not jobs.is_served(job.queue)
