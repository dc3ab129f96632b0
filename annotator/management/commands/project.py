from typing import Any

from django.core.management.base import CommandParser

from annotator.actions.projects import create_project
from annotator.management.base import DataCommand
from annotator.queries import projects


class Command(DataCommand):
    help = "Make a project."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--classes", metavar="A,B", help="the paper's four if left out")
        parser.add_argument(
            "--labellers", type=int, default=4, metavar="N", help="for each video (4)"
        )

    def handle(self, *, name: str, classes: str | None, labellers: int, **options: Any) -> None:
        project = create_project(name, [] if classes is None else classes.split(","), labellers)
        names = ", ".join(each.name for each in projects.classes(project))
        self.say(f"Made {project}, with the classes {names}. Ballots a video: {labellers}.")
