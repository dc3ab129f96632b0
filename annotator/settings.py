"""One set of settings for every set-up; the environment chooses. See docs/settings.md."""

from pathlib import Path
from urllib.parse import urlsplit

import environ
import platformdirs
from csp.constants import NONE, SELF

from annotator import environment
from annotator.home import make_home, secret_key

env = environment.read()

HOME = make_home(Path(env.CLIPJURY_HOME or platformdirs.user_data_dir("clipjury")))
SECRET_KEY = env.CLIPJURY_SECRET_KEY or secret_key(HOME)
DEBUG = False

PUBLIC_URL = env.CLIPJURY_URL.rstrip("/")
# Any host name will do on a local network: no link that leaves the server is built from it.
ALLOWED_HOSTS = [urlsplit(PUBLIC_URL).hostname, "localhost", "127.0.0.1"] if PUBLIC_URL else ["*"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Whether other hosts of the domain must use HTTPS too is not for this app to say.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
else:
    # Browsers ignore this header on plain HTTP, and log an error about it.
    SECURE_CROSS_ORIGIN_OPENER_POLICY = None

SQLITE_FILE = HOME / "database" / "clipjury.sqlite3"
if env.DATABASE_URL:
    DATABASES = {
        "default": {**environ.Env.db_url_config(env.DATABASE_URL), "CONN_HEALTH_CHECKS": True}
    }
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": SQLITE_FILE}}
DATABASES["default"]["CONN_MAX_AGE"] = None
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A deferred transaction that starts to write fails at once when another is writing.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 120,
        "init_command": "PRAGMA journal_mode=WAL",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.REDIS_URL
TRAIN_PROCESSES = env.CLIPJURY_TRAIN_PROCESSES  # one for each GPU to use
S3_BUCKET = env.CLIPJURY_S3_BUCKET
CACHE_BYTES = round(env.CLIPJURY_CACHE_GB * 10**9)
JOB_LEASE_S = env.CLIPJURY_LEASE_SECONDS
METRICS_TOKEN = env.CLIPJURY_METRICS_TOKEN

# A mailed link must not take its host from the request, so mail needs CLIPJURY_URL as well.
CAN_MAIL = bool(PUBLIC_URL and env.CLIPJURY_EMAIL_URL)
if CAN_MAIL:
    globals().update(environ.Env.email_url_config(env.CLIPJURY_EMAIL_URL))
    DEFAULT_FROM_EMAIL = env.CLIPJURY_EMAIL_FROM or f"clipjury@{ALLOWED_HOSTS[0]}"
    EMAIL_TIMEOUT = 20

INSTALLED_APPS = [
    "annotator",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_filters",
    "drf_spectacular",
    "knox",
    "rest_framework",
]
MIDDLEWARE = [
    *(["annotator.pages.metrics.middleware"] if METRICS_TOKEN else []),
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotator.actions.audit.middleware",
    "annotator.pages.errors.RefusalMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotator.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "annotator.templatetags.display",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
USE_I18N = False
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]
FILE_UPLOAD_TEMP_DIR = HOME / "scratch"
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * 2**20

AUTH_USER_MODEL = "annotator.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "annotator.logins.ModelBackend",
]
SESSION_ENGINE = "annotator.logins"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}"}
    for name in ("MinimumLengthValidator", "CommonPasswordValidator")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"

AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "annotator/accounts/locked_out.html"
AXES_USERNAME_CALLABLE = "annotator.pages.accounts.attempted_name"
AXES_RESET_ON_SUCCESS = True

CSRF_FAILURE_VIEW = "annotator.pages.errors.csrf_failure"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

REST_FRAMEWORK = {
    # Tokens come first so that a missing login is a 401.
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.api.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_PAGINATION_CLASS": "annotator.api.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotator.api.errors.handle",
    "URL_FORMAT_OVERRIDE": None,
}
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_TTL": None}
SPECTACULAR_SETTINGS = {
    "OAS_VERSION": "3.1.0",  # the schemas that come from pydantic are not valid in 3.0
    "TITLE": "clipjury",
    "VERSION": "1",
    "DESCRIPTION": "Times are integer milliseconds, half-open, from a video's first frame.",
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "ENUM_NAME_OVERRIDES": {},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": env.CLIPJURY_LOG_LEVEL},
    "loggers": {"django": {"level": "ERROR"}, "django.security": {"level": "CRITICAL"}},
}
