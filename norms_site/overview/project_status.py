"""Where a project's work stands, and what to do next."""

from functools import cached_property

from django.db.models import F, Q

from annotation.coding.samples.readiness import unpublished_words
from annotation.coding.words import AWAITS_WORKER, coding_words
from annotation.models import Block, Round, Sample, SampleWord, WriteIn
from annotation.rule import VERDICTS, State
from annotation.tasks.listing.words import listing_words, unfinished_words
from annotation.tasks.verifying.question_counts import QuestionCounts, StateCounts
from annotation.tasks.verifying.rounds.actions import has_unasked_words
from annotation.words.planned import waiting_words
from modelling.models import Run, Setup
from norms.counts import ProjectCounts
from norms.models import Entry, Goal, Project
from norms.models.jobs import ACTIVE_STATES
from norms.sets.summary import blended_concepts
from publishing.fitness.reports import FitnessStep, fitness_step


class ProjectStatus:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.norms = ProjectCounts(project)
        self._questions = QuestionCounts(project)
        self.overall = self._questions.overall
        self.write_ins = WriteIn.objects.filter(
            concept__project=project, state=WriteIn.State.WAITING, rater__excluded=False
        ).count()

    @cached_property
    def rounds(self) -> list[tuple[Round, StateCounts]]:
        ready = Round.objects.filter(project=self.project, number__isnull=False).select_related("run")
        ready = ready.defer("report", "run__losses", "run__metrics")
        return [(round, self._questions.of_round(round.pk)) for round in ready]

    @cached_property
    def run(self) -> Run | None:
        return Setup.of(self.project).run

    @cached_property
    def block(self) -> Block | None:
        return self.project.blocks.started().last()

    @property
    def has_norms(self) -> bool:
        return bool(self.norms.pairs.listed or self.norms.pairs.verified)

    @property
    def has_begun(self) -> bool:
        return bool(self.norms.new_words) or self.next_step not in ("import", "add-words")

    @property
    def has_questions(self) -> bool:
        is_asked = any(self.overall.states.values()) and self.project.goal != Goal.PREDICTIONS
        return bool(is_asked or self.norms.pairs.verified or self.norms.pairs.rejected)

    @cached_property
    def next_step(self) -> str:
        """Name the work that waits, or else the next step towards the project's goal."""
        goal = self.project.goal
        if Round.objects.filter(project=self.project, state__in=ACTIVE_STATES).exists():
            return "wait"
        if goal != Goal.PREDICTIONS and (step := self._waiting_work()):
            return step
        if not self.has_norms and goal != Goal.FROM_NOTHING:
            return "list" if self.norms.concepts and not goal else "import"
        if goal == Goal.MATRIX:
            return self._block_step()
        if not self.norms.new_words:
            return "add-words"
        if goal == Goal.PREDICTIONS:
            return "predict" if self.run else "train"
        if goal and self.words_without_features and not self.rounds:
            return "plan"
        is_verifying = bool(self.rounds) or not goal
        if is_verifying and (self.run is None or has_unasked_words(self.project)):
            return "train"
        return "fitness" if self.fitness_step else "export"

    @cached_property
    def words_without_features(self) -> int:
        return len(waiting_words(self.project))

    def _block_step(self) -> str:
        if self.block is None:
            return "define-block"
        return "export-block" if self.block.closing_round else "watch-block"

    def _waiting_work(self) -> str | None:
        if self.overall.states[State.OPEN]:
            return "verify"
        if self.overall.to_rule_on:
            return "rule"
        if self.write_ins:
            return "curate"
        return self._listing_step()

    @cached_property
    def blended(self) -> int:
        return blended_concepts(self.project).count()

    @cached_property
    def has_collected(self) -> bool:
        return Entry.objects.filter(concept__project=self.project, concept__added=True).exists()

    @cached_property
    def fitness_step(self) -> FitnessStep | None:
        return fitness_step(self.project) if self.has_collected else None

    @cached_property
    def can_learn_more(self) -> bool:
        """Whether verdicts or lists have entered the norms since the model was trained."""
        run = self.run
        return run is not None and (
            self.project.proposals.filter(state__in=VERDICTS, decided_at__gt=run.created_at).exists()
            or Sample.objects.filter(project=self.project, finished_at__gt=run.created_at).exists()
        )

    def _listing_step(self) -> str | None:
        if not listing_words(self.project).exists():
            return None
        complete = unpublished_words(self.project).filter(listers__gte=F("wanted"))
        if complete.exists():
            work_left = AWAITS_WORKER | Q(groups_to_check__gt=0)
            to_code = coding_words(self.project).filter(work_left, concept__in=complete.values("concept"))
            return "code" if to_code.exists() else "publish"
        published = SampleWord.objects.current(self.project).values("concept")
        return "collect" if unfinished_words(self.project).exclude(concept__in=published).exists() else None
