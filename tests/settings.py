"""The site's own settings, on a home that is thrown away."""

import atexit
import os
import shutil
import tempfile

os.environ["NORMSMITH_HOME"] = tempfile.mkdtemp(prefix="normsmith-test-")
atexit.register(shutil.rmtree, os.environ["NORMSMITH_HOME"], ignore_errors=True)

from norms_site.settings import *  # noqa: F403
from norms_site.settings import DATABASES, HOME

# A file and not memory, so that a real server can open it too.
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher", "django.contrib.auth.hashers.PBKDF2PasswordHasher"]
# Playwright keeps an event loop running in the thread where the tests use the database.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
