"""The figures and the provenance that a release states. All come from the records, none from today's settings."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet

from annotation.models import RANKED_REASONS, Design, Proposal, Reason, Round, Vote
from annotation.rule import VERDICTS, Answer, State, VoteStatus
from annotation.tasks.verifying.quality.summary import study_summary
from annotation.tasks.verifying.question_counts import asked_pairs, overridden_verdicts
from modelling.models import Run
from modelling.models.spaces import ProjectSpace
from norms.counts import ProjectCounts, among
from norms.labels import public_name
from norms.measures.fitness.report import Fitness
from norms.models import Entry, Project, Source
from norms.models.entries import FROM_A_FILE, FROM_A_SAMPLE
from norms.models.jobs import JobState
from norms.sets.listers import Listers
from norms.stimuli.lexical import WORDFREQ_TERMS
from norms.variables.stored import variable_tables
from publishing.exports import ExportOptions
from publishing.exports.credits import answer_credits, left_out, source_credits, suggesters, word_lists
from publishing.exports.measures import language_of_words
from publishing.exports.options import NO_OPTIONS, Withheld, selected_pairs, selected_votes
from publishing.exports.records import selected_merges
from publishing.fitness.reports import current_fitness
from publishing.releases.blocks import ReleasedBlock

_QUANTIFIERS = [Answer.ALL, Answer.MOST, Answer.SOME, Answer.NONE]
_ANSWERED = ~Q(yes=0, no=0, unsure=0)


class DesignUse(NamedTuple):
    design: Design | None  # None where it was not recorded
    raters: int
    answers: int
    quantifier_answers: int


class ReleaseFacts:
    """`norms` counts the rows that the release holds, and the rest the whole study. Read it inside `snapshot_read`."""

    def __init__(
        self, project: Project, options: ExportOptions = NO_OPTIONS, blocks: Sequence[ReleasedBlock] = ()
    ) -> None:
        self.project, self.options, self.blocks = project, options, blocks
        self.norms = ProjectCounts(project, selected_pairs(project, options))
        self.credits = source_credits(project, options)
        self.answer_credits = answer_credits(project)
        self.word_lists = word_lists(project, self.credits)
        self.suggesters = suggesters(project)
        self.withheld = Withheld(project, options)
        self.left_out = left_out(project, options)
        self.study = study_summary(project)
        self._asked = asked_pairs(project)
        self._decided = self._asked.filter(state__in=VERDICTS)
        self._answers = Vote.objects.counted().filter(rater__project=project)

    def summary(self) -> dict[str, int]:
        """Return what a release's page shows, and what two releases are compared by."""
        return {
            **asdict(self.norms.pairs),
            "concepts": self.norms.concepts_with_features,
            "features": self.norms.features_with_concepts,
            "imported_verified": self.norms.imported_verified,
            "contested": self.norms.contested,
            "raters": self.study["raters"],
            "excluded": len(self.study["exclusions"]),
            "answers": self.answers,
        }

    @property
    def answers(self) -> int:
        return sum(use.answers for use in self.designs)

    @cached_property
    def fitness(self) -> Fitness:
        return current_fitness(self.project)

    @cached_property
    def listers(self) -> Listers:
        return Listers(self.project)

    @cached_property
    def variable_tables(self) -> list[Source]:
        return list(variable_tables(self.project).exclude(pk__in=self.withheld.files))

    @cached_property
    def wordfreq_terms(self) -> str:
        return WORDFREQ_TERMS if language_of_words(self.project) else ""

    @cached_property
    def designs(self) -> list[DesignUse]:
        """Each version that a counted answer was given under, oldest first."""
        designs = self.project.designs.in_bulk()
        rows = self._answers.values_list("design").annotate(
            Count("rater", distinct=True), answers=Count("pk"), scale=Count("pk", filter=Q(answer__in=_QUANTIFIERS))
        )
        rows = rows.values_list("design", "rater__count", "answers", "scale")
        uses = [DesignUse(designs.get(design), *counts) for design, *counts in rows]
        return sorted(uses, key=lambda use: use.design.version if use.design else 0)

    @cached_property
    def example(self) -> str | None:
        """A statement that raters saw, and that the release may pass on."""
        answers = selected_votes(self.project, self.options).counted().exclude(proposal__reason=Reason.WRITE_IN)
        return answers.order_by("pk").values_list("wording", flat=True).first()

    @cached_property
    def votes_by_status(self) -> dict[str, int]:
        found = selected_votes(self.project, NO_OPTIONS).values_list("status").annotate(Count("pk"))
        return dict.fromkeys(VoteStatus, 0) | dict(found)

    @cached_property
    def rules(self) -> list[tuple[int, int, int, int]]:
        """The answers needed, the most allowed, the fewest that agree, and the pairs decided by that rule."""
        by_votes = self._decided.filter(ruling=None)
        return sorted(
            by_votes.values_list("answers_needed", "answers_at_most", "answers_agreeing").annotate(Count("pk"))
        )

    @cached_property
    def outcomes(self) -> dict[str, int]:
        decided = Q(state__in=VERDICTS)
        counts = self._asked.aggregate(
            decided=Count("pk", filter=decided),
            words=Count("concept", filter=decided, distinct=True),
            accepted=Count("pk", filter=Q(state=State.ACCEPTED)),
            rejected=Count("pk", filter=Q(state=State.REJECTED)),
            undecided=Count("pk", filter=~decided & _ANSWERED),
            rulings=Count("pk", filter=decided & Q(ruling__isnull=False)),
            unlikely=Count("pk", filter=decided & Q(reason=Reason.UNLIKELY)),
            rare=Count("pk", filter=decided & Q(reason=Reason.RARE)),
            of_blocks=Count("pk", filter=decided & Q(reason=Reason.BLOCK)),
            write_ins=Count("pk", filter=decided & Q(reason=Reason.WRITE_IN)),
        )
        imported = Entry.objects.current(self.project).filter(FROM_A_FILE)
        sampled = Entry.objects.current(self.project).filter(FROM_A_SAMPLE)
        return counts | {
            "calibration": self._decided.filter(concept__drawn_at__isnull=False).count(),
            "in_sources": self._decided.filter(among(imported), concept__drawn_at=None).count(),
            "listed_here": self._decided.filter(among(sampled)).count(),
        }

    @cached_property
    def merges(self) -> int:
        return selected_merges(self.project, NO_OPTIONS).count()

    @cached_property
    def overridden(self) -> int:
        return overridden_verdicts(self.project).count()

    @cached_property
    def rounds(self) -> list[Round]:
        """The rounds of whose proposals any was answered or ruled on."""
        used = Round.objects.filter(pk__in=self._judged_proposals.values("round"))
        return list(used.select_related("run").order_by("number", "pk"))

    @cached_property
    def questions_per_word(self) -> list[int]:
        return [count for _, count in self._judged_proposals.values_list("concept").annotate(Count("pk"))]

    @property
    def _judged_proposals(self) -> QuerySet[Proposal]:
        """The proposals as they were asked, since a later merge does not change what raters saw."""
        proposed = self.project.proposals.filter(reason__in=RANKED_REASONS, concept__withdrawn=False)
        return proposed.filter(_ANSWERED | Q(state__in=VERDICTS))


def describe_runs(project: Project) -> list[dict[str, Any]]:
    spaces = {
        row.pop("name"): row
        for row in ProjectSpace.objects.filter(project=project).values("name", "kind", "sha256", "settings")
    }
    runs = Run.objects.filter(project=project, state=JobState.DONE).prefetch_related("rounds").order_by("number")
    return [
        {
            "run": run.number,
            "model": run.model,
            "settings": run.settings,
            "space": {"name": public_name(run.space), **spaces.get(run.space, {})},
            "snapshot_sha256": run.snapshot_hash,
            "metrics": run.metrics,
            "finished_at": run.finished_at and run.finished_at.isoformat(timespec="seconds"),
            "rounds": [_describe_round(round) for round in reversed(run.rounds.all()) if round.number],
        }
        for run in runs
    ]


def _describe_round(round: Round) -> dict[str, Any]:
    settings = ("scope", "per_word", "min_confidence", "order", "until_true", "give_up_after", "new_percent")
    return {"round": round.number, **{name: getattr(round, name) for name in settings}}
