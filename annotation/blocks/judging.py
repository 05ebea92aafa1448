"""The site's language model as one more signal. Its judgements are never votes, and never enter the norms."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef, Q

from annotation.blocks.grid import Grid, active_words
from annotation.models import Block, BlockJudging
from modelling.language_model.batches import Batch, Cost, Key, answer_of, digest, run_batch
from modelling.language_model.endpoint import Message
from modelling.models import LanguageModel, Reply
from modelling.suggestions.prompts import word_in_a_prompt
from norms.jobs import Attempt
from norms.matrix import ConceptInfo
from norms.models import Concept, Entry, Feature, FeatureOrigin

FEATURES_A_PROMPT = 20
TOKENS_A_JUDGEMENT = 8

_INSTRUCTION = (
    "You take part in a study of word meaning. For each numbered feature, say whether it is true of the thing in "
    "general, as most people would understand the word. Write its number and yes or no on one line, and nothing else."
)
_EXAMPLES = {
    "bicycle": {"has wheels": "yes", "is edible": "no", "has fur": "no", "is made of metal": "yes"},
    "banana": {"makes noise": "no", "is yellow": "yes", "is a fruit": "yes", "has legs": "no", "can fly": "no"},
}
_NUMBERED = re.compile(r"\W*(\d{1,3})\b(.*)")
_ANSWER = re.compile(r"\b(?:(yes|true)|no|false)\b")


class Item(NamedTuple):
    concept: Concept
    features: tuple[Feature, ...]
    subject: str


class CellJudgements(Batch[Item]):
    """Every cell, whatever people have said of it, since the model's weight is learnt from where both have judged."""

    purpose = "block judgements"
    max_tokens = FEATURES_A_PROMPT * TOKENS_A_JUDGEMENT

    def __init__(self, block: Block, model: str) -> None:
        super().__init__(block.project, model)
        self.block = block

    def items(self) -> list[Item]:
        return self._items

    def key(self, item: Item) -> Key:
        return Key(item.subject)

    def title(self, item: Item) -> str:
        return str(item.concept)

    def prompt(self, item: Item) -> list[Message]:
        messages = [{"role": "system", "content": _INSTRUCTION}]
        for word, answers in _EXAMPLES.items():
            messages.append({"role": "user", "content": _question(ConceptInfo(word, word), list(answers))})
            messages.append({"role": "assistant", "content": _numbered(list(answers.values()))})
        return [*messages, {"role": "user", "content": _question(item.concept.info, _wordings(item.features))}]

    def use(self, item: Item, reply: Reply) -> bool:
        return bool(judgements_in(answer_of(reply), _wordings(item.features)))

    def matrix(self, grid: Grid) -> np.ndarray:
        """Return 1 or 0 for each cell that the model has judged, and NaN for the others."""
        judged = np.full(grid.cells.shape, np.nan, dtype=np.float32)
        for item, reply in self.answered():
            row = grid.row_of[item.concept.pk]
            for place, is_true in judgements_in(answer_of(reply), _wordings(item.features)).items():
                feature = item.features[place]
                judged[row, grid.column_of[feature.merged_into_id or feature.pk]] = is_true
        return judged

    @cached_property
    def _items(self) -> list[Item]:
        """They come in random order, so that a job which stops early has served every word alike."""
        groups = [(features, digest(_wordings(features))) for features in self._feature_groups()]
        words = [(word, digest([word.word, word.sense, word.definition])) for word in active_words(self.block)]
        items = [
            Item(word, features, of_word[:32] + of_group[:32])
            for word, of_word in words
            for features, of_group in groups
        ]
        random.Random(0).shuffle(items)
        return items

    def _feature_groups(self) -> list[tuple[Feature, ...]]:
        """Group the features by their first places, so that losing one changes no other group's prompts.

        A wording that may be one participant's alone is not sent, since it could not be erased with their data.
        """
        by_people = Q(feature__origin__in=[FeatureOrigin.LISTED_HERE, FeatureOrigin.WRITTEN_IN])
        is_listed = Exists(Entry.objects.filter(feature=OuterRef("feature"), frequency__gte=2))
        groups = defaultdict(list)
        for one in self.block.features.filter(~by_people | is_listed).select_related("feature").order_by("position"):
            groups[one.position // FEATURES_A_PROMPT].append(one.feature)
        return list(map(tuple, groups.values()))


class Estimate(NamedTuple):
    cost: Cost
    first_prompt: list[Message]


def estimate_judging(block: Block, settings: LanguageModel) -> Estimate:
    """Say what would be sent for the cells that this model has not judged yet."""
    batch = CellJudgements(block, settings.model)
    wanted = batch.unanswered()
    return Estimate(batch.cost(wanted, settings), batch.prompt(wanted[0]) if wanted else [])


def judgements_in(text: str, wordings: Sequence[str]) -> dict[int, bool]:
    """Read a reply, by each feature's place from 0. Lines without numbers count only if there is one for each."""
    lines = [line for line in text.lower().splitlines() if line.strip()]
    said = {int(match[1]) - 1: match[2] for line in reversed(lines) if (match := _NUMBERED.match(line))}
    if not said and len(lines) == len(wordings):
        said = dict(enumerate(lines))
    judgements = {}
    for place, wording in enumerate(wordings):
        # A repeated wording, such as "has no legs", is no answer.
        if answer := _ANSWER.search(said.get(place, "").replace(wording.lower(), "", 1)):
            judgements[place] = bool(answer[1])
    return judgements


def perform_judging(attempt: Attempt[BlockJudging]) -> None:
    block = attempt.job.block
    run_batch(attempt, CellJudgements(block, block.language_model))
    with attempt.finishing():
        block.judgings.filter(pk__lt=attempt.job.pk).delete()


def _wordings(features: Sequence[Feature]) -> list[str]:
    return [feature.wording for feature in features]


def _question(concept: ConceptInfo, wordings: Sequence[str]) -> str:
    return f"{word_in_a_prompt(concept)}\n{_numbered(wordings)}"


def _numbered(texts: Sequence[str]) -> str:
    return "\n".join(f"{number}. {' '.join(text.split())}" for number, text in enumerate(texts, start=1))
