"""Finds the proposals that a rater may be given. It is plain SQL, since the ORM cannot steer the query planner.

The tests hold it to the ORM's version.
"""

from collections.abc import Collection
from typing import NamedTuple

from django.db import connection

from annotation.models import Rater
from annotation.work.statements import fetch, placeholders
from norms.formats.word_rows import PHRASE_COLUMN

# A proposal `p` that this rater may be given: they know its word, and have not had it, or only on a lease that ran out
# and that their page no longer shows. OFFSET 0 keeps PostgreSQL from a merge join, which would read every question.
_UNSEEN = """p.project_id = %s
    AND NOT EXISTS (SELECT 1 FROM annotation_question q WHERE q.proposal_id = p.id AND q.rater_id = %s
                    AND (q.state <> 'lapsed' OR q.assignment_id IN ({have})) LIMIT 1 OFFSET 0)
    AND p.concept_id NOT IN (SELECT concept_id FROM annotation_assignment
                             WHERE rater_id = %s AND word_unknown AND concept_id IS NOT NULL)"""
FREE = "p.wanted > p.held"
FREE_RARE = f"{FREE} AND p.reason = 'rare'"
OPEN = "p.state = 'open'"
CHECK = "p.state = 'check' AND NOT p.paused"
_INDEXES = {FREE: "free_proposals", FREE_RARE: "free_rare_proposals"}
_PICTURED = 'EXISTS (SELECT 1 FROM annotation_picture WHERE concept_id = p.concept_id AND "current")'
_PHRASE = {
    "postgresql": f"c.extra ->> '{PHRASE_COLUMN}'",
    "sqlite": f"""json_extract(c.extra, '$."{PHRASE_COLUMN}"')""",
}


class Place(NamedTuple):
    concept: int
    feature: int
    screen: int | None
    by_feature: bool | None  # of that screen


class Pair(NamedTuple):
    proposal: int
    concept: int
    feature: int
    word: str
    sense: str
    wording: str
    phrase: str = ""
    kind: str = ""


class Unseen:
    """The proposals of one kind (FREE, FREE_RARE, OPEN or CHECK) that a rater may be given."""

    def __init__(
        self,
        rater: Rater,
        have: Collection[int],
        kind: str,
        *,
        concept: int | None = None,
        feature: int | None = None,
        screen: int | None = None,
        unplanned_only: bool = False,
        pictured_only: bool = False,
    ) -> None:
        self.where = f"{kind} AND " + _UNSEEN.format(have=placeholders(have))
        if unplanned_only:
            self.where += " AND p.screen_id IS NULL"
        if pictured_only:
            self.where += f" AND {_PICTURED}"
        self.values = [rater.project_id, rater.pk, *have, rater.pk]
        for column, value in (("concept_id", concept), ("feature_id", feature), ("screen_id", screen)):
            if value:
                self.where += f" AND p.{column} = %s"
                self.values.append(value)
        self.table = "annotation_proposal p"
        if connection.vendor == "sqlite" and (concept or feature or screen):
            # The plus rules out the project's indexes, by which it would read every free proposal to find a few.
            self.where = self.where.replace("p.project_id", "+p.project_id")
        elif connection.vendor == "sqlite":
            # Left to itself, it would read the whole table in the order of ids.
            self.table += f" INDEXED BY {_INDEXES.get(kind, 'proposals_by_state')}"

    def first(self, count: int) -> list[Place]:
        """Say where the next few are."""
        sql = f"""SELECT p.concept_id, p.feature_id, p.screen_id,
                    (SELECT by_feature FROM annotation_plannedscreen WHERE id = p.screen_id)
                  FROM {self.table} WHERE {self.where} ORDER BY p.id LIMIT %s"""
        return [Place(*row) for row in fetch(sql, *self.values, count)]

    def lock(self, count: int) -> list[Pair]:
        """PostgreSQL tests a row again after waiting for its lock, so one that has just gone is left out."""
        sql = f"""SELECT p.id, c.id, f.id, c.word, c.sense, f.wording,
                         COALESCE({_PHRASE[connection.vendor]}, ''), c.kind
                  FROM annotation_proposal p
                  JOIN norms_concept c ON c.id = p.concept_id JOIN norms_feature f ON f.id = p.feature_id
                  WHERE {self.where} ORDER BY p.id LIMIT %s"""
        if connection.features.has_select_for_update:  # SQLite has one writer at a time, and needs no row locks
            sql += " FOR NO KEY UPDATE OF p"
        return [Pair(*row) for row in fetch(sql, *self.values, count)]
