"""The lists that a language model is asked for, what they cost, and the suggestions that they become."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from modelling.coder import detect_language
from modelling.evaluation.splits import lasting_order, lasting_test_size
from modelling.language_model.batches import Batch, Key, answer_of, digest
from modelling.language_model.endpoint import Message
from modelling.models import LanguageModel, Reply, Suggestion, SuggestionSource
from modelling.suggestions import prompts
from modelling.suggestions.prompts import Example
from norms.errors import UserError
from norms.models import Concept, Entry, Origin, Project

DEFAULT_SAMPLES, MOST_SAMPLES = 3, 30
#: So many listed concepts are asked about too, since the ranking learns from them what the model's lists are worth.
KNOWN_WORDS = 100
EXAMPLE_CONCEPTS = 30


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


class ModelLists(Batch[Wanted]):
    purpose = SuggestionSource.REPLY_PURPOSE
    temperature = 1

    def __init__(self, project: Project, model: str, samples: int) -> None:
        super().__init__(project, model)
        self.samples = samples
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
        words = [*usable[:KNOWN_WORDS], *concepts.filter(~is_listed)]
        self._subject_of = {word: _subject(word) for word in words}

    def items(self) -> list[Wanted]:
        """Put every word's first list before any second one, so that a job which stops early serves all words."""
        return [Wanted(word, sample) for sample in range(1, self.samples + 1) for word in self._subject_of]

    def key(self, item: Wanted) -> Key:
        return Key(self._subject_of[item.concept], item.sample)

    def title(self, item: Wanted) -> str:
        return str(item.concept)

    def prompt(self, item: Wanted) -> list[Message]:
        return prompts.prompt_for(item.concept.info, item.sample, self._examples, self._language)

    @transaction.atomic
    def use(self, item: Wanted, reply: Reply) -> bool:
        """Store the reply's phrases, in place of those of a reply for the word's earlier definition."""
        concept = item.concept
        phrases = prompts.phrases_in(answer_of(reply), concept.word, is_cut_off=reply.is_cut_off)
        source = self._sources.select_for_update(no_key=True).filter(removed=False).first()
        if phrases and source and Concept.objects.filter(pk=concept.pk).exists():
            place = {"source": source, "concept": concept, "sample": item.sample}
            kept = [phrase for phrase in phrases if not source.has_deleted(concept.key, phrase)]
            Suggestion.objects.filter(**place).delete()
            Suggestion.objects.bulk_create(Suggestion(**place, phrase=phrase) for phrase in kept)
        return bool(phrases)

    def restore_suggestions(self) -> None:
        """Read the stored replies again, after the source was removed or a word was changed back."""
        concept_of = {subject: concept for concept, subject in self._subject_of.items()}
        have = set(Suggestion.objects.filter(source__in=self._sources).values_list("concept", "sample").distinct())
        for reply in list(self.replies.exclude(outcome=Reply.Outcome.EMPTY).defer("prompt").order_by("pk")):
            concept = concept_of.get(reply.subject)
            if concept and (concept.pk, reply.sample) not in have:
                self.use(Wanted(concept, reply.sample), reply)

    def estimate(self, settings: LanguageModel) -> Estimate:
        wanted = self.unanswered()
        words = {one.concept for one in wanted}
        new = sum(word.added or word.calibrating for word in words)
        first = self.prompt(next((one for one in wanted if one.concept.added), wanted[0])) if wanted else []
        cost = self.cost(wanted, settings)
        return Estimate(cost.requests, new, len(words) - new, cost.tokens_sent, cost.most_tokens_received, first)

    @property
    def _sources(self) -> QuerySet[SuggestionSource]:
        return self.project.suggestion_sources.filter(kind=SuggestionSource.Kind.LANGUAGE_MODEL, name=self.model)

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


def estimate_lists(project: Project, samples: int, settings: LanguageModel) -> Estimate:
    return ModelLists(project, settings.model, samples).estimate(settings)


def _subject(concept: Concept) -> str:
    """Return a digest of all that a prompt says of its word. Its examples may change without a new request."""
    info = concept.info
    return digest([info.word, info.sense, info.definition])


def _held_out_so_far(project: Project) -> Collection[str]:
    checked = project.runs.filter(metrics__has_key="held_out")
    return checked.values_list("metrics__held_out__by_concept", flat=True).first() or ()
