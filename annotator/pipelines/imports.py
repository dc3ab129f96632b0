"""From a file to a project: read it, match its classes, and say or do what follows."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from django.db import transaction
from django.db.models import TextChoices

from annotator import access
from annotator.actions.imports import carry_out
from annotator.errors import Locked
from annotator.models import Job, Project, Role, User
from annotator.queries import imports as held
from annotator.queries.import_plan import Imported, Plan, plan
from annotator.queries.projects import classes
from clipjury.errors import ClipjuryError
from clipjury.formats import kinetics
from clipjury.formats.labels import labels_of
from clipjury.formats.options import DEFAULT_OPTIONS, Offers, Question, ReadOptions
from clipjury.formats.recognise import open_labels
from clipjury.formats.sheet import Sheet
from clipjury.formats.spans import FIELDS, folded
from clipjury.formats.table import Table
from clipjury.media.youtube_links import is_video_id

PROBLEMS_LISTED = 200

# Told the share that is done, and the stage if a new one starts.
Progress = Callable[[float, str | None], None]


class UnknownClasses(TextChoices):
    REFUSE = "refuse", "Ask about each"
    ADD = "add", "Add them to the project"
    IGNORE = "ignore", "Leave their rows out"


@dataclass(frozen=True)
class Choices:
    read: ReadOptions = DEFAULT_OPTIONS
    close: bool = False
    reference: bool = False
    add: frozenset[str] = frozenset()  # classes to add, whatever becomes of the other unknown ones
    unknown_classes: str = UnknownClasses.REFUSE
    download: bool = True


@dataclass
class ClassMatch:
    name: str  # the file's
    rows: int
    first_place: str
    outcome: str  # "matched", "added", "ignored" or "unknown"
    target: str = ""


class BadRow(NamedTuple):
    place: str
    why: str


@dataclass
class Preview:
    """As much as could be learnt of a file. With no `error`, it can be imported."""

    format: str = ""
    by_labeller: bool = False
    columns: dict[str, str] = field(default_factory=dict)  # ours to the file's
    offers: Offers = field(default_factory=dict)
    classes: list[ClassMatch] = field(default_factory=list)  # the commonest first
    problems: list[BadRow] = field(default_factory=list)
    problem_count: int = 0
    notes: list[str] = field(default_factory=list)
    error: ClipjuryError | None = None
    plan: Plan | None = None
    job: Job | None = None  # if the plan is left to a worker

    @property
    def result(self) -> Imported | None:
        return self.plan.report if self.plan else None

    def accepted(self) -> Plan:
        if self.plan is None:
            raise self.error or ClipjuryError()
        return self.plan


def preview(
    author: User | None,
    project: Project,
    path: Path,
    choices: Choices,
    progress: Progress = lambda share, stage: None,
) -> Preview:
    found = Preview()
    try:
        found.plan = _study(author, project, path, choices, found, progress)
    except ClipjuryError as error:
        found.error = error
        if isinstance(error, Question):
            found.offers = {**found.offers, **error.offers}
    return found


def import_file(
    author: User | None,
    project: Project,
    path: Path,
    choices: Choices,
    progress: Progress,
    before_commit: Callable[[Imported], None] = lambda report: None,
) -> Preview:
    found = preview(author, project, path, choices, progress)
    planned = found.accepted()
    progress(0.4, "Saving the labels and voting")
    with transaction.atomic():
        # The vote, which comes last, takes as long as storing does.
        carry_out(author, project, planned, lambda stored: progress(0.4 + 0.3 * stored, None))
        before_commit(planned.report)
    return found


def _study(
    author: User | None,
    project: Project,
    path: Path,
    choices: Choices,
    found: Preview,
    progress: Progress,
) -> Plan:
    progress(0, "Reading the file")
    options = replace(choices.read, videos=held.footage_lengths(project))
    sheet = open_labels(path, FIELDS, options)
    progress(0.1, "Checking its rows")
    found.by_labeller = "labeller" in sheet.fields
    found.format = sheet.format or ("Marks" if found.by_labeller else "Table")
    found.offers, found.notes = sheet.offers, sheet.notes
    if not sheet.places:
        found.columns = {
            ours: sheet.header[at[0]] for ours, at in sheet.fields.items() if not at[1:]
        }
    found.classes = _match_classes(project, sheet, choices)
    ignored = [each for each in found.classes if each.outcome == "ignored"]
    if ignored:
        rows = sum(each.rows for each in ignored)
        found.notes.append(f"Left out: {rows:,} rows of {len(ignored):,} ignored classes.")
    options = replace(
        options,
        classes={each.name: each.target for each in found.classes if each.target},
        ignore=frozenset(each.name for each in ignored),
    )
    try:
        labels = labels_of(sheet, options)
    finally:
        listed = sorted(set(sheet.problems))
        found.problems = [BadRow(sheet.place(at), why) for at, why in listed[:PROBLEMS_LISTED]]
        found.problem_count = len(listed)
    _refuse_unknown(project, sheet, found.classes)

    names = list(
        dict.fromkeys(r.video for r in labels.rows) if isinstance(labels, Table) else labels
    )
    if not names:
        raise ClipjuryError(" ".join([f"{sheet.name} has no labels to import.", *found.notes]))
    new_classes = list(dict.fromkeys(c.target for c in found.classes if c.outcome == "added"))
    if new_classes and author and access.role(author, project) != Role.ADMIN:
        raise Locked("Only an admin adds classes. Match each to one that is here, or leave it out.")
    cut = project.videos.filter(offset_ms__gt=0).values_list("name", flat=True)
    if count := len(set(cut).intersection(names)):
        found.notes.append(f"On {count} videos, times count from the part that screening kept.")
    fetch = choices.download and sheet.format == kinetics.TITLE
    downloads = [name for name in names if fetch and is_video_id(name)]
    progress(0.3, "Comparing it with the project")
    return plan(author, project, labels, choices.close, choices.reference, new_classes, downloads)


def _match_classes(project: Project, sheet: Sheet, choices: Choices) -> list[ClassMatch]:
    at = sheet.position("class")
    counts = Counter(row.cells[at] for row in sheet.rows)
    first_lines = {row.cells[at]: row.line for row in reversed(sheet.rows)}
    ours, added = held.class_spellings(project), dict[str, str]()
    renamed = {folded(old): new.strip() for old, new in choices.read.classes.items()}
    ignore, add = (set(map(folded, names)) for names in (choices.read.ignore, choices.add))
    only_new = ignore - set(map(folded, counts))
    matches: dict[str, ClassMatch] = {}
    for name, rows in counts.most_common():
        if not (key := folded(name)):
            continue
        if key in matches:
            matches[key].rows += rows
            continue
        wanted = renamed.get(key) or name
        if key in ignore or folded(wanted) in only_new:
            outcome, target = "ignored", ""
        elif folded(wanted) in ours:
            outcome, target = "matched", ours[folded(wanted)]
        elif {key, folded(wanted)} & add or choices.unknown_classes == UnknownClasses.ADD:
            outcome, target = "added", added.setdefault(folded(wanted), wanted)
        elif choices.unknown_classes == UnknownClasses.IGNORE and key not in renamed:
            outcome, target = "ignored", ""
        else:
            outcome, target = "unknown", wanted
        matches[key] = ClassMatch(name, rows, sheet.place(first_lines[name]), outcome, target)
    return list(matches.values())


def _refuse_unknown(project: Project, sheet: Sheet, matches: list[ClassMatch]) -> None:
    if unknown := [each for each in matches if each.outcome == "unknown"]:
        listed = ", ".join(f"{each.target[:60]!r} ({each.first_place})" for each in unknown[:10])
        more = f" and {len(unknown) - 10:,} more" if unknown[10:] else ""
        raise ClipjuryError(
            f"{sheet.name} has classes that {project} lacks: {listed}{more}. The project has "
            f"{', '.join(each.name for each in classes(project)[:20])}. "
            "Match them (--class OLD=NEW), add them (--unknown-classes add), or leave them out "
            "(--ignore CLASS, or --unknown-classes ignore)."
        )
