"""Django's settings. Everything that a lab may change comes from the environment: see docs/server.md."""

import gc
from datetime import timedelta
from pathlib import Path

from csp.constants import NONE, SELF
from django.http.request import split_domain_port
from django.utils.text import slugify

from norms_site import environment
from norms_site.environment import open_home, secret_key_of

HOME = open_home()
# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
PACKAGE = Path(__file__).resolve().parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DEBUG = environment.text("NORMSMITH_DEBUG").lower() in ("1", "true", "yes")
SECRET_KEY = environment.text("NORMSMITH_SECRET_KEY") or secret_key_of(HOME)

_public = environment.public_url()
# Scheme and host alone, to go before a reversed path: that already starts with the sub-path.
PUBLIC_URL = _public.geturl().removesuffix(_public.path)
FORCE_SCRIPT_NAME = _public.path or None
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{_public.path}/"
TRUSTED_PROXIES = environment.proxies()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *environment.names("NORMSMITH_HOSTS")]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(_public.netloc)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL.lower()]
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_REDIRECT_EXEMPT = [r"(^|/)healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Under a sub-path the host is shared, and its subdomains are not this site's to speak for.
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = not _public.path
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"] if _public.path else []

DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000  # a long word list is confirmed in one form

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "csp",
    "django_filters",
    "django_htmx",
    "django_tables2",
    "norms",
    "modelling",
    "annotation",
    "publishing",
    "workflows",
    "norms_site",
]
# What people can be asked to do. A member is sent to the first that has work, and locks are taken in this order.
TASKS = {
    "list": "annotation.tasks.listing.task.Listing",
    "verify": "annotation.tasks.verifying.task.Verifying",
}
# Python's default of 700 has the cycle collector take a sixth of the time of starting and of migrating.
gc.set_threshold(50_000)

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "norms_site.resubmissions.RecordSubmissionMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "norms_site.limits.RateLimitMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "norms_site.resubmissions.ReplaySubmissionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "norms_site.limits.SizeLimitMiddleware",
    "norms_site.outages.SignInOrOutageMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "annotation.languages.translation.language_middleware",
    "norms.pages.UserErrorMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "norms_site.urls"
WSGI_APPLICATION = "norms_site.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "norms.templatetags.pages",
                "norms.templatetags.plots",
            ],
        },
    }
]
FORM_RENDERER = "norms.forms.FormRenderer"
DJANGO_TABLES2_TEMPLATE = "parts/table.html"
LANGUAGE_CODE = "en"
# Only participants' pages are translated, each by its design: see annotation/languages/translation.py.
USE_I18N = True
TIME_ZONE = environment.time_zone()

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {"default": environment.database(HOME)}
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
CACHES["rates"] = {**CACHES["default"], "LOCATION": "rates"}

MEDIA_ROOT = Path(environment.text("NORMSMITH_FILES") or HOME / "files").expanduser().absolute()
STATIC_URL = f"{_public.path}/static/"
STATICFILES_DIRS = [ASSETS / "static"]
# Served from where they lie, so that there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
STATIC_ROOT = HOME / "static"
STATIC_ROOT.mkdir(exist_ok=True)

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
CSRF_FAILURE_VIEW = "annotation.studies.participant_views.csrf_failure"
# By name and address together, so that one person's typing cannot lock out a classroom.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "people/locked.html"
AXES_VERBOSE = False
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

# A running job with no sign of life for this long is taken for dead, and queued again.
JOB_SILENCE_SECONDS = environment.job_silence()
REDIS_URL = environment.redis_url()
BROKER_FOLDER = HOME / "broker"
CELERY_BROKER_URL = REDIS_URL or "filesystem://localhost"
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object]
if REDIS_URL:
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0}
    # A busy worker must not sit on work that another could do.
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
else:
    BROKER_FOLDER.mkdir(exist_ok=True)
    CELERY_BROKER_TRANSPORT = "norms_site.celery:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": BROKER_FOLDER,
        "control_folder": BROKER_FOLDER / "control",
        "polling_interval": 0.2,
    }
    # This transport pauses for two seconds whenever it has fetched its fill.
    CELERY_WORKER_PREFETCH_MULTIPLIER = 0
# Named after the database, so that two sites can share one Redis.
CELERY_TASK_DEFAULT_QUEUE = f"normsmith-{slugify(Path(DATABASES['default']['NAME']).stem)}"
# The database is the record of what is queued, so a message that cannot be sent now is sent again later.
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # only late-acknowledged ones, and we have none
CELERY_WORKER_MAX_MEMORY_PER_CHILD = 2_000_000  # KiB: hand a large model's memory back

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"class": "norms_site.logs.SecretHider", "format": "%(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "gunicorn.error": {"handlers": [], "propagate": True},
        # It calls every Ctrl-C an error. Celery itself reports a job's process that dies.
        "multiprocessing": {"level": "CRITICAL"},
    },
}
