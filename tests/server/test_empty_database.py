"""An empty database gets the tables that every migration in turn would give it."""

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.transaction import atomic

from norms_site.backups.schema import migrate_to_today, recreate_tables_at
from tests.stored.test_upgrades import AT_0_1_0


def described_tables():
    """Without the order of columns and the names of generated indexes, which Django finds by their columns."""
    look, found = connection.introspection, {"applied": set(MigrationRecorder(connection).applied_migrations())}
    with connection.cursor() as cursor:
        for table in look.table_names(cursor):
            columns = {(c.name, c.type_code, c.null_ok, c.default) for c in look.get_table_description(cursor, table)}
            rules = [
                repr([rule[key] for key in ("columns", "primary_key", "unique", "foreign_key", "check")])
                for rule in look.get_constraints(cursor, table).values()
            ]
            found[table] = (columns, set(rules))
    return found


@pytest.mark.postgresql
@pytest.mark.django_db(transaction=True)
def test_the_squashed_migrations_make_the_tables_that_an_upgrade_from_0_1_0_makes():
    squashed = described_tables()
    with connection.constraint_checks_disabled(), atomic():
        recreate_tables_at(AT_0_1_0)
        migrate_to_today()
        assert described_tables() == squashed
        connection.set_rollback(True)
    assert len(squashed) > 50
