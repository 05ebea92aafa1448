"""Deciding whether words that are spelt like a project's concepts have the same sense."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import count

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotation.tasks.verifying.verdicts import was_handed_out
from annotation.words.actions import give_way, has_answers, set_withdrawn
from annotation.words.lookalikes import ConceptIndex
from annotation.words.planned import take_added_words
from norms.errors import UserError
from norms.formats.report import counted
from norms.history import record
from norms.labels import label_key, make_label, named_sense
from norms.models import Concept, Project
from norms.models.imports import WordMatch
from norms.projects.actions import lock_project

# For each match's id: the id of the concept that it is, or None if it is another sense.
Decisions = Mapping[int, int | None]


def waiting_matches(project: Project) -> QuerySet[WordMatch]:
    return project.word_matches.filter(concept=None).exclude(provisional__withdrawn=True).order_by("pk")


def answered_matches(project: Project) -> QuerySet[WordMatch]:
    """Return those whose answer can be taken back."""
    answered = project.word_matches.filter(concept__isnull=False, effect__isnull=False)
    return answered.select_related("concept").order_by("-pk")


def plain_matches(project: Project) -> Decisions:
    """Return the matches that can be called the same in bulk: one waiting word, and one concept that it could be."""
    index = ConceptIndex.of(project)
    candidates = {match.pk: index.candidates(match) for match in waiting_matches(project)}
    claims = Counter(concept.pk for concepts in candidates.values() for concept in concepts)
    return {pk: found[0].pk for pk, found in candidates.items() if len(found) == 1 and claims[found[0].pk] == 1}


@transaction.atomic
def decide_matches(*, project: Project, decisions: Decisions, by: User | None) -> list[Concept]:
    """Store the answers, and return the words that are another sense. A match decided meanwhile is left as it is."""
    lock_project(project)
    index, added, unlisted = ConceptIndex.of(project), [], []
    matches = [match for match in waiting_matches(project) if match.pk in decisions]
    for match in matches:
        if decisions[match.pk] is None:
            match.concept = match.provisional or _add_as_new_sense(match, index)
            match.effect = {"kept" if match.provisional else "added": True}
            added.append(match.concept)
            unlisted += [] if match.provisional else [match.concept]
        elif match.provisional:
            give_way(match, _candidate(match, index, decisions[match.pk]), by)
        else:
            _complete(match, _candidate(match, index, decisions[match.pk]))
    WordMatch.objects.bulk_update(matches, ["concept", "effect"], batch_size=200)
    if matches:
        same = counted(len(matches) - len(added), "word")
        record(project, by, f"confirmed {same} as the project’s own, and added {len(added):,} in a new sense")
    # A word that came with imported lists is not the plan's.
    take_added_words(project, unlisted, by)
    return added


def decide_in_bulk(
    *, project: Project, answer: str, by: User | None, labels: Iterable[str] | None = None
) -> list[Concept]:
    """Give the waiting words, or those with these `labels`, one answer: "same" or "different"; "ask" leaves them."""
    if answer == "ask":
        return []
    waiting = dict(waiting_matches(project).values_list("pk", "label"))
    decisions = plain_matches(project) if answer == "same" else dict.fromkeys(waiting)
    if labels is not None:
        keys = set(map(label_key, labels))
        decisions = {pk: concept for pk, concept in decisions.items() if label_key(waiting.get(pk, "")) in keys}
    return decide_matches(project=project, decisions=decisions, by=by)


def _candidate(match: WordMatch, index: ConceptIndex, concept_id: int | None) -> Concept:
    concept = next((each for each in index.candidates(match) if each.pk == concept_id), None)
    if concept is None:
        raise UserError(f"The concept that “{match}” was matched with has changed: look at it again.")
    return concept


def _complete(match: WordMatch, concept: Concept) -> None:
    """Give the concept the definition and the columns that it lacks."""
    match.concept = concept
    columns = [name for name in match.extra if name not in concept.extra]
    match.effect = {"definition": bool(match.definition and not concept.definition), "columns": columns}
    concept.definition, concept.extra = concept.definition or match.definition, match.extra | concept.extra
    concept.save(update_fields=["definition", "extra"])


def _add_as_new_sense(match: WordMatch, index: ConceptIndex) -> Concept:
    label, sense, numbers = match.label, match.sense, count(2)
    while label_key(label) in index.by_key:
        sense = f"{named_sense(match.sense)} {next(numbers)}".strip()
        label = make_label(match.word, sense)
    details = {"word": match.word, "sense": sense, "definition": match.definition, "extra": match.extra}
    concept = Concept.objects.create(
        project_id=match.project_id, label=label, key=label_key(label), added=True, source_id=match.source_id, **details
    )
    index.add(concept)
    return concept


@transaction.atomic
def take_back(*, match: WordMatch, by: User | None) -> None:
    """Undo what the answer changed, and ask again. A definition that has been edited since stays."""
    lock_project(match.project)
    answered = answered_matches(match.project).filter(pk=match.pk).first()
    if answered is None or answered.concept is None or answered.effect is None:
        return
    concept, effect = answered.concept, answered.effect
    if answered.provisional and "lists" in effect:
        set_withdrawn(concept=answered.provisional, withdrawn=False, by=by)
        return
    WordMatch.objects.filter(pk=match.pk).update(concept=None, effect=None)
    if effect.get("added"):
        _remove(concept)
    elif not effect.get("kept"):
        if effect["definition"] and concept.definition == answered.definition:
            concept.definition = ""
        concept.extra = {name: cell for name, cell in concept.extra.items() if name not in effect["columns"]}
        concept.save(update_fields=["definition", "extra"])
    record(match.project, by, f"took back the answer about the sense of “{match}”")


def _remove(concept: Concept) -> None:
    asked = (concept.lists, concept.entries, concept.proposals.filter(was_handed_out()), concept.offline_screens)
    if has_answers(concept) or any(rows.exists() for rows in asked):
        raise UserError(f"People have been asked about “{concept}”, so it cannot be removed: withdraw it instead.")
    WordMatch.objects.filter(concept=concept).update(concept=None, effect=None)
    concept.delete()
