"""Django and Celery settings. What an operator may change comes from TEXTSIFT_* environment variables."""

import asyncio
import logging
import os
import secrets
from datetime import timedelta
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port
from filelock import FileLock

from webapp.engine.paths import FRONT_END, data_folder
from webapp.engine.selection import LONGEST_SPAN_SECONDS

env = environ.Env()
env.prefix = "TEXTSIFT_"

DATA_DIR = data_folder()
MEDIA_ROOT = DATA_DIR / "media"
CACHE_DIR = DATA_DIR / "cache"
INCOMING_DIR = FILE_UPLOAD_TEMP_DIR = DATA_DIR / "incoming"
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
INCOMING_DIR.mkdir(mode=0o700, exist_ok=True)
MEDIA_ROOT.mkdir(mode=0o700, exist_ok=True)


def _stored_secret_key() -> str:
    path = DATA_DIR / "secret-key"
    with FileLock(DATA_DIR / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def _url(name: str, *schemes: str) -> str:
    """The message leaves the value out, since it may hold a password."""
    url = _text(name)
    if url and urlsplit(url).scheme not in schemes:
        raise ImproperlyConfigured(f"TEXTSIFT_{name} must start with {' or '.join(f'{each}://' for each in schemes)}")
    return url


def _number(name: str, least: int) -> int | None:
    if (text := _text(name)) and not (text.isdecimal() and int(text) >= least):
        raise ImproperlyConfigured(f"TEXTSIFT_{name} must be a whole number, of {least} or more.")
    return int(text) if text else None


def _text(name: str) -> str:
    """An empty variable, as Compose gives for one that is not set, counts as none."""
    return os.environ.get(f"TEXTSIFT_{name}", "").strip()


IS_KEY_GIVEN = bool(_text("SECRET_KEY"))
SECRET_KEY = _text("SECRET_KEY") or _stored_secret_key()
DEBUG = env.bool("DEBUG", False)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *map(str.strip, env.list("ALLOWED_HOSTS", default=[]))]
MAX_UPLOAD_BYTES = (_number("MAX_UPLOAD_MB", 1) or 20_000) * 10**6
TEAM_QUOTA_MB = _number("TEAM_QUOTA_MB", 0)
KEEP_RUNS_DAYS = _number("KEEP_RUNS_DAYS", 0)
SPAN_SECONDS = _number("SPAN_SECONDS", 1) or LONGEST_SPAN_SECONDS
LEASE_SECONDS = _number("LEASE_SECONDS", 1) or 12  # a job whose worker is silent for so long goes to another
METRICS_TOKEN = _text("METRICS_TOKEN")
STORAGE_URL = _url("STORAGE_URL", "s3")
BROKER_URL = _url("BROKER_URL", "redis", "rediss")
TRUSTED_PROXIES = _text("TRUSTED_PROXIES") or "127.0.0.1,::1"

PUBLIC_URL = _url("URL", "https", "http").rstrip("/").lower()
if urlsplit(PUBLIC_URL).path:
    raise ImproperlyConfigured("TEXTSIFT_URL must have no path: Textsift needs a host name of its own.")
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(PUBLIC_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
SILENCED_SYSTEM_CHECKS = ["security.W021"]  # browsers' preload list is for whole domains, and for their owners to join

SENDS_MAIL = bool(_url("EMAIL_URL", "smtp", "smtp+tls", "smtp+ssl"))
if SENDS_MAIL:
    globals().update(env.email_url_config(_text("EMAIL_URL")))
    DEFAULT_FROM_EMAIL = _text("EMAIL_FROM") or f"textsift@{urlsplit(PUBLIC_URL).hostname or 'localhost'}"
    EMAIL_TIMEOUT = 30

INSTALLED_APPS = [
    "webapp.config",  # before staticfiles, whose runserver it replaces
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "servestatic",
    "django.contrib.staticfiles",
    "axes",
    "ninja",  # for the script and styles of the API's page
    "webapp.accounts",
    "webapp.jobs",
    "webapp.assets",
    "webapp.datasets",
    "webapp.registry",
    "webapp.detections",
    "webapp.review",
    "webapp.search",
    "webapp.pages",
]
MIDDLEWARE = [
    "webapp.pages.middleware.request_log.observe",
    "django.middleware.security.SecurityMiddleware",
    "webapp.api.site.always_json",
    "servestatic.middleware.ServeStaticMiddleware",
    "webapp.pages.middleware.full_disk.lend_the_reserve",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "webapp.pages.middleware.stale.LoginRequired",
    "webapp.pages.middleware.resubmission.Deduplicate",
    "django.contrib.messages.middleware.MessageMiddleware",
    "webapp.pages.middleware.stale.without_dead_ends",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "webapp.pages.middleware.headers.protective_headers",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "webapp.config.urls"
ASGI_APPLICATION = "webapp.config.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [FRONT_END / "templates"],
        "APP_DIRS": True,  # for Django's admin
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "webapp.pages.access.navigation",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [FRONT_END / "static"]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_MAX_AGE = 0  # browsers check each file's ETag, so an upgrade shows at once

if _database_url := _url("DATABASE_URL", "postgresql", "postgres"):
    _database = env.db_url_config(_database_url, engine="webapp.config.postgresql")
    _database["OPTIONS"] = {"connect_timeout": 5, **_database.get("OPTIONS", {})}
    _database |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "textsift.sqlite3",
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
            "transaction_mode": "IMMEDIATE",  # a reader that turns writer would fail at once, whatever the timeout
            "timeout": 20,
        },
        "TEST": {"NAME": DATA_DIR / "test.sqlite3"},  # a file, so that threads lock it as they do in use
    }
    if not _database["NAME"].exists():
        _database["NAME"].touch(mode=0o600)  # private even in a data folder that was made by hand
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TEST_RUNNER = "webapp.config.test_runner.PytestRunner"
TIME_ZONE = "UTC"
USE_I18N = False

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"
# Cookies ignore ports, so Django's usual names would clash with any other project on localhost.
SESSION_COOKIE_NAME = "textsift_session"
CSRF_COOKIE_NAME = "textsift_csrf"
CSRF_FAILURE_VIEW = "webapp.pages.middleware.stale.csrf_failure"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "webapp.pages.accounts.auth.name_tried"
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_DISABLE_ACCESS_LOG = True

CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}  # within one web process
BROKER_PATH = DATA_DIR / "broker.sqlite3"


def _is_not_a_cancellation(record: logging.LogRecord) -> bool:
    """From Python 3.14 on, asyncio logs an error for each request that a browser gave up."""
    return not (record.name == "asyncio" and record.exc_info and record.exc_info[0] is asyncio.CancelledError)


if (_log_level := _text("LOG_LEVEL").upper() or "INFO") not in ("DEBUG", "INFO", "WARNING"):
    raise ImproperlyConfigured("TEXTSIFT_LOG_LEVEL must be debug, info or warning.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} [{process}] {name}: {message}", "style": "{"}},
    "filters": {"not_cancelled": {"()": "django.utils.log.CallbackFilter", "callback": _is_not_a_cancellation}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["not_cancelled"]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"level": "ERROR"}, "axes": {"level": "ERROR"}, "webapp": {"level": _log_level}},
}
