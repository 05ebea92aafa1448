"""`python -m tests.on_postgresql COMMAND...` runs a command with a PostgreSQL and a Redis of its own."""

import os
import subprocess
import sys
import tempfile

from tests.server.services import postgres, redis

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, postgres() as database, redis(folder) as broker:
        addresses = {"DATABASE_URL": database.url, "REDIS_URL": f"redis://127.0.0.1:{broker.port}/0"}
        status = subprocess.call(sys.argv[1:], env={**os.environ, **addresses})
    sys.exit(status)
