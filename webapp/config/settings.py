"""Django and Celery settings. What an operator may change comes from TEXTSIFT_* environment variables."""

import secrets
from datetime import timedelta

import environ
from filelock import FileLock

from webapp.engine.folders import FRONT_END, data_folder

env = environ.Env()
env.prefix = "TEXTSIFT_"

DATA_DIR = data_folder()
MEDIA_ROOT = DATA_DIR / "media"
CACHE_DIR = DATA_DIR / "cache"
INCOMING_DIR = FILE_UPLOAD_TEMP_DIR = DATA_DIR / "incoming"
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
INCOMING_DIR.mkdir(mode=0o700, exist_ok=True)
MEDIA_ROOT.mkdir(mode=0o700, exist_ok=True)
_DATABASE = DATA_DIR / "textsift.sqlite3"
if not _DATABASE.exists():
    _DATABASE.touch(mode=0o600)  # private even in a data folder that was made by hand


def _stored_secret_key() -> str:
    path = DATA_DIR / "secret-key"
    with FileLock(DATA_DIR / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


SECRET_KEY = _stored_secret_key()
DEBUG = env.bool("DEBUG", False)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *map(str.strip, env.list("ALLOWED_HOSTS", default=[]))]
MAX_UPLOAD_BYTES = env.int("MAX_UPLOAD_MB", 20_000) * 10**6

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
    "django.middleware.security.SecurityMiddleware",
    "webapp.api.site.always_json",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "webapp.pages.headers.protective_headers",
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

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": _DATABASE,
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
            "transaction_mode": "IMMEDIATE",  # a reader that turns writer would fail at once, whatever the timeout
            "timeout": 20,
        },
        "TEST": {"NAME": DATA_DIR / "test.sqlite3"},  # a file, so that threads lock it as they do in use
    }
}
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
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_DISABLE_ACCESS_LOG = True

# A socket leaves its group when it closes, so a page may stay open for any time.
CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"group_expiry": 10**9}}}
BROKER_PATH = DATA_DIR / "broker.sqlite3"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"level": "ERROR"}, "axes": {"level": "ERROR"}},
}
