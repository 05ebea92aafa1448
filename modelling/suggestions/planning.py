"""Which lists a language model is asked for, and what that sends and costs."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from modelling.coder import detect_language
from modelling.evaluation.splits import lasting_order, lasting_test_size
from modelling.models import LanguageModel, Reply, SuggestionSource
from modelling.suggestions import prompts
from modelling.suggestions.prompts import Example, Message
from norms.errors import UserError
from norms.models import Concept, Entry, Origin, Project

DEFAULT_SAMPLES, MOST_SAMPLES = 3, 30
#: So many listed concepts are asked about too, since the ranking learns from them what the model's lists are worth.
KNOWN_WORDS = 100
EXAMPLE_CONCEPTS = 30
PROMPTS_MEASURED = 20


class Wanted(NamedTuple):
    concept: Concept
    sample: int


class Estimate(NamedTuple):
    requests: int
    new_words: int
    known_words: int
    tokens_sent: int
    most_tokens_received: int
    first_prompt: list[Message]


def usable_replies(project: Project, model: str) -> QuerySet[Reply]:
    """A reply that held no text is kept too, but its list is asked for again when somebody next asks."""
    kind = SuggestionSource.Kind.LANGUAGE_MODEL
    replies = Reply.objects.filter(source__project=project, source__kind=kind, source__name=model)
    return replies.exclude(outcome=Reply.Outcome.EMPTY)


class Plan:
    def __init__(self, project: Project, samples: int) -> None:
        self.project, self.samples = project, samples
        concepts = project.concepts.active().defer("extra").order_by("pk")
        # A concept that is being calibrated is asked about as a new word, and is never an example.
        is_listed = Exists(Entry.objects.filter(concept=OuterRef("pk"), origin=Origin.LISTED)) & Q(calibrating=False)
        listed = {concept.label: concept for concept in concepts.filter(is_listed)}
        # From the far end of the order in which concepts are held out, so that later checks do not take them either.
        ordered = lasting_order(listed)
        held_out = {*ordered[: lasting_test_size(len(ordered))], *_held_out_so_far(project)}
        usable = [listed[label] for label in reversed(ordered) if label not in held_out]
        if len(usable) < 2:
            raise UserError("A language model is shown some of your own concepts as examples: import norms first.")
        self._example_concepts = usable[:EXAMPLE_CONCEPTS]
        self.words = [*usable[:KNOWN_WORDS], *concepts.filter(~is_listed)]

    def lacking(self, answered: QuerySet[Reply]) -> list[Wanted]:
        """Every word's first list comes before any second one, so that a job which stops early serves all words."""
        have = set(answered.values_list("subject", "sample"))
        subjects = [(concept, prompts.subject_of(concept.info)) for concept in self.words]
        samples = range(1, self.samples + 1)
        return [Wanted(word, one) for one in samples for word, subject in subjects if (subject, one) not in have]

    def prompt(self, wanted: Wanted) -> list[Message]:
        return prompts.prompt_for(wanted.concept.info, wanted.sample, self._examples, self._language)

    def estimate(self, settings: LanguageModel) -> Estimate:
        wanted = self.lacking(usable_replies(self.project, settings.model))
        some = [self.prompt(one) for one in wanted[:: max(1, len(wanted) // PROMPTS_MEASURED)]]
        sent = sum(map(prompts.estimated_tokens, some)) * len(wanted) // max(len(some), 1)
        words = {one.concept for one in wanted}
        new = sum(word.added or word.calibrating for word in words)
        first = self.prompt(next((one for one in wanted if one.concept.added), wanted[0])) if wanted else []
        return Estimate(len(wanted), new, len(words) - new, sent, len(wanted) * settings.max_tokens, first)

    @cached_property
    def _examples(self) -> list[Example]:
        pairs = Entry.objects.current(self.project).filter(concept__in=self._example_concepts, origin=Origin.LISTED)
        commonest = pairs.filter(feature__retired=False).order_by(F("frequency").desc(nulls_last=True), "pk")
        wordings = defaultdict(list)
        for concept, wording in commonest.values_list("concept", "feature__wording"):
            wordings[concept].append(wording)
        return [Example(concept.info, wordings[concept.pk]) for concept in self._example_concepts]

    @cached_property
    def _language(self) -> str:
        return detect_language(wording for example in self._examples for wording in example.wordings)


def _held_out_so_far(project: Project) -> Collection[str]:
    checked = project.runs.filter(metrics__has_key="held_out")
    return checked.values_list("metrics__held_out__by_concept", flat=True).first() or ()
