"""Makes a home ready for use, so that every command works on one that has never been served."""

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from norms.actions.accounts import ensure_site_admin
from norms.errors import UserError


def prepare_home() -> None:
    try:
        connection.ensure_connection()
    except OperationalError as error:
        cause = str(error).splitlines()[0]
        raise UserError(f"The database cannot be opened ({cause}): check that it runs, and DATABASE_URL.") from None
    with FileLock(settings.HOME / "prepare.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
        ensure_site_admin()
