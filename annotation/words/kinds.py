"""Setting a word's kind by hand."""

from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db import transaction

from annotation.models import RANKED_REASONS, Expectation
from annotation.tasks.verifying.verdicts import drop_unseen
from annotation.word_kinds import words_of_other_kinds
from norms.formats.report import counted
from norms.history import record
from norms.labels import CONCRETE_KINDS
from norms.models import Project
from norms.projects.actions import lock_project


@transaction.atomic
def set_kinds(*, project: Project, kinds: Mapping[int, str], by: User | None) -> int:
    """Set the kinds, by the concept's id, and return how many changed. No later guess replaces them."""
    lock_project(project)
    changed = [each for pk, each in project.concepts.in_bulk(list(kinds)).items() if kinds[pk] not in ("", each.kind)]
    if not changed:
        return 0
    takes_other_features = [each for each in changed if not {each.kind, kinds[each.pk]} <= CONCRETE_KINDS]
    for concept in changed:
        concept.kind, concept.kind_is_chosen = kinds[concept.pk], True
    project.concepts.bulk_update(changed, ["kind", "kind_is_chosen"])
    Expectation.objects.filter(concept__in=takes_other_features).delete()
    unserved = words_of_other_kinds(project).filter(pk__in=[concept.pk for concept in changed])
    drop_unseen(project.proposals.filter(concept__in=unserved, reason__in=RANKED_REASONS))
    words = f"“{changed[0]}” to {changed[0].kind}" if len(changed) == 1 else counted(len(changed), "word")
    record(project, by, f"changed the kind of {words}")
    return len(changed)
