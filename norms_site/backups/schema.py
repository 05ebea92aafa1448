"""Which tables a backup holds. They come from the migrations, not from today's classes, so any release's will do."""

from collections.abc import Iterable

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Field, Model

from norms.errors import UserError

Migration = tuple[str, str]

# Django fills these by itself.
DERIVED = {"contenttypes.contenttype", "auth.permission"}
# Sign-ins, lock-outs, signs of life and cached results mean nothing on another day or another machine.
_PASSING_APPS = {"sessions", "axes"}
_PASSING_MODELS = {"norms.worker", "modelling.calculation", "modelling.vectordownload", "norms_site.formsubmission"}

NEWER = "This backup was written by a newer Normsmith: upgrade, and then restore it."


def applied_migrations() -> list[Migration]:
    """Return the last migration of each app that the database has."""
    loader = MigrationLoader(connection)
    applied = {key for key in loader.applied_migrations if key in loader.graph.nodes and key[0] not in _PASSING_APPS}
    node_of = loader.graph.node_map
    return sorted(
        key for key in applied if not any(c.key in applied and c.key[0] == key[0] for c in node_of[key].children)
    )


def _loader_with(migrations: Iterable[Migration]) -> MigrationLoader:
    for replace in (True, False):  # a backup may stand halfway through migrations that were squashed later
        loader = MigrationLoader(connection, replace_migrations=replace)
        if all(key in loader.graph.nodes for key in migrations):
            return loader
    raise UserError(NEWER)


def models_at(migrations: list[Migration]) -> list[type[Model]]:
    """Return the models that a backup holds, as they were after these migrations."""
    apps = _loader_with(migrations).project_state(migrations).apps
    return sorted(
        filter(_is_kept, apps.get_models(include_auto_created=True)), key=lambda model: model._meta.label_lower
    )


def _is_kept(model: type[Model]) -> bool:
    meta = model._meta
    needed = [field.related_model._meta.label_lower for field in meta.local_fields if field.related_model]  # type: ignore[union-attr]
    is_passing = meta.app_label in _PASSING_APPS or meta.label_lower in _PASSING_MODELS
    return meta.managed and not meta.proxy and not is_passing and DERIVED.isdisjoint([meta.label_lower, *needed])


def stored_fields(model: type[Model]) -> list[Field]:
    return [field for field in model._meta.local_fields if field.concrete and not field.generated]


def drop_tables() -> None:
    quote, cascade = connection.ops.quote_name, " CASCADE" * (connection.vendor == "postgresql")
    with connection.cursor() as cursor:
        for table in connection.introspection.django_table_names(only_existing=True, include_views=False):
            cursor.execute(f"DROP TABLE {quote(table)}{cascade}")
    MigrationRecorder(connection).flush()


def recreate_tables_at(migrations: list[Migration]) -> None:
    """Drop every table, and make them again as they were then, for a backup to fill.

    Migrating backwards is not always possible, and a data migration has nothing to add to a backup's rows.
    """
    drop_tables()
    loader, recorder = _loader_with(migrations), MigrationRecorder(connection)
    with connection.schema_editor() as editor:
        for model in loader.project_state(migrations).apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
    for key in dict.fromkeys(key for target in migrations for key in loader.graph.forwards_plan(target)):
        for app, name in loader.graph.nodes[key].replaces or [key]:
            recorder.record_applied(app, name)


def migrate_to_today() -> None:
    """Apply the remaining migrations, inside the caller's transaction."""
    executor = MigrationExecutor(connection, _run_deferred_checks)
    executor.migrate(executor.loader.graph.leaf_nodes())


def _run_deferred_checks(stage: str, *_: object) -> None:
    """Check the rows that a migration wrote. PostgreSQL alters no table while such checks are deferred."""
    if stage == "apply_success" and connection.vendor == "postgresql":
        connection.check_constraints()
