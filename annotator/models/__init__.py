from annotator.models.accounts import Invitation, User
from annotator.models.audit import AuditEntry
from annotator.models.ballots import Assignment, Ballot, BallotRevision, Note, Reference, Sighting
from annotator.models.builds import Build, BuildSource
from annotator.models.duplicates import CopySearch, FootageKey, Match
from annotator.models.guidelines import Example, Guideline
from annotator.models.jobs import Job, Worker
from annotator.models.projects import LabelClass, Membership, Project, Role
from annotator.models.runs import Classification, Prediction, Run, Unit
from annotator.models.sources import Upload, YouTubeCookies, YouTubePace
from annotator.models.suspects import Suspect
from annotator.models.table import Dispute, Instance, Ruling, Total, VideoTally
from annotator.models.videos import FrameStore, Media, Video

__all__ = [
    "Assignment",
    "AuditEntry",
    "Ballot",
    "BallotRevision",
    "Build",
    "BuildSource",
    "Classification",
    "CopySearch",
    "Dispute",
    "Example",
    "FootageKey",
    "FrameStore",
    "Guideline",
    "Instance",
    "Invitation",
    "Job",
    "LabelClass",
    "Match",
    "Media",
    "Membership",
    "Note",
    "Prediction",
    "Project",
    "Reference",
    "Role",
    "Ruling",
    "Run",
    "Sighting",
    "Suspect",
    "Total",
    "Unit",
    "Upload",
    "User",
    "Video",
    "VideoTally",
    "Worker",
    "YouTubeCookies",
    "YouTubePace",
]
