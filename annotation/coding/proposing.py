"""The worker's part: it proposes a code for every answer that no person has confirmed."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.coding.codebook import codebook, delete_unused_features
from annotation.coding.groups import Hint, uncoded_text, waiting_write_ins
from annotation.coding.words import AWAITS_PROPOSAL, lock_word, refresh_word
from annotation.models import Code, CodingJob, CodingSettings, CodingWord, FeatureList, RawAnswer, Sample
from modelling.coder import AnswerList, ConfirmedCode, Group, Part
from norms import jobs
from norms.features import store_features
from norms.models import Concept, Entry, Feature, FeatureOrigin, JobState, Project
from norms.models.jobs import ACTIVE_STATES

# While lists keep coming in, the worker codes them this often.
INTERVAL = timedelta(minutes=1)


class Coded(NamedTuple):
    """What a code is for: a raw answer or a write-in."""

    answer_id: int | None
    write_in_id: int | None


@transaction.atomic
def start_coding(*, project: Project, by: User | None, every_word: bool = False, queue: bool = True) -> CodingJob:
    """While a coding is under way, that one is returned and no other starts."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    details = {"created_by": by, "every_word": every_word}
    job, is_new = CodingJob.objects.get_or_create(project=project, state__in=ACTIVE_STATES, defaults=details)
    if is_new and queue:
        jobs.enqueue(job)
    return job


def code_when_due() -> None:
    """Code the new lists of each project. After a failure or a cancel, a person has to start the next coding."""
    awaiting = CodingWord.objects.filter(AWAITS_PROPOSAL, project=OuterRef("pk"), concept__withdrawn=False)
    # What is being published should be what its preview showed.
    publishing = Sample.objects.filter(project=OuterRef("pk"), state__in=ACTIVE_STATES)
    for project in Project.objects.filter(Exists(awaiting), ~Exists(publishing)):
        last = CodingJob.objects.filter(project=project).first()
        if last is None or (last.state == JobState.DONE and last.finished_at < timezone.now() - INTERVAL):
            start_coding(project=project, by=None)


def propose_codes(attempt: jobs.Attempt[CodingJob]) -> None:
    """Each word is stored by itself, so that nobody waits for the database while thousands are."""
    from modelling.coder.coding import code_answers

    project = attempt.job.project
    attempt.progress("Reading the answers", 0, 0)
    concepts = _words_to_code(project, attempt.job.every_word)
    changes = dict(project.coding_words.values_list("concept", "list_changes"))
    lists, coded = _read_lists(concepts)
    coding = code_answers(
        lists,
        [feature.info for feature in _inventory(project, concepts)],
        language=CodingSettings.of(project).language,
        confirmed=_confirmed_codes(project),
        word_features=_word_features(project),
        progress=attempt.progress,
    )
    parts: dict[str, dict[Coded, tuple[Part, ...]]] = defaultdict(dict)
    for each, own, own_parts in zip(lists, coded, coding.parts, strict=True):
        for key, typed, found in zip(own, each.answers, own_parts, strict=True):
            parts[each.concept.label][key] = found or (Part(uncoded_text(typed), None, False),)
    for done, concept in enumerate(concepts):
        attempt.progress("Storing the codes", done, len(concepts))
        _store_word(concept, parts[concept.label], coding.groups.get(concept.label, []), changes.get(concept.pk, 0))
    report = {"words": len(concepts), "language": coding.language, "cut": coding.cut, "encoder": coding.encoder}
    with attempt.finishing(report=report):
        delete_unused_features(project)
        CodingJob.objects.filter(project=project, pk__lt=attempt.job.pk).delete()


def _words_to_code(project: Project, every_word: bool) -> list[Concept]:
    words = project.coding_words.all() if every_word else project.coding_words.filter(AWAITS_PROPOSAL)
    write_ins = waiting_write_ins().filter(concept__project=project, codes=None)
    wanted = Q(pk__in=words.values("concept")) | Q(pk__in=write_ins.values("concept"))
    return list(project.concepts.active().filter(wanted).defer("extra").order_by("key"))


def _read_lists(concepts: Sequence[Concept]) -> tuple[list[AnswerList], list[list[Coded]]]:
    """Each person's answers to each word, and beside them what each answer is. Write-ins make lists of their own."""
    lists, coded = [], []
    for concept in concepts:
        answers = RawAnswer.objects.filter(feature_list__in=FeatureList.objects.counted().filter(concept=concept))
        by_lister: dict[tuple[str, int], dict[Coded, str]] = defaultdict(dict)
        for pk, list_id, text in answers.order_by("feature_list", "position").values_list("pk", "feature_list", "text"):
            by_lister["list", list_id][Coded(pk, None)] = text
        for pk, rater_id, text in waiting_write_ins().filter(concept=concept).values_list("pk", "rater", "text"):
            by_lister["write-ins", rater_id][Coded(None, pk)] = text
        lists += [AnswerList(concept.info, lister, list(texts.values())) for lister, texts in by_lister.items()]
        coded += [list(texts) for texts in by_lister.values()]
    return lists, coded


def _inventory(project: Project, concepts: Sequence[Concept]) -> list[Feature]:
    """Without the new features that only these words' unconfirmed codes have, which would repeat the last proposal."""
    recoded = {concept.pk for concept in concepts}
    codes = Code.objects.filter(concept__project=project, feature__isnull=False).with_kept_feature()
    uses = codes.annotate(confirmed=Q(confirmed_at__isnull=False)).values_list(
        "kept_feature_id", "concept", "confirmed"
    )
    kept = {feature for feature, concept, confirmed in uses.distinct() if confirmed or concept not in recoded}
    kept.update(project.features.in_norms().values_list("pk", flat=True))
    return [feature for feature in codebook(project).order_by("key") if feature.pk in kept]


def _confirmed_codes(project: Project) -> list[ConfirmedCode]:
    codes = Code.objects.filter(concept__project=project, confirmed_at__isnull=False).order_by("confirmed_at", "pk")
    columns = ("concept__label", "text", "feature__label", "feature__merged_into__label")
    labels: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for concept, text, label, kept_label in codes.values_list(*columns).iterator():
        labels[concept, text] |= dict.fromkeys(filter(None, [kept_label or label]))
    return [ConfirmedCode(concept, text, list(features)) for (concept, text), features in labels.items()]


def _word_features(project: Project) -> dict[str, set[str]]:
    # The calibration sample is coded without the help of its imported rows.
    entries = Entry.objects.current(project).filter(is_true=True, concept__drawn_at=None)
    features = defaultdict(set)
    for concept, label in entries.values_list("concept__label", "feature__label"):
        features[concept].add(label)
    return features


@transaction.atomic
def _store_word(concept: Concept, parts: dict[Coded, tuple[Part, ...]], groups: list[Group], list_changes: int) -> None:
    word = lock_word(concept)
    named = (info for group in groups for info in (group.feature, *group.alternatives))
    ids = store_features(concept.project, named, FeatureOrigin.LISTED_HERE)
    stored: dict[Coded, list[Code]] = defaultdict(list)
    for code in concept.codes.order_by("pk"):
        stored[Coded(code.answer_id, code.write_in_id)].append(code)
    # Someone may have withdrawn their data while the model worked.
    answers = RawAnswer.objects.filter(feature_list__concept=concept).values_list("pk", flat=True)
    write_ins = waiting_write_ins().filter(concept=concept).values_list("pk", flat=True)
    still_there = {*(Coded(pk, None) for pk in answers), *(Coded(None, pk) for pk in write_ins)}
    new, outdated = [], []
    for coded in filter(still_there.__contains__, parts):
        proposed = [(part.text, ids[part.group.feature.label] if part.group else None) for part in parts[coded]]
        codes = stored[coded]
        is_unchanged = [(code.text, code.feature_id) for code in codes if code.chosen_by_model] == proposed
        if not any(code.confirmed_at for code in codes) and not is_unchanged:
            outdated += [code.pk for code in codes]
            new += [
                Code(concept=concept, text=text, feature_id=feature_id, **coded._asdict())
                for text, feature_id in proposed
            ]
    Code.objects.filter(pk__in=outdated).delete()
    Code.objects.bulk_create(new, batch_size=1000)
    word.hints = {
        ids[group.feature.label]: Hint(
            bool(group.sure), int(group.possible_listers), tuple(ids[other.label] for other in group.alternatives)
        )
        for group in groups
    }
    word.list_changes_coded = list_changes
    word.save(update_fields=["hints", "list_changes_coded"])
    refresh_word(concept)
