"""What the manual names exists, and its settings and limits are the code's."""

import re
from functools import cache
from importlib.util import find_spec
from pkgutil import resolve_name

import pytest
from django.core.management import load_command_class
from django.urls import resolve

from annotator.cli import COMMANDS
from annotator.environment import Environment
from annotator.models import Project
from annotator.models.projects import SETTINGS
from clipjury.formats.run import RunConfig
from tests.conftest import ROOT
from tests.system.manual import PAGES

PACKAGES = ("annotator", "clipjury", "training")
OPTION = re.compile(r"(?<!\S)--[a-z][a-z-]*")
each_page = pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)


@cache
def options_of(command):
    return set(
        OPTION.findall(
            load_command_class("annotator", command)
            .create_parser("clipjury", command)
            .format_help()
        )
    )


@cache
def source():
    return "\n".join(path.read_text() for name in PACKAGES for path in (ROOT / name).rglob("*.py"))


@each_page
def test_links_lead_to_files_and_headings(page):
    for link in page.links:
        if not link.startswith("https://"):
            name, _, anchor = link.partition("#")
            target = page.path.parent / name if name else page.path
            assert target.is_file(), link
            assert not anchor or anchor in PAGES[target.name].anchors, link


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert {f"docs/{path.name}" for path in ROOT.glob("docs/*.md")} <= {*PAGES["README.md"].links}
    shown = {page.path.parent / link for page in PAGES.values() for link in page.links}
    assert set(ROOT.glob("docs/images/*")) <= shown


@each_page
def test_paths_and_modules_exist(page):
    ours = "|".join([*PACKAGES, "benchmarks", "docs", "frontend", "tests", r"\.ci"])
    for span in page.spans:
        if re.fullmatch(rf"({ours})/[a-z_./]*", span):
            assert (ROOT / span).exists(), span
        elif module := re.match(r"python -m ([\w.]+)", span):
            assert find_spec(module[1]), span
        elif re.fullmatch(r"(access|actions|pipelines|queries)(\.\w+)+", span):
            assert resolve_name(f"annotator.{span}")


@each_page
def test_commands_and_their_options_exist(page):
    for span in page.spans:
        if command := re.match(r"clipjury (?!check)([a-z]+)", span):  # `check` is Django's
            assert command[1] in COMMANDS, span
            assert set(OPTION.findall(span)) <= options_of(command[1]), span
        elif target := re.match(r"make (\w+)", span):
            assert f"\n{target[1]}:" in (ROOT / "Makefile").read_text(), span
        elif benchmark := re.match(r"python -m benchmarks ([a-z]+)", span):
            assert find_spec(f"benchmarks.{benchmark[1]}"), span
        elif option := re.match(r"(?!--shm-size)--[a-z-]+", span):  # that one is Docker's
            known = any(option[0] in options_of(name) for name in COMMANDS)
            assert known or f'"{option[0]}"' in source(), span


def test_the_admins_page_lists_every_command():
    assert set(COMMANDS) <= {span.split()[0] for span in PAGES["admin.md"].spans}


@each_page
def test_api_routes_exist_with_their_methods(page):
    for span in page.spans:
        if route := re.fullmatch(r"(GET|POST|PUT|PATCH|DELETE) (?:/api/v1/)?([^?\s]+).*", span):
            path = route[2].replace("FORMAT", "table").replace("ID", "1")
            assert hasattr(resolve(f"/api/v1/{path}").func.view_class, route[1].lower()), span


def test_the_variables_that_are_read_are_those_that_are_documented():
    own = r"\b(?:CLIPJURY_[A-Z0-9_]+|DATABASE_URL|REDIS_URL)\b"
    read = {
        *re.findall(own, source()),
        *re.findall(r"\$\{(\w+)", (ROOT / "docker-compose.yml").read_text()),
    }
    assert read <= set(re.findall(r"^\| `(\w+)` \|", PAGES["settings.md"].text, re.MULTILINE))
    assert {name for page in PAGES.values() for name in re.findall(own, page.text)} <= read


def test_variables_are_listed_with_their_defaults():
    for name, field in Environment.model_fields.items():
        _, default, _ = PAGES["settings.md"].row(f"`{name}`")
        assert not field.default or default.strip("`") == str(field.default), name


@pytest.mark.parametrize("name", [name for name in SETTINGS if name != "name"])
def test_a_project_setting_is_listed_with_its_default_and_limit(name):
    field = Project._meta.get_field(name)
    label, _, default, most, _ = PAGES["settings.md"].row(f"`{name}`")
    assert label == field.verbose_name
    assert default == ("off" if field.default is False else f"{field.default:,}")
    limits = [each.limit_value for each in field.validators if each.code == "max_value"]
    assert most == (f"{min(limits):,}" if limits else "")


def test_every_setting_of_a_run_is_listed():
    assert set(RunConfig.model_fields) <= set(PAGES["training.md"].spans)


MB, GB, MIB, HOUR_MS = 10**6, 10**9, 2**20, 3_600_000
# For each row, the constants behind its numbers, in order, and the unit where it is not 1.
LIMITS = {
    "a video": [
        ("clipjury.media.recipe:MAX_BYTES", GB),
        ("clipjury.media.recipe:MAX_DURATION_MS", HOUR_MS),
        "clipjury.media.recipe:MAX_LONG_SIDE",
        "clipjury.media.recipe:MAX_SHORT_SIDE",
    ],
    "classes in a project": ["annotator.models.projects:MAX_CLASSES"],
    "characters in a name": [
        "annotator.models:Project.name.field.max_length",
        "annotator.models:LabelClass.name.field.max_length",
        "annotator.models:User.username.field.max_length",
        "annotator.models.videos:MAX_NAME",
    ],
    "characters in a note, reason or guideline": ["annotator.api.fields:MAX_TEXT"],
    "marks in a ballot": ["annotator.api.fields:MAX_MARKS"],
    "a priority": ["annotator.actions.library:MAX_PRIORITY"],
    "a file of labels": [
        ("clipjury.formats.sheet:MAX_BYTES", MB),
        ("clipjury.formats.sheet:MAX_UNPACKED_BYTES", MB),
        "clipjury.formats.sheet:MAX_ROWS",
        "clipjury.formats.sheet:MAX_COLUMNS",
        "clipjury.formats.sheet:MAX_CELLS",
    ],
    "a zip or folder of labels": ["clipjury.formats.recognise:MAX_FILES"],
    "an ELAN file": ["clipjury.formats.elan:MAX_TAGS"],
    "a time in a file of labels": ["clipjury.formats.times:MAX_HOURS"],
    "new labellers in one import": ["annotator.queries.import_plan:MAX_NEW_ACCOUNTS"],
    "YouTube links at once": [
        "clipjury.media.youtube_links:MAX_LINKS",
        ("clipjury.media.youtube_links:MAX_TEXT_BYTES", MB),
        "annotator.actions.youtube:MAX_PROPOSED",
    ],
    "videos of a playlist or channel": ["clipjury.media.youtube:MAX_LISTED"],
    "results of a YouTube search": ["clipjury.media.youtube:MAX_RESULTS"],
    "a file of YouTube cookies": [("annotator.actions.youtube:MAX_COOKIES_BYTES", MB)],
    "runs in one comparison": ["annotator.queries.run_scores:MAX_COMPARED"],
    "rows in a page of the API": ["annotator.api.pagination:Pagination.max_page_size"],
    "videos named in one request": ["annotator.api.videos:MAX_CHOSEN"],
    "a request, apart from its files": [("annotator.settings:DATA_UPLOAD_MAX_MEMORY_SIZE", MIB)],
    "wrong passwords for a name, from one address": [
        "annotator.settings:AXES_FAILURE_LIMIT",
        ("annotator.settings:AXES_COOLOFF_TIME", 1 / 60),
    ],
    "an invitation or password link": [
        "annotator.actions.accounts:LINK_LIFE.days",
        ("annotator.actions.mail:LINK_LIFE.seconds", 60),
    ],
}


def test_each_stated_limit_is_the_codes():
    table = PAGES["settings.md"].text.partition("| | at most |\n")[2]
    stated = {
        subject: [int(number.replace(",", "")) for number in re.findall(r"[1-9][\d,]*", text)]
        for subject, text in re.findall(r"^\| (.+) \| (.+) \|$", table, re.MULTILINE)
    }
    assert stated == {subject: [*map(in_units, limits)] for subject, limits in LIMITS.items()}


def in_units(limit):
    name, unit = (limit, 1) if isinstance(limit, str) else limit
    return resolve_name(name) / unit
