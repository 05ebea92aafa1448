"""Adding, correcting and withdrawing words."""

from dataclasses import asdict

from django.contrib.auth.models import User
from django.db import transaction

from annotation.models import Reason, SpellingFlag, Vote
from annotation.tasks.verifying.verdicts import drop_unseen, refresh_askable
from annotation.words import adding
from annotation.words.columns import attach_columns, set_phrases
from annotation.words.poorly_served import outdate_checks
from annotation.words.spelling_flags import MOST_SAMPLED, duplicated_concept, flags_for
from modelling.suggestions.actions import forget_model_lists
from norms.errors import UserError
from norms.formats import WordList
from norms.formats.report import counted
from norms.history import record
from norms.labels import MAX_LABEL_LENGTH, label_key, make_label
from norms.models import Concept, Entry, Project
from norms.projects.actions import lock_project
from norms.sources import Provenance


def add_words(
    *, project: Project, words: WordList, by: User | None, provenance: Provenance | None = None
) -> adding.AddedWords:
    """Add the words that are new, all or none. Those that may be one of the project's concepts wait to be confirmed."""
    if not words.words:
        raise UserError("Give at least one word.")
    # Compared before the lock is taken, and again under it only if the project has changed meanwhile.
    version = adding.concepts_version(project)
    result = adding.compare(project, words)
    with transaction.atomic():
        lock_project(project)
        if adding.concepts_version(project) != version:
            result = adding.compare(project, words)
        if result.added or result.to_confirm:
            report = {"words": len(words.words), "warnings": result.warnings}
            adding.store(project, result, provenance.store(project, by, report) if provenance else None)
        if result.added:
            origin = f" from {provenance.name}" if provenance else ""
            record(project, by, f"added {counted(len(result.added), 'word')}{origin}")
        result.warnings += attach_columns(project=project, known=result.given_again, provenance=provenance, by=by)
        if result.phrases and (changed := set_phrases(project=project, phrases=result.phrases, by=by)):
            result.warnings.append(f"The list changed the own phrase of {counted(changed, 'word')} already there.")
    return result


def has_answers(concept: Concept) -> bool:
    """Whether people have said something about the word as it now stands."""
    voted = Vote.objects.filter(proposal__concept=concept)
    said = (voted, concept.write_ins, concept.lists.all(), Entry.objects.filter(concept=concept))
    return any(rows.exists() for rows in said)


@transaction.atomic
def correct_word(*, concept: Concept, by: User | None, word: str, sense: str, definition: str, stand_in: str) -> None:
    lock_project(concept.project)
    word, sense, before = " ".join(word.split()), " ".join(sense.split()), concept.info
    if (word, sense) != (concept.word, concept.sense):
        _rename(concept, word, sense)
    concept.definition, concept.stand_in = definition.strip(), " ".join(stand_in.split())
    if concept.info == before:
        return
    concept.save(update_fields=["label", "key", "word", "sense", "definition", "stand_in"])
    if concept.word != before.word:
        _check_spelling_again(concept)
    if concept.info.lookup_text != before.lookup_text:
        drop_unseen(concept.proposals.exclude(reason=Reason.SUGGESTED))  # they were proposed for another vector
    if concept.label != before.label:
        forget_model_lists(concept)
    outdate_checks(concept.project)
    changed = [
        name.replace("_", "-")
        for name, value in asdict(before).items()
        if getattr(concept, name) != value and name != "label"
    ]
    record(
        concept.project,
        by,
        f"changed the {' and '.join(changed)} of “{before.label}”"
        + (f" to “{concept}”" if concept.label != before.label else ""),
    )


def _check_spelling_again(concept: Concept) -> None:
    SpellingFlag.objects.filter(concept=concept).delete()
    # A plural shares its singular's first letter, so the rest of a large project need not be read.
    others = concept.project.concepts.exclude(pk=concept.pk).only("word", "key", "withdrawn").order_by("pk")
    known = [*others[:MOST_SAMPLED], *others.filter(key__startswith=concept.key[:1])]
    SpellingFlag.objects.bulk_create(flags_for([concept], known))


def _rename(concept: Concept, word: str, sense: str) -> None:
    label = make_label(word, sense)
    if not concept.added:
        raise UserError(f"“{concept}” came with imported norms, so it keeps its name. Its definition can change.")
    if has_answers(concept):
        raise UserError(
            f"People have answered about “{concept}”, so it keeps its name: withdraw it and add the word you mean."
        )
    if not word or len(label) > MAX_LABEL_LENGTH:
        raise UserError(f"A word and its sense together need 1 to {MAX_LABEL_LENGTH - 3} characters.")
    if concept.project.concepts.filter(key=label_key(label)).exclude(pk=concept.pk).exists():
        raise UserError(f"The project already has “{label}”: give this word a sense of its own, or withdraw it.")
    concept.label, concept.key, concept.word, concept.sense = label, label_key(label), word, sense


@transaction.atomic
def set_withdrawn(*, concept: Concept, withdrawn: bool, by: User | None) -> None:
    """A withdrawn word leaves the questions, the training and the exports. Its answers are kept for its return."""
    if not concept.added:
        raise UserError(f"“{concept}” has listed features, and imported norms never change.")
    if Concept.objects.filter(pk=concept.pk, withdrawn=not withdrawn).update(withdrawn=withdrawn):
        concept.withdrawn = withdrawn
        refresh_askable(concept.proposals.all())
        record(concept.project, by, f"{'withdrew' if withdrawn else 'restored'} the word “{concept}”")


@transaction.atomic
def resolve_spelling(*, concept: Concept, is_right: bool, by: User | None) -> None:
    """Keep a flagged word as it is, or take the suggestion. Where the project has that already, it is withdrawn."""
    lock_project(concept.project)
    flag = SpellingFlag.objects.filter(concept=concept).first()
    if flag is None:
        return
    if is_right:
        record(concept.project, by, f"confirmed the spelling of “{concept}”")
    elif duplicated_concept(flag):
        set_withdrawn(concept=concept, withdrawn=True, by=by)
    else:
        unchanged = {"sense": concept.sense, "definition": concept.definition, "stand_in": concept.stand_in}
        correct_word(concept=concept, by=by, word=flag.suggestion, **unchanged)
    SpellingFlag.objects.filter(concept=concept).delete()
