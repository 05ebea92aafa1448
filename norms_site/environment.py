"""Reads what the settings come from: the environment, and the home that holds a site's data."""

import ipaddress
import os
import re
import secrets
import warnings
import zoneinfo
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ
from filelock import FileLock
from platformdirs import user_data_path

from norms.errors import UserError

_PUBLIC_URL = re.compile(r"https?://([a-z\d.-]+|\[[a-f\d:]+\])(:\d{1,5})?(/[\w.~-]+)*", re.ASCII | re.IGNORECASE)


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def names(name: str, default: str = "") -> list[str]:
    return text(name, default).replace(",", " ").split()


def public_url() -> SplitResult:
    url = text("NORMSMITH_URL").rstrip("/")
    if url and not _PUBLIC_URL.fullmatch(url):
        raise UserError("NORMSMITH_URL must be the address that people type, such as https://lab.example.org/norms.")
    return urlsplit(url)


def proxies() -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    try:
        return [ipaddress.ip_network(name, strict=False) for name in names("NORMSMITH_PROXIES", "127.0.0.1 ::1")]
    except ValueError:
        raise UserError("NORMSMITH_PROXIES must list addresses or networks, such as 10.0.0.5,172.16.0.0/12.") from None


def time_zone() -> str:
    name = text("NORMSMITH_TIME_ZONE", "UTC")
    if name != "UTC" and name not in zoneinfo.available_timezones():
        raise UserError(f"There is no time zone called “{name}”: set NORMSMITH_TIME_ZONE to one like Europe/London.")
    return name


def job_silence() -> int:
    seconds = text("NORMSMITH_JOB_SILENCE", "20")
    if not re.fullmatch(r"[1-9][0-9]{0,4}", seconds):
        raise UserError("NORMSMITH_JOB_SILENCE must be a whole number of seconds, such as 20.")
    return int(seconds)


def redis_url() -> str:
    url = text("REDIS_URL")
    if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise UserError("REDIS_URL must look like redis://localhost:6379/0.")
    return url


def database(home: Path) -> dict[str, Any]:
    config = _parsed_database_url() or {"ENGINE": "django.db.backends.sqlite3", "NAME": home / "normsmith.sqlite3"}
    if config["ENGINE"].endswith("sqlite3"):
        # Immediate transactions queue for the write lock; deferred ones would fail with "database is locked".
        options = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": "PRAGMA journal_mode=WAL"}
    else:
        # PostgreSQL spends over half a second compiling a page's count, which then runs in 30 ms either way.
        options = {"connect_timeout": 10, "options": "-c jit=off", **config.get("OPTIONS", {})}
    return {**config, "OPTIONS": options, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def _parsed_database_url() -> dict[str, Any] | None:
    if not (url := text("DATABASE_URL")):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # its warning would quote the password
            config = environ.Env.db_url_config(url)
    except ValueError:
        config = {}
    if not config.get("ENGINE", "").endswith(("postgresql", "sqlite3")) or not config.get("NAME"):
        raise UserError(
            "DATABASE_URL must look like postgres://user:password@host/database, "
            "with any / # ? or @ in the password percent-encoded."
        )
    return config


def open_home() -> Path:
    home = Path(os.environ.get("NORMSMITH_HOME") or user_data_path("normsmith")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def secret_key_of(home: Path) -> str:
    path = home / "secret_key"
    with FileLock(home / "secret_key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
