"""Which words and features a block is to have, and what it will cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from django.db.models import Count, QuerySet

from annotation.blocks.grid import Grid
from annotation.models import Block, BlockWord, SpellingFlag
from annotation.tasks.verifying.rounds.workload import Pace, pace_of
from annotation.words.adding import compare
from annotation.words.lookalikes import waiting_flags
from annotation.words.matches import waiting_matches
from modelling.completion import check_block_size
from norms.errors import UserError
from norms.formats import WordList
from norms.labels import label_key
from norms.models import Concept, Entry, Feature, Project, WordMatch

#: Where more answers stopped paying for Leuven's raters.
USUAL_SHARE = 0.25
#: A tiny block has too few cells for a quarter of them to teach the model anything.
LEAST_USUAL_BUDGET = 300
CLOSING_AUDIT_SHARE, SMALLEST_CLOSING_AUDIT, LARGEST_CLOSING_AUDIT = 0.05, 100, 1000
USUAL_TARGET = 90
#: Odd, so that no tie is paid for.
ANSWERS_EACH = (1, 3, 5)
#: For words that have no features yet.
USUAL_FEATURES = 500


@dataclass(frozen=True)
class FeatureChoice:
    """By default, every feature that is true of one of the block's words."""

    #: Count the project's other words too.
    from_all_words: bool = False
    types: Sequence[str] = ()
    #: A feature must be true of at least so many words.
    fewest_words: int = 1
    #: Keep only so many, the commonest first.
    most_features: int | None = None


def store_words(block: Block, words: WordList) -> None:
    """Make these the block's words. The project has each of them by now, or waits to be told its sense."""
    project = block.project
    concept_of = {word.label: concept for concept, word in compare(project, words).given_again}
    match_of = {(label_key(one.label), label_key(one.definition)): one for one in project.word_matches.all()}
    rows = []
    for word in words.words:
        concept = concept_of.get(word.label)
        match = None if concept else match_of[label_key(word.label), label_key(word.definition)]
        rows.append(BlockWord(block=block, concept=concept, match=match))
    block.words.all().delete()
    BlockWord.objects.bulk_create(rows, batch_size=500)


class DraftWords(NamedTuple):
    concepts: list[Concept]  # each once, in the list's order
    withdrawn: list[Concept]
    unconfirmed: list[WordMatch]
    flags: list[SpellingFlag]

    @property
    def is_settled(self) -> bool:
        return not (self.unconfirmed or self.flags)


def draft_words(block: Block) -> DraftWords:
    """Follow the answers about senses and spellings, by which a typed word may have turned out to be another."""
    project = block.project
    words = list(block.words.select_related("concept", "match__concept").order_by("pk"))
    replaced = project.word_matches.filter(provisional__withdrawn=True, concept__withdrawn=False)
    instead_of = {match.provisional_id: match.concept for match in replaced.select_related("concept")}
    found = (word.concept or (word.match and word.match.concept) for word in words)
    concepts = list(dict.fromkeys(instead_of.get(concept.pk) or concept for concept in found if concept))
    ids, match_ids = {concept.pk for concept in concepts}, {word.match_id for word in words}
    return DraftWords(
        concepts=[concept for concept in concepts if not concept.withdrawn],
        withdrawn=[concept for concept in concepts if concept.withdrawn],
        unconfirmed=[one for one in waiting_matches(project) if one.pk in match_ids or one.provisional_id in ids],
        flags=[flag for flag in waiting_flags(project).reverse() if flag.concept_id in ids],
    )


def usual_choice(project: Project, concepts: Sequence[Concept]) -> FeatureChoice:
    if _true_pairs(project).filter(concept__in=concepts).exists():
        return FeatureChoice()
    return FeatureChoice(from_all_words=True, most_features=USUAL_FEATURES)


def feature_types(project: Project) -> list[str]:
    types = project.features.askable().exclude(type="").values_list("type", flat=True)
    return sorted(types.distinct())


def chosen_features(project: Project, concepts: Sequence[Concept], choice: FeatureChoice) -> list[Feature]:
    """Return the features, those first that most of these words have."""
    if unknown := set(choice.types).difference(types := feature_types(project)):
        raise UserError(f"No feature is of the type “{min(unknown)}”: choose from {', '.join(types) or 'none'}.")
    pairs = _true_pairs(project)
    overall = dict(pairs.values_list("feature").annotate(Count("pk")))
    own = dict(pairs.filter(concept__in=concepts).values_list("feature").annotate(Count("pk")))
    counts = overall if choice.from_all_words else own
    features = project.features.askable()
    if choice.types:
        features = features.filter(type__in=choice.types)
    common = [feature for feature in features if counts.get(feature.pk, 0) >= choice.fewest_words]
    common.sort(key=lambda feature: (-own.get(feature.pk, 0), -overall[feature.pk], feature.key))
    return common[: choice.most_features]


def _true_pairs(project: Project) -> QuerySet[Entry]:
    return Entry.objects.current(project).filter(is_true=True)


def closing_audit_size(cells: int, budget: int) -> int:
    """Return the questions that a block keeps back for its closing audit: at most a third of its budget."""
    wanted = min(max(ceil(CLOSING_AUDIT_SHARE * cells), SMALLEST_CLOSING_AUDIT), LARGEST_CLOSING_AUDIT)
    return min(wanted, budget // 3)


class Cost(NamedTuple):
    grid: Grid
    #: The cells that nobody has listed or judged, and that can be asked about.
    unknown: int
    budget: int
    closing_audit: int
    pace: Pace

    @property
    def known(self) -> int:
        return int(self.grid.known.sum())

    @property
    def answers(self) -> int:
        return self.budget * self.pace.answers_each

    @property
    def hours(self) -> float:
        return self.answers * self.pace.seconds / 3600

    @property
    def words_without_features(self) -> int:
        return int((~self.grid.matrix.true.any(axis=1)).sum())


def cost_of(
    project: Project, concepts: Sequence[Concept], choice: FeatureChoice, budget: int | None, answers_each: int
) -> Cost:
    """Work out the most that such a block would cost. Refuse one that is empty or too large."""
    if not concepts:
        raise UserError("This block has no words left: give it others, or restore those that were withdrawn.")
    features = chosen_features(project, concepts, choice)
    if not features:
        raise UserError("No feature fits this choice: widen it, or first import norms or have people list features.")
    check_block_size(len(concepts), len(features))
    grid = Grid.read(concepts, features)
    cells, unknown = grid.cells.size, int((~grid.known & ~grid.unaskable).sum())
    usual = max(ceil(USUAL_SHARE * cells) + closing_audit_size(cells, cells), LEAST_USUAL_BUDGET)
    budget = min(budget or usual, unknown)
    pace = pace_of(project)._replace(answers_each=answers_each)
    return Cost(grid, unknown, budget, closing_audit_size(cells, budget), pace)
