from typing import Any

from django.core.management.base import CommandParser

from annotator.actions.accounts import create_token
from annotator.management.base import DataCommand
from annotator.queries.projects import user_named
from clipjury.errors import ClipjuryError


class Command(DataCommand):
    help = "Print a new API token, to send as `Authorization: Bearer TOKEN`."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user")

    def handle(self, *, user: str, **options: Any) -> None:
        owner = user_named(user)
        if owner is None:
            raise ClipjuryError(f"Nobody is called {user!r}. Add them with `clipjury member`.")
        self.stdout.write(create_token(owner))
