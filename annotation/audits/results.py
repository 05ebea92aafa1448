"""What the audits say: the accuracy of the unchecked codes, and the agreement of second coders."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import BigIntegerField, Count, F, Q, QuerySet, Sum
from django.db.models.functions import Coalesce

from annotation.coding.words import coding_words
from annotation.models import Audit, AuditedCode
from annotation.models.listing import list_counts
from norms.measures.fitness.estimates import Estimate, share_of
from norms.models import Project

# An audit can stop once its interval is this narrow. Under `FEWEST_JUDGED`, it says too little to be reported.
NARROW_ENOUGH = 0.10
FEWEST_JUDGED = 30
# With so many more unchecked codes than it was drawn from, an audit no longer speaks for them.
OUTGROWN = 1.25
AGREES = Q(judged=F("first")) | Q(judged=F("second"))


class Accuracy(NamedTuple):
    audit: Audit
    overall: Estimate | None
    sure: Estimate | None  # of the codes in groups that the coder called sure
    doubtful: Estimate | None
    waiting: int
    unchecked_now: int

    @property
    def judged(self) -> int:
        return self.overall.n if self.overall else 0

    @property
    def is_reportable(self) -> bool:
        return self.judged >= FEWEST_JUDGED or (self.judged > 0 and not self.waiting)

    @property
    def still_needed(self) -> int:
        """About how many more judgements would make the interval narrow enough."""
        return min(self.waiting, judgements_needed(self.overall))

    @property
    def is_outgrown(self) -> bool:
        return self.unchecked_now > OUTGROWN * (self.audit.population or 0)


class CoderAgreement(NamedTuple):
    coder: str
    texts: int
    share: float
    kappa: float | None  # undefined until some word has two texts, or if only one feature was ever chosen


def audited_codes(project: Project) -> QuerySet[AuditedCode]:
    codes = AuditedCode.objects.filter(audit__project=project, answer__feature_list__concept__withdrawn=False)
    return codes.filter(list_counts("answer__feature_list__"))


def machine_audit(project: Project) -> Audit | None:
    return project.audits.filter(kind=Audit.Kind.MACHINE).order_by("pk").last()


def compared(codes: QuerySet[AuditedCode]) -> QuerySet:
    """Keep the judged codes, with their features as `first`, `second` and `judged`: through merges, and 0 for none."""

    def kept(name: str, default: int) -> Coalesce:
        return Coalesce(f"{name}__merged_into_id", f"{name}_id", default, output_field=BigIntegerField())

    features = {"first": kept("feature", 0), "second": kept("other_feature", -1), "judged": kept("judgement", 0)}
    return codes.filter(judged_at__isnull=False).annotate(**features)


def coding_accuracy(project: Project) -> Accuracy | None:
    """Return what the latest audit of the machine's codes has found so far."""
    audit = machine_audit(project)
    return _accuracy(audit) if audit else None


def reported_accuracy(project: Project) -> Accuracy | None:
    """Return the latest audit that says enough to be published."""
    audits = project.audits.filter(kind=Audit.Kind.MACHINE).order_by("-pk")
    return next((accuracy for accuracy in map(_accuracy, audits) if accuracy.is_reportable), None)


def judgements_needed(found: Estimate | None) -> int:
    if found and found.n >= FEWEST_JUDGED and _width(found) <= NARROW_ENOUGH:
        return 0
    # Four imagined judgements keep the first few real ones from promising an early end.
    size, share = (found.n, (found.value * found.n + 3) / (found.n + 4)) if found else (0, 0.75)
    sizes = range(max(size + 5, FEWEST_JUDGED), size + 1000, 5)
    return next(total for total in sizes if _width(share_of(round(share * total), total)) <= NARROW_ENOUGH) - size


def coder_agreements(project: Project) -> list[CoderAgreement]:
    codes = compared(audited_codes(project).filter(audit__kind=Audit.Kind.SECOND_CODER)).order_by("pk")
    columns = ("audit__created_by__username", "answer__feature_list__concept", "first", "judged")
    words: dict[str, dict[int, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
    for coder, concept, first, second in codes.values_list(*columns):
        words[coder][concept].append((first, second))
    return [CoderAgreement(coder, *agreement(list(own.values()))) for coder, own in words.items()]


def agreement(words: Sequence[Sequence[tuple[int, int]]]) -> tuple[int, float, float | None]:
    """Return the number of texts, the share coded alike, and kappa, from each word's pairs of codes.

    A coder chooses among one word's features, so chance is how often their code for one text is the other coder's for
    another text of the same word.
    """
    texts = sum(map(len, words))
    share = sum(first == second for codes in words for first, second in codes) / texts
    by_chance, compared_texts = 0.0, 0
    for codes in (codes for codes in words if len(codes) > 1):
        seconds = Counter(second for _, second in codes)
        by_chance += sum(seconds[first] - (first == second) for first, second in codes) / (len(codes) - 1)
        compared_texts += len(codes)
    chance = by_chance / compared_texts if compared_texts else 1
    return texts, share, (share - chance) / (1 - chance) if chance < 1 else None


def _accuracy(audit: Audit) -> Accuracy:
    codes = audited_codes(audit.project).filter(audit=audit)
    counters = {"right": Count("pk", filter=AGREES), "judged_codes": Count("pk")}
    counts = {sure: (right, size) for sure, right, size in compared(codes).values_list("was_sure").annotate(**counters)}
    sure, doubtful = counts.get(True, (0, 0)), counts.get(False, (0, 0))
    return Accuracy(
        audit,
        overall=share_of(sure[0] + doubtful[0], sure[1] + doubtful[1]),
        sure=share_of(*sure),
        doubtful=share_of(*doubtful),
        waiting=codes.filter(judged_at=None).count(),
        unchecked_now=coding_words(audit.project).aggregate(codes=Sum("unchecked_codes", default=0))["codes"],
    )


def _width(found: Estimate | None) -> float:
    return (found.high or 1) - (found.low or 0) if found else 1
