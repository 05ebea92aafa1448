"""The worker's part: it proposes a code for every answer that no person has decided."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from operator import attrgetter

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q
from django.utils import timezone

from annotation.coding.codebook import delete_unused_features
from annotation.coding.expectations import fit_expectations, stored_expectations
from annotation.coding.groups import waiting_write_ins
from annotation.coding.storing import Line, WordProposal, settled_parts, store_proposal
from annotation.coding.words import AWAITS_CODING, AWAITS_WORKER, catch_up, coding_words
from annotation.models import (
    Code,
    CodeGroup,
    Coder,
    CodingExample,
    CodingJob,
    CodingSettings,
    CodingStep,
    CodingWord,
    Expectation,
    RawAnswer,
    Sample,
)
from modelling.coder import AnswerList, ConfirmedCode
from norms import bulk, jobs
from norms.models import Concept, Entry, Feature, FeatureOrigin, JobState, Project
from norms.models.jobs import ACTIVE_STATES
from norms.projects.actions import lock_project
from norms.version import VERSION

# While lists keep coming in, the worker codes them this often.
INTERVAL = timedelta(minutes=1)
# What the coder is told of the rest of the project is bounded, so that a few new lists cost the same in a large one.
MOST_NEW_FEATURES = 2000
MOST_KNOWN_WORDS = 1000
MOST_PRECEDENTS = 5000
_BATCH = 500


@transaction.atomic
def start_coding(*, project: Project, by: User | None, every_word: bool = False, queue: bool = True) -> CodingJob:
    """Start a coding, or return the one that is under way."""
    lock_project(project)
    details = {"created_by": by, "every_word": every_word}
    job, is_new = CodingJob.objects.get_or_create(project=project, state__in=ACTIVE_STATES, defaults=details)
    if is_new and queue:
        jobs.enqueue(job)
    return job


def code_when_due() -> None:
    """Code the new lists of each project. After a failure or a cancel, a person has to start the next coding."""
    awaiting = CodingWord.objects.filter(AWAITS_WORKER, project=OuterRef("pk"), concept__withdrawn=False)
    # What is being published should be what its preview showed.
    publishing = Sample.objects.filter(project=OuterRef("pk"), state__in=ACTIVE_STATES)
    for project in Project.objects.filter(Exists(awaiting), ~Exists(publishing)):
        last = CodingJob.objects.filter(project=project).first()
        if last is None or (last.state == JobState.DONE and last.finished_at < timezone.now() - INTERVAL):
            start_coding(project=project, by=None)


def propose_codes(attempt: jobs.Attempt[CodingJob]) -> None:
    project = attempt.job.project
    earlier = CodingJob.objects.filter(project=project, pk__lt=attempt.job.pk)
    attempt.progress("Reading the answers", 0, 0)
    catch_up(project, however_many=True)
    if concepts := _words_to_code(project, attempt.job.every_word):
        report = _code_words(attempt, concepts)
    else:
        report = earlier.filter(state=JobState.DONE).values_list("report", flat=True).first() or {}
    with attempt.finishing(report=report):
        earlier.delete()


def _code_words(attempt: jobs.Attempt[CodingJob], concepts: list[Concept]) -> dict:
    """Store each word by itself, so that nobody waits for the database while thousands are."""
    from modelling.coder.coding import code_answers

    project, ids = attempt.job.project, [concept.pk for concept in concepts]
    if attempt.job.every_word:
        Expectation.objects.filter(concept__in=ids).delete()
    fit_expectations(project, ids, attempt.progress)
    lists, lines = read_lists(concepts)
    features = _inventory(project, ids)
    coding = code_answers(
        lists,
        [feature.info for feature in features],
        language=CodingSettings.of(project).language,
        confirmed=[code for batch in bulk.batches(ids, _BATCH) for code in _confirmed(Q(concept__in=batch))],
        examples=_precedents(project),
        word_features=_word_features(project, ids),
        expectations=stored_expectations(project, concepts),
        progress=attempt.progress,
    )
    coder, _ = project.coders.get_or_create(kind=Coder.Kind.BUILT_IN, name=coding.encoder, version=VERSION)
    known = {feature.label: feature.pk for feature in features}
    proposals = {each.label: WordProposal(coder, known, coding.groups.get(each.label, [])) for each in concepts}
    for each, own, parts in zip(lists, lines, coding.parts, strict=True):
        proposals[each.concept.label].parts.update(zip(own, parts, strict=True))
    let_go: set[int] = set()
    for done, concept in enumerate(concepts):
        attempt.progress("Storing the codes", done, len(concepts))
        if failure := coding.failed.get(concept.label):
            CodingWord.objects.filter(concept=concept).update(failure=failure)
        else:
            let_go |= store_proposal(concept, proposals[concept.label])
        if done % 10 == 9:
            bulk.let_others_write()
    delete_unused_features(project, let_go)
    return {
        "words": len(concepts) - len(coding.failed),
        "language": coding.language,
        "cut": coding.cut,
        "encoder": coding.encoder,
        "overlong": sorted({lists[place].concept.label for place in coding.overlong}),
    }


def _words_to_code(project: Project, every_word: bool) -> list[Concept]:
    """A word with nothing left to check is finished, and only a new list opens it again."""
    unfinished = Q(awaits_coding=True) | Q(groups_to_check__gt=0)
    words = coding_words(project).filter(unfinished if every_word else AWAITS_CODING)
    write_ins = waiting_write_ins().filter(concept__project=project, codes=None)
    wanted = Q(pk__in=words.values("concept")) | Q(pk__in=write_ins.values("concept"))
    return list(project.concepts.active().filter(wanted).defer("extra").order_by("key"))


def read_lists(concepts: Sequence[Concept]) -> tuple[list[AnswerList], list[list[Line]]]:
    """Return each person's answers to each word, and beside them what each answer is.

    An answer whose parts are settled comes as those parts. Write-ins make lists of their own.
    """
    lists: list[AnswerList] = []
    lines: list[list[Line]] = []
    for concept in concepts:
        answers = RawAnswer.objects.filter(feature_list__in=concept.lists.counted())
        settled = settled_parts(concept)
        by_lister: dict[tuple[str, int], list[Line]] = defaultdict(list)
        for pk, list_id, text in answers.order_by("feature_list", "position").values_list("pk", "feature_list", "text"):
            parts = [Line(pk, None, part, is_part=True) for part in settled.get(pk, ())]
            by_lister["list", list_id] += parts or [Line(pk, None, text)]
        for pk, rater_id, text in waiting_write_ins().filter(concept=concept).values_list("pk", "rater", "text"):
            by_lister["write-ins", rater_id].append(Line(None, pk, text))
        lists += [AnswerList(concept.info, lister, [line.text for line in own]) for lister, own in by_lister.items()]
        lines += by_lister.values()
    return lists, lines


def _inventory(project: Project, recoded: list[int]) -> list[Feature]:
    """Return the imported features, those that people have vouched for in these words, and other words' commonest.

    New features that only these words' unconfirmed codes have are left out: they would repeat the last proposal.
    """
    groups = CodeGroup.objects.filter(concept__project=project)
    is_renamed = Exists(CodingStep.objects.filter(feature=OuterRef("feature")))
    ids = set(groups.filter(Q(confirmed__gt=0) | is_renamed, concept__in=recoded).values_list("feature", flat=True))
    others = groups.filter(Q(confirmed__gt=0) | Q(listers__gt=1), feature__origin=FeatureOrigin.LISTED_HERE)
    uses = others.exclude(concept__in=recoded).values("feature").annotate(words=Count("pk"))
    ids.update(uses.order_by("-words", "feature").values_list("feature", flat=True)[:MOST_NEW_FEATURES])
    settled = project.features.unmerged().exclude(origin=FeatureOrigin.LISTED_HERE).in_norms()
    features = settled.in_bulk() | project.features.unmerged().in_bulk(ids)
    return sorted(features.values(), key=attrgetter("key"))


def _precedents(project: Project) -> list[ConfirmedCode]:
    examples = CodingExample.objects.filter(source__project=project).order_by("pk")
    kept = dict(project.features.merged().values_list("label", "merged_into__label"))
    imported = [
        ConfirmedCode(concept, text, [kept.get(label, label) for label in labels])
        for concept, text, labels in examples.values_list("concept", "text", "features")
    ]
    steps = CodingStep.objects.filter(concept__project=project).order_by("-pk").values_list("concept", flat=True)
    recent = list(dict.fromkeys(steps[:MOST_PRECEDENTS]))
    return imported + _confirmed(Q(concept__in=recent))[-MOST_PRECEDENTS:]


def _confirmed(which: Q) -> list[ConfirmedCode]:
    codes = Code.objects.filter(which, confirmed_at__isnull=False).order_by("confirmed_at", "pk")
    columns = ("concept__label", "text", "feature__label", "feature__merged_into__label")
    labels: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for concept, text, label, kept_label in codes.values_list(*columns).iterator():
        labels[concept, text] |= dict.fromkeys(filter(None, [kept_label or label]))
    return [ConfirmedCode(concept, text, list(features)) for (concept, text), features in labels.items()]


def _word_features(project: Project, recoded: list[int]) -> dict[str, set[str]]:
    """Leave out a listed word's own rows. They would echo its last coding, or flatter a comparison with a file."""
    own = project.listing_words.filter(concept__in=recoded, listers__gt=0).values("concept")
    known = project.concepts.active().filter(Exists(Entry.objects.filter(concept=OuterRef("pk"))), drawn_at=None)
    concepts = [*known.order_by("added", "pk").values_list("pk", flat=True)[:MOST_KNOWN_WORDS], *recoded]
    entries = Entry.objects.filter(is_true=True, concept__in=known.filter(pk__in=concepts)).exclude(concept__in=own)
    features = defaultdict(set)
    for concept, label in entries.values_list("concept__label", "feature__label"):
        features[concept].add(label)
    return features
