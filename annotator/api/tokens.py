"""knox's tokens, found by their hash in one compiled query. Ours never expire."""

from django.db.models import QuerySet
from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from knox import auth
from knox.crypto import hash_token
from knox.models import AuthToken
from rest_framework.exceptions import AuthenticationFailed

from annotator.compiled import compiled, first
from annotator.models import User


@compiled
def _tokens(digest: str) -> QuerySet[AuthToken]:
    return AuthToken.objects.filter(digest=digest, expiry=None).select_related("user")


class TokenAuthentication(auth.TokenAuthentication):
    def authenticate_credentials(self, token: bytes) -> tuple[User, AuthToken]:
        if not (found := first(_tokens(hash_token(token.decode(errors="replace"))))):
            raise AuthenticationFailed("This token is wrong, or has been revoked.")
        return self.validate_user(found)


class TokenScheme(KnoxTokenScheme):
    """Describes it in the OpenAPI document."""

    target_class = "annotator.api.tokens.TokenAuthentication"
