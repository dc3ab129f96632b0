from typing import Any

from django.core.management.base import CommandParser

from annotator.actions import members
from annotator.management import address
from annotator.management.base import DataCommand
from annotator.models import Role
from annotator.queries import projects


class Command(DataCommand):
    help = "Add a member or change their role, and print the link to send them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("user", help="a login name; a new one makes an account")
        parser.add_argument("--role", choices=Role.values, required=True)
        parser.add_argument("--reset", action="store_true", help="they forgot their password")

    def handle(self, *, user: str, role: str, reset: bool, **options: Any) -> None:
        project = projects.named(options["project"])
        member, link = members.invite(None, project, user, Role(role))
        if reset:
            link = members.password_link(None, member)
        if link:
            self.say(f"This link lets {member} choose a password. It works once, within a week.")
        else:
            self.say(f"{member} already has a password, and finds the project here.")
        self.stdout.write(address.absolute(link or project.get_absolute_url()))
