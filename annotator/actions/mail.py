"""Password links by mail, where the server is set up to send any."""

import logging
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.utils import timezone

from annotator.actions import accounts
from annotator.models import Invitation, User

LINK_LIFE = timedelta(hours=1)
PAUSE = timedelta(minutes=5)

logger = logging.getLogger(__name__)


def send_password_link(email: str) -> None:
    """Tells the caller nothing, so that nobody can find out whose addresses are known."""
    just_sent = timezone.now() + LINK_LIFE - PAUSE
    for user in User.objects.filter(email__iexact=email):
        purpose = Invitation.Purpose.MAILED
        if user.invitations.filter(purpose=purpose, expires_at__gt=just_sent).exists():
            continue
        link = settings.PUBLIC_URL + accounts.issue_link(purpose, user, LINK_LIFE)
        text = (
            f"This link sets a new password for {user}. It works once, within an hour.\n\n"
            f"{link}\n\n"
            "If you did not ask for it, ignore it: your password stays as it is.\n"
        )
        try:
            send_mail("Your clipjury password", text, None, [user.email])
        except OSError as error:
            logger.error("The mail to %s could not be sent: %s", user, error)
