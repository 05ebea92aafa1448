"""Adding, correcting and withdrawing words."""

from dataclasses import asdict

from django.contrib.auth.models import User
from django.db import transaction

from annotation.models import Code, FeatureList, PublishedCode, Reason, SpellingFlag, Vote
from annotation.tasks.listing.words import add_listing_words, lock_words, report_changed_lists
from annotation.tasks.verifying.verdicts import drop_unseen, refresh_askable
from annotation.word_kinds import guess_missing_kinds
from annotation.words import adding
from annotation.words.adding import attach_columns, set_phrases
from annotation.words.lookalikes import MOST_SAMPLED, doubts_about, duplicated_concept, match_for
from annotation.words.planned import take_added_words
from annotation.words.poorly_served import outdate_checks
from modelling.suggestions.actions import forget_model_lists
from norms.errors import UserError
from norms.formats import WordList
from norms.formats.report import counted
from norms.history import record
from norms.labels import MAX_LABEL_LENGTH, label_key, make_label
from norms.matrix import ConceptInfo
from norms.models import Concept, Entry, Project, WordMatch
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
        result.warnings += take_added_words(project, result.added, by)
        result.warnings += attach_columns(project=project, known=result.given_again, provenance=provenance, by=by)
        if result.phrases and (changed := set_phrases(project=project, phrases=result.phrases, by=by)):
            result.warnings.append(f"The list changed the own phrase of {counted(changed, 'word')} already there.")
    guessed = guess_missing_kinds(project)
    for concept in result.added:
        concept.kind = guessed.get(concept.pk, "")
    return result


def has_answers(concept: Concept) -> bool:
    """Say whether people have answered about the word as it now stands. A file of lists may have misspelt it."""
    voted = Vote.objects.filter(proposal__concept=concept)
    judged = Entry.objects.filter(concept=concept, judgement__isnull=False)
    said = (voted, concept.write_ins, concept.lists.filter(source=None), judged)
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
    if concept.label != before.label and Concept.objects.filter(pk=concept.pk, kind_is_chosen=False).update(kind=""):
        concept.kind = guess_missing_kinds(concept.project).get(concept.pk, "")
    if concept.label != before.label:
        _remember_name_in_file(concept, before)
        _ask_again(concept, has_other_word=concept.word != before.word or not concept.sense)
    if concept.info.lookup_text != before.lookup_text:
        # They were proposed for another vector. A block's stay, since an audit may have drawn them.
        drop_unseen(concept.proposals.exclude(reason__in=[Reason.SUGGESTED, Reason.BLOCK]))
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


def _remember_name_in_file(concept: Concept, before: ConceptInfo) -> None:
    """Keep the word's old name as a match, since a longer export of the same survey will still have it."""
    if imported := concept.lists.exclude(source=None).first():
        names = {"label": before.label, "word": before.word, "sense": before.sense}
        concept.project.word_matches.create(concept=concept, source_id=imported.source_id, **names)


def _ask_again(concept: Concept, *, has_other_word: bool = True) -> None:
    """Put the questions that a typed word gets. A word that has only gained a sense has answered them."""
    concept.own_matches.filter(concept=None).delete()
    if not has_other_word:
        return
    SpellingFlag.objects.filter(concept=concept).delete()
    # A plural or a homonym shares the first letter, so the rest of a large project need not be read.
    others = concept.project.concepts.exclude(pk=concept.pk).defer("extra").order_by("pk")
    known = dict.fromkeys([*others[:MOST_SAMPLED], *others.filter(key__startswith=concept.key[:1])])
    doubts_about([concept], list(known)).save()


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
    if other := concept.project.concepts.filter(key=label_key(label)).exclude(pk=concept.pk).first():
        if other.withdrawn:
            raise UserError(f"“{other}” was withdrawn: restore it, and withdraw this word instead.")
        raise UserError(f"The project already has “{other}”: give this word a sense of its own, or withdraw it.")
    concept.label, concept.key, concept.word, concept.sense = label, label_key(label), word, sense


@transaction.atomic
def set_withdrawn(*, concept: Concept, withdrawn: bool, by: User | None) -> None:
    """Take a word out of the questions, the training and the exports, or bring it back. Its answers are kept."""
    if not concept.added:
        raise UserError(f"“{concept}” has listed features, and imported norms never change.")
    if Concept.objects.filter(pk=concept.pk, withdrawn=not withdrawn).update(withdrawn=withdrawn):
        concept.withdrawn = withdrawn
        refresh_askable(concept.proposals.all())
        if not withdrawn:
            _take_lists_back(concept)
        record(concept.project, by, f"{'withdrew' if withdrawn else 'restored'} the word “{concept}”")


def give_way(match: WordMatch, kept: Concept, by: User | None) -> None:
    """Withdraw a match's provisional word as being another concept, which gets its imported lists."""
    assert match.provisional, "only such a match has a word to withdraw"
    if kept.withdrawn:
        set_withdrawn(concept=kept, withdrawn=False, by=by)
    # Someone who listed both words counts once.
    of_both = kept.lists.exclude(rater=None).values("rater")
    lists = list(match.provisional.lists.exclude(source=None).exclude(rater__in=of_both).values_list("pk", flat=True))
    _move_lists(lists, match.provisional, kept)
    set_withdrawn(concept=match.provisional, withdrawn=True, by=by)
    match.concept, match.effect = kept, {"lists": lists}
    match.save()


def _take_lists_back(concept: Concept) -> None:
    """Undo `give_way`, and ask about the word again."""
    for match in concept.own_matches.filter(effect__has_key="lists"):
        assert match.concept and match.effect, "it has been answered"
        if PublishedCode.objects.filter(concept=match.concept, answer__feature_list__in=match.effect["lists"]).exists():
            raise UserError(f"“{concept}” stays withdrawn, since its lists are published under “{match.concept}”.")
        _move_lists(match.effect["lists"], match.concept, concept)
        match.delete()
        _ask_again(concept)


def _move_lists(ids: list[int], old: Concept, new: Concept) -> None:
    """Give the lists to another word. The model's codes go, since it codes an answer by its word."""
    if not ids:
        return
    add_listing_words(new.project, [new.pk])
    lock_words([old.pk, new.pk])
    codes = Code.objects.filter(concept=old, answer__feature_list__in=ids)
    if codes.filter(confirmed_at__isnull=False).exists():
        raise UserError(f"Someone has coded these lists as those of “{old}”: undo that coding first.")
    codes.delete()
    FeatureList.objects.filter(pk__in=ids).update(concept=new)
    report_changed_lists(new.project_id, [old.pk, new.pk])


@transaction.atomic
def resolve_spelling(*, concept: Concept, is_right: bool, by: User | None) -> None:
    """Keep a flagged word as it is, or take the suggestion. Where the project has that already, the word gives way."""
    lock_project(concept.project)
    flag = SpellingFlag.objects.filter(concept=concept).first()
    if flag is None:
        return
    duplicate = duplicated_concept(flag)
    flag.delete()
    if is_right:
        record(concept.project, by, f"confirmed the spelling of “{concept}”")
    elif duplicate:
        give_way(match_for(concept), duplicate, by)
    else:
        unchanged = {"sense": concept.sense, "definition": concept.definition, "stand_in": concept.stand_in}
        correct_word(concept=concept, by=by, word=flag.suggestion, **unchanged)
