import signal
import socket
from contextlib import suppress
from typing import Any

from django.core.management.base import CommandParser

from annotator.actions import accounts
from annotator.management import address
from annotator.management.base import DataCommand
from annotator.management.supervisor import workers
from annotator.models import Invitation, Job
from annotator.queries.projects import has_site_admin
from clipjury.errors import ClipjuryError


class Command(DataCommand):
    help = "Run the web app and its Celery workers together. Ctrl-C stops them all."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 serves the network")
        parser.add_argument("--port", type=int, default=8000, help="8000 by default")
        parser.add_argument("--no-workers", action="store_true", help="if they run elsewhere")

    def handle(self, *, host: str, port: int, no_workers: bool, **options: Any) -> None:
        import uvicorn

        from annotator import asgi

        with _listen(host, port) as listener:
            everywhere = host in ("0.0.0.0", "::")
            shown = socket.gethostname() if everywhere else f"[{host}]" if ":" in host else host
            address.remember(f"http://{shown}:{listener.getsockname()[1]}")
            self.before_serving()
            asgi.warm_up()
            config = uvicorn.Config(
                asgi.application,
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,  # invitation links would be in it
                server_header=False,
                timeout_graceful_shutdown=3,
            )
            # uvicorn raises its signal again once it has stopped; SIGTERM must unwind too.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with suppress(KeyboardInterrupt), workers([] if no_workers else Job.Queue.values):
                self.say(f"clipjury is at {address.absolute('/')} (Ctrl-C stops it)")
                uvicorn.Server(config).run([listener])

    def before_serving(self) -> None:
        if not has_site_admin():
            link = address.absolute(accounts.issue_link(Invitation.Purpose.FIRST_ADMIN))
            self.stdout.write(f"Make the first admin with this link, which works once: {link}")
        self.stdout.flush()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        why = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise ClipjuryError(
            f"Cannot listen on {host}:{port} ({why}). Choose another with --port or --host."
        ) from None
    # Connections inherit this. Without it, a kept-alive one waits 40 ms for each body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
