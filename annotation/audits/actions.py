"""Drawing an audit, and judging its codes."""

import random
import secrets
from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import accumulate

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Min, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.audits.results import audited_codes, machine_audit
from annotation.coding.codebook import feature_for
from annotation.coding.groups import Hint
from annotation.coding.samples.frequencies import todays_codes
from annotation.coding.words import coding_words
from annotation.models import Audit, AuditedCode, Code
from modelling.coder.records import SURE
from norms.errors import UserError
from norms.formats.report import counted
from norms.history import record
from norms.models import Feature, Project
from norms.projects.actions import lock_project

# Enough for an interval of five points either way, whatever the accuracy.
AUDIT_SIZE = 420
MOST_FOR_A_SECOND_CODER = 2000


def waiting_for(project: Project, judge: User, kind: str) -> QuerySet[AuditedCode]:
    """Return what the person has still to judge. Anyone may go on with the audit of the machine's codes."""
    own = {"audit__created_by": judge} if kind == Audit.Kind.SECOND_CODER else {"audit": machine_audit(project)}
    return audited_codes(project).filter(audit__kind=kind, judged_at=None, **own).order_by("pk")


def draw_audit(*, project: Project, by: User | None, seed: int | None = None) -> Audit:
    """Draw from all the codes that no person has checked, each with the same chance."""
    seed = secrets.randbits(48) if seed is None else seed
    words = coding_words(project).filter(unchecked_codes__gt=0, awaits_coding=False, awaits_recount=False)
    sizes = dict(words.order_by("concept").values_list("concept", "unchecked_codes"))
    concepts, starts = list(sizes), [0, *accumulate(sizes.values())]
    if not sizes:
        raise UserError("There are no unchecked codes to audit: wait until the answers are coded.")
    numbers = random.Random(seed).sample(range(starts[-1]), min(AUDIT_SIZE, starts[-1]))
    places = [
        (concepts[word], number - starts[word]) for number in numbers for word in [bisect_right(starts, number) - 1]
    ]
    drawn = _audited(places, dict(words.filter(concept__in={pk for pk, _ in places}).values_list("concept", "hints")))
    with transaction.atomic():
        lock_project(project)
        if latest := machine_audit(project):
            latest.codes.filter(judged_at=None).delete()
        details = {"seed": seed, "population": starts[-1], "chance": len(numbers) / starts[-1], "created_by": by}
        audit = _store(project.audits.create(kind=Audit.Kind.MACHINE, **details), drawn)
        record(project, by, f"drew an audit from {counted(starts[-1], 'unchecked code')}")
    return audit


@transaction.atomic
def draw_for_second_coder(*, project: Project, coder: User, percent: int) -> None:
    """Draw from the different texts of each word that someone else has confirmed, with one feature or none."""
    lock_project(project)
    if waiting_for(project, coder, Audit.Kind.SECOND_CODER).exists():
        return
    codes = Code.objects.of_counted_lists().filter(concept__project=project, concept__withdrawn=False)
    confirmed = codes.filter(confirmed_at__isnull=False)
    rows = list(confirmed.values_list("concept", "text", "feature").annotate(Min("answer")).order_by("concept", "text"))
    features_of_text = Counter((concept, text) for concept, text, *_ in rows)
    seen = set(confirmed.filter(confirmed_by=coder).values_list("concept", "text"))
    seen.update(audited_codes(project).filter(judged_by=coder).values_list("answer__feature_list__concept", "text"))
    rows = [row for row in rows if row[1] and features_of_text[row[:2]] == 1 and row[:2] not in seen]
    if not rows:
        raise UserError(
            "There are no codes left that someone else has confirmed. A second coder needs their own account."
        )
    seed, size = secrets.randbits(48), min(MOST_FOR_A_SECOND_CODER, max(1, round(len(rows) * percent / 100)))
    drawn = sorted(random.Random(seed).sample(rows, size), key=lambda row: row[0])
    details = {"seed": seed, "population": len(rows), "chance": size / len(rows), "created_by": coder}
    audit = project.audits.create(kind=Audit.Kind.SECOND_CODER, **details)
    _store(audit, [AuditedCode(answer_id=answer, text=text, feature_id=feature) for _, text, feature, answer in drawn])
    record(project, coder, f"drew {counted(size, 'answer')} to code as a second coder")


@transaction.atomic
def judge(*, code: AuditedCode, wording: str, by: User) -> None:
    """Record a blind judgement, once. No wording means that the text names no feature."""
    project = code.audit.project
    feature = feature_for(project, wording) if wording.strip() else None
    judged = {"judged_by": by, "judged_at": timezone.now()}
    if not AuditedCode.objects.filter(pk=code.pk, judged_at=None).update(judgement=feature, **judged):
        return
    # Nobody is asked about a text twice. But each repeat waits for its turn, or common texts would count too much.
    own = audited_codes(project).filter(audit=code.audit).order_by("pk")
    while following := own.filter(judged_at=None).select_related("answer__feature_list").first():
        same = own.filter(text=following.text, answer__feature_list__concept=following.answer.feature_list.concept_id)
        if (earlier := same.filter(judged_at__isnull=False).first()) is None:
            break
        AuditedCode.objects.filter(pk=following.pk).update(judgement=earlier.judgement_id, **judged)


def choices_for(code: AuditedCode) -> QuerySet[Feature]:
    """Return the word's features in alphabetical order, which says nothing of where this text was put."""
    concept = code.answer.feature_list.concept
    drawn = [each.merged_into_id or each.pk for each in (code.feature, code.other_feature) if each]
    return Feature.objects.filter(pk__in=[*drawn, *concept.code_groups.values_list("feature", flat=True)]).order_by(
        "wording"
    )


def _audited(places: list[tuple[int, int]], hints: dict[int, dict]) -> list[AuditedCode]:
    """Find the code at each place, which is a concept's id and a number among its unchecked codes."""
    unchecked, features = defaultdict(list), defaultdict(list)
    codes = todays_codes(hints).filter(is_confirmed=False).order_by("pk")
    for row in codes.values_list(
        "concept", "answer", "text", Coalesce("feature__merged_into_id", "feature_id"), "coder"
    ):
        unchecked[row[0]].append(row)
        features[row[1:3]].append(row[3])
    drawn = []
    for concept, number in places:
        for _, answer, text, feature, coder in unchecked[concept][number : number + 1]:
            other = next((pk for pk in features[answer, text] if pk != feature), None)
            was_sure = Hint(*hints[concept].get(str(feature), ())).probability >= SURE
            about = {"feature_id": feature, "other_feature_id": other, "coder_id": coder, "was_sure": was_sure}
            drawn.append(AuditedCode(answer_id=answer, text=text, **about))
    return drawn


def _store(audit: Audit, codes: list[AuditedCode]) -> Audit:
    for code in codes:
        code.audit = audit
    AuditedCode.objects.bulk_create(codes, batch_size=500)
    return audit
