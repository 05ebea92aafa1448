"""Plain SQL for the statements of every answer and screen, which the ORM takes far longer to build than to run."""

from collections.abc import Collection, Mapping, Sized
from datetime import datetime
from typing import Any

from django.db import connection

from annotation.models import Design, Participation, Rater


def fetch(sql: str, *values: Any) -> list[tuple]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def change(sql: str, *values: Any) -> int:
    """Run a write, and return the number of rows that it changed."""
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.rowcount


def placeholders(values: Sized) -> str:
    """Fill an IN list, which may not be empty. No row has the id 0."""
    return ", ".join(["%s"] * len(values)) or "0"


def row_lock() -> str:
    """Return the clause that locks a SELECT's rows. SQLite has one writer at a time, and needs none."""
    return "FOR NO KEY UPDATE" if connection.features.has_select_for_update else ""


def locked_rater(pk: int) -> Rater | None:
    return next(iter(Rater.objects.raw(f"SELECT * FROM annotation_rater WHERE id = %s {row_lock()}", [pk])), None)


def rater_of_member(project_id: int, user_id: int) -> Rater | None:
    sql = "SELECT * FROM annotation_rater WHERE project_id = %s AND user_id = %s"
    return next(iter(Rater.objects.raw(sql, [project_id, user_id])), None)


def participation_on(token: str, rater_of: Mapping[int, int]) -> Participation | None:
    """Return the part in this link of the rater that `rater_of` has for it, with the rater."""
    sql = f"""SELECT * FROM annotation_participation WHERE rater_id IN ({placeholders(rater_of)})
              AND study_id = (SELECT id FROM annotation_study WHERE token = %s)"""
    for each in Participation.objects.raw(sql, [*rater_of.values(), token]):
        if rater_of.get(each.study_id) == each.rater_id:
            [each.rater] = Rater.objects.raw("SELECT * FROM annotation_rater WHERE id = %s", [each.rater_id])
            return each
    return None


def designs_since(pk: int, project_id: int, task: str) -> list[Design]:
    """Return this version of a design and the later ones, with their scales alone."""
    sql = f"SELECT id, scale FROM {Design._meta.db_table} WHERE id >= %s AND project_id = %s AND task = %s ORDER BY id"
    return list(Design.objects.raw(sql, [pk, project_id, task]))


def mark_answered(assignment_ids: Collection[int], at: datetime) -> None:
    sql = f"UPDATE annotation_assignment SET answered_at = %s WHERE id IN ({placeholders(assignment_ids)})"
    change(sql, connection.ops.adapt_datetimefield_value(at), *assignment_ids)


def expired_assignments(now: datetime) -> list[int]:
    sql = "SELECT id FROM annotation_assignment WHERE expires_at < %s"
    return [pk for (pk,) in fetch(sql, connection.ops.adapt_datetimefield_value(now))]
