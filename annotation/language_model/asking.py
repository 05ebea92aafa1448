"""Decides which texts may leave the machine, stores their prompts, and sends them."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.db.models.fields.json import KT

from annotation.coding.revising import choices_in, coded_word
from annotation.coding.samples.free_text import held_back_answers
from annotation.coding.storing import WordProposal
from annotation.coding.words import lock_word
from annotation.models import (
    AnswerReview,
    Code,
    Coder,
    CodingExample,
    CodingPrompt,
    LanguageModelCoding,
    QuotedAnswer,
    RawAnswer,
)
from modelling.coder.prompts import REPLY_TOKENS, TextPrompt
from modelling.coder.revision import Inventory
from modelling.language_model.batches import Batch, Key, digest, run_batch
from modelling.language_model.endpoint import Message
from modelling.language_model.site_settings import language_model_in_use
from modelling.models import Reply
from norms import bulk, jobs
from norms.errors import UserError
from norms.models import Concept, FeatureOrigin, Project


def public_labels(project: Project) -> set[str]:
    """Return the labels of the features that were not worded after a participant's answer."""
    features = project.features.filter(origin__in=[FeatureOrigin.IMPORTED, FeatureOrigin.SUGGESTED])
    examples = CodingExample.objects.filter(source__project=project).values_list("features", flat=True)
    return {*features.values_list("label", flat=True), *(label for labels in examples for label in labels)}


class WordPrompts:
    """Makes the prompts about one word. No text of an answer that may name a person is in any of them."""

    def __init__(self, concept: Concept, proposal: WordProposal, inventory: Inventory) -> None:
        self.concept, self.word = concept, coded_word(concept, proposal, inventory)
        texts_of: dict[int, set[str]] = defaultdict(set)
        for line, parts in proposal.parts.items():
            if line.answer_id:  # nobody screens write-ins for names
                texts_of[line.answer_id].update(part.text for part in parts)
        held = held_back_answers(concept.project, concept.pk, inventory.language.code)
        # "Has fur" may be sent if a long answer with a name has it too. "Peter" may not, if "peter" was missed.
        barred = {text for pk in held if len(texts_of.get(pk, ())) == 1 for text in texts_of[pk]}
        #: By each text that may be sent, an answer that has it.
        self.shareable = {
            text: pk for pk in sorted(texts_of.keys() - held, reverse=True) for text in texts_of[pk] - barred
        }
        self.held_back = {text for texts in texts_of.values() for text in texts} - self.shareable.keys()

    @transaction.atomic
    def store(self, coder: Coder, texts: Collection[str], public: Collection[str], *, is_blind: bool) -> None:
        """Store a prompt for each of the texts that has none yet. One that was paid for in a trial serves again."""
        lock_word(self.concept)
        stored = CodingPrompt.objects.filter(concept=self.concept, coder=coder).prefetch_related("quoted")
        has_one = {row.fields["text"] for row in stored if row.is_blind == is_blind}
        tried = {row.fields["text"]: row for row in stored if row.is_blind}
        # Someone may have withdrawn their data while the built-in coder worked.
        answers = set(RawAnswer.objects.filter(feature_list__concept=self.concept).values_list("pk", flat=True))
        new = []
        for text in (text for text in texts if text in self.shareable and text not in has_one):
            if earlier := tried.get(text):
                prompt, quoted = TextPrompt.from_json(earlier.fields), {row.answer_id for row in earlier.quoted.all()}
            else:
                prompt = self.word.prompt(text, public, self.shareable)
                quoted = {self.shareable[each] for each in (text, *(one.text for one in prompt.candidates)) if each}
            if quoted <= answers:
                about = {"fields": prompt._asdict(), "subject": digest(prompt.messages), "band": self.word.band(text)}
                new.append((CodingPrompt(coder=coder, concept=self.concept, is_blind=is_blind, **about), quoted))
        CodingPrompt.objects.bulk_create(row for row, _ in new)
        QuotedAnswer.objects.bulk_create(QuotedAnswer(prompt=row, answer_id=pk) for row, quoted in new for pk in quoted)


def delete_unsent(coder: Coder, *, is_blind: bool) -> None:
    """Delete the prompts that have no reply, so that they are made afresh from today's lists and decisions."""
    unsent = CodingPrompt.objects.with_reply(coder, False).filter(is_blind=is_blind)
    for done, concept in enumerate(list(unsent.values_list("concept", flat=True).distinct())):
        unsent.filter(concept=concept).delete()
        if done % 10 == 9:
            bulk.let_others_write()


class CodingBatch(Batch[CodingPrompt]):
    purpose = CodingPrompt.REPLY_PURPOSE
    max_tokens = REPLY_TOKENS

    def __init__(self, coder: Coder, *, is_blind: bool) -> None:
        super().__init__(coder.project, coder.name)
        # Since a prompt was stored, an answer in it may have been withheld, or a person may have decided its text.
        is_barred = Q(answer__review__state__in=AnswerReview.HELD_BACK) | Q(answer__feature_list__rater__excluded=True)
        barred = QuotedAnswer.objects.filter(is_barred, prompt=OuterRef("pk"))
        decided = Code.objects.filter(concept=OuterRef("concept"), text=OuterRef("text"), confirmed_at__isnull=False)
        unsent = CodingPrompt.objects.with_reply(coder, False).alias(text=KT("fields__text")).order_by("pk")
        unsent = unsent.filter(~Exists(barred), is_blind=is_blind, concept__withdrawn=False)
        self.unsent = unsent if is_blind else unsent.filter(~Exists(decided))

    def items(self) -> Sequence[CodingPrompt]:
        return list(self.unsent)

    def key(self, item: CodingPrompt) -> Key:
        return Key(item.subject)

    def title(self, item: CodingPrompt) -> str:
        return item.fields["word"]

    def prompt(self, item: CodingPrompt) -> list[Message]:
        return TextPrompt.from_json(item.fields).messages

    @transaction.atomic
    def is_wanted(self, item: CodingPrompt) -> bool:
        """Lock the prompt, so that an erasure waits for the reply to be stored, and then finds it."""
        list(CodingPrompt.objects.select_for_update(no_key=True).filter(pk=item.pk).values_list("pk"))
        return self.unsent.filter(pk=item.pk).exists()

    def use(self, item: CodingPrompt, reply: Reply) -> bool:
        return bool(choices_in(TextPrompt.from_json(item.fields), reply))


def send_prompts(attempt: jobs.Attempt[LanguageModelCoding], coder: Coder, *, is_blind: bool) -> None:
    if language_model_in_use().address != attempt.job.address:
        raise UserError("The site’s language model has moved to another address since you agreed: ask again.")
    run_batch(attempt, CodingBatch(coder, is_blind=is_blind))
