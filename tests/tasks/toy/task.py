from collections import Counter

from annotation.models import Assignment, OfflineScreen
from annotation.work.tasks import ANY_WORK, Demand, Progress, Task, WaitingWord
from norms.models import Concept
from tests.cast import make_concept
from tests.tasks.toy.models import Association, Cue


class Associating(Task):
    label, noun, template = "Giving associations", "association", "listing/list.html"
    design_page, work_page, add_work = "design", "words", "Add words"

    def open_words(self, design):
        return Concept.objects.filter(pk__in=+_lacking(design.project))

    def has_work(self, design, study, rater, wish=ANY_WORK):
        return bool((+_lacking(design.project)).keys() - self._had(rater))

    def demand(self, study):
        needs = list((+_lacking(study.project)).values())
        return Demand([(need, need) for need in needs], sum(needs), 5.0, False)

    def free_words(self, design, study):
        held = Counter(
            Assignment.objects.filter(task=self.name).exclude(expires_at=None).values_list("concept", flat=True)
        )
        for concept, places in OfflineScreen.objects.filter(export__design__task=self.name).values_list(
            "concept", "held"
        ):
            held[concept] += places
        return [WaitingWord(*word) for word in (_lacking(design.project) - held).items()]

    def claim(self, assignment, wish, taken):
        had = self._had(assignment.rater)
        for word in self.free_words(assignment.design, assignment.study):
            if word.concept not in had:
                assignment.concept_id = word.concept
                self.show(assignment)
                return True
        return False

    def store(self, submissions):
        for assignment, replies, _ in submissions:
            if reply := replies.rows.get(1):
                Association.objects.get_or_create(assignment=assignment, defaults={"text": reply.text})

    def progress(self, project, raters, study):
        given = Counter(
            Association.objects.filter(assignment__rater__in=raters).values_list("assignment__rater", flat=True)
        )
        return {rater: Progress(count, count) for rater, count in given.items()}

    def _had(self, rater):
        own = Assignment.objects.filter(rater=rater, task=self.name).exclude(expires_at=None, answered_at=None)
        return set(own.values_list("concept", flat=True))


def counted():
    return Association.objects.filter(assignment__rater__excluded=False)


def _lacking(project):
    cues = Cue.objects.filter(concept__project=project, concept__withdrawn=False).order_by("pk")
    return Counter(dict(cues.values_list("concept", "people"))) - Counter(
        counted().values_list("assignment__concept", flat=True)
    )


class Driver:
    """For the contract suite."""

    exported_answer = ["moon"]

    def add_work(self, project, words, people):
        for word in words:
            Cue.objects.create(concept=make_concept(project, word, added=True), people=people)

    def answer(self, screen):
        return {"assignment": screen["assignment"], "text": "moon"}

    def counted(self, project):
        return Counter(counted().values_list("assignment__concept__label", flat=True))
