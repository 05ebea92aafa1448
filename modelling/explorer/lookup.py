"""A project's concepts, features and entries as they stand. They are read anew for each request."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from django.db.models import Case, Exists, F, OuterRef, Value, When
from rapidfuzz import fuzz, process

from norms.errors import UserError
from norms.labels import MAX_LABEL_LENGTH, label_key, make_label, split_label
from norms.matrix import ConceptInfo
from norms.models import Entry, Feature, Origin, Project

REJECTED, WAITING, PREDICTED = "rejected", "waiting", "predicted"


class NotFound(UserError):
    """Nothing matches what was `typed`. `instead` holds (text, name) pairs that may have been meant."""

    def __init__(self, message: str, typed: str, instead: Iterable[tuple[str, str]]) -> None:
        super().__init__(message)
        self.typed, self.instead = typed, list(instead)


class Word(NamedTuple):
    """A concept of the project, or, with no `pk`, any other word."""

    pk: int | None
    key: str
    label: str
    word: str
    sense: str = ""
    definition: str = ""
    stand_in: str = ""

    def __str__(self) -> str:
        return f"{self.word} ({self.sense})" if self.sense else self.word

    @property
    def info(self) -> ConceptInfo:
        return ConceptInfo(*self[2:])


class NormsLookup:
    def __init__(self, project: Project) -> None:
        self.project = project

    @cached_property
    def words(self) -> dict[str, Word]:
        """Return the words by label."""
        rows = self.project.concepts.active().order_by("pk").values_list(*Word._fields)
        return {word.label: word for word in map(Word._make, rows)}

    @cached_property
    def features(self) -> dict[int, Feature]:
        """Return the features by id.

        A merged feature is here too, so that its label still finds the one that it was merged into.
        """
        features = self.project.features.in_norms().order_by("pk").in_bulk()
        return {pk: feature for pk, feature in features.items() if (feature.merged_into_id or pk) in features}

    def word(self, text: str) -> Word:
        """Return the concept that the text names, else a new word."""
        text = _checked(text)
        if known := self.words.get(text) or self._by_key.get(label_key(text)):
            return known
        word, sense = split_label(text)
        return Word(None, label_key(text), make_label(word, sense), word, sense)

    def senses(self, word: Word) -> list[Word]:
        """Return the project's other concepts with the same word."""
        spelling = word.word.lower()
        return [other for other in self.words.values() if other.word.lower() == spelling and other.pk != word.pk]

    def find_feature(self, text: str) -> Feature | None:
        """Return the feature with this label or wording, followed through a merge."""
        key = label_key(_checked(text))
        features = self.features.values()
        found = next((feature for feature in features if feature.key == key), None)
        found = found or next((feature for feature in features if label_key(feature.wording) == key), None)
        return found and self.features[found.merged_into_id or found.pk]

    def feature(self, text: str) -> Feature:
        if found := self.find_feature(text):
            return found
        instead = [(feature.label, feature.wording) for feature in self.features_like(text, 6)]
        raise NotFound(f"This project has no feature “{text}”. Type a few letters to see those it has.", text, instead)

    def features_like(self, text: str, limit: int) -> list[Feature]:
        """Return those that hold the text, shortest first, then near spellings."""
        key = label_key(text[:MAX_LABEL_LENGTH])
        wordings = {
            feature.pk: feature.wording.lower() for feature in self.features.values() if not feature.merged_into_id
        }
        holding = [pk for pk, wording in wordings.items() if key in wording or key in self.features[pk].key]
        near = process.extract(key, wordings, scorer=fuzz.ratio, score_cutoff=70, limit=limit)
        best = sorted(holding, key=lambda pk: len(wordings[pk])) + [pk for _, _, pk in near]
        return [self.features[pk] for pk in list(dict.fromkeys(best))[:limit]]

    def known_features(self, word: Word) -> dict[Feature, str]:
        """Return what is known of the word: listed, verified or rejected, the most often listed first."""
        if word.pk is None:
            return {}
        return {feature: status for (_, feature), status in self._cells(concept=word.pk).items()}

    def holders(self, features: Collection[Feature]) -> dict[Feature, dict[str, str]]:
        """Return, for each feature, the status of every concept that anything is known of, by label."""
        holders: dict[Feature, dict[str, str]] = {feature: {} for feature in features}
        labels = {word.pk: label for label, word in self.words.items()}
        for (concept, feature), status in self._cells(feature__in=features).items():
            if concept in labels:
                holders[feature][labels[concept]] = status
        return holders

    def states(self, words: Iterable[Word] | None = None) -> dict[int | None, str]:
        """Return, by id, whether a concept has listed features, only verdicts, or is still waiting for any."""
        concepts = self.project.concepts.active()
        if words is not None:
            if not (ids := [word.pk for word in words if word.pk]):
                return {}
            concepts = concepts.filter(pk__in=ids)
        entries = Entry.objects.filter(concept=OuterRef("pk"))
        state = Case(
            When(Exists(entries.filter(origin=Origin.LISTED)), then=Value(Origin.LISTED.value)),
            When(Exists(entries), then=Value(Origin.VERIFIED.value)),
            default=Value(WAITING),
        )
        return dict(concepts.annotate(state=state).values_list("pk", "state"))

    def _cells(self, **where: object) -> dict[tuple[int, Feature], str]:
        """Return each pair's status by concept id and feature, with the most often listed first."""
        entries = Entry.objects.filter(**where).order_by("origin", F("frequency").desc(nulls_last=True), "feature")
        return {
            (concept, self.features[feature]): origin if is_true else REJECTED
            for concept, feature, origin, is_true in entries.values_list("concept", "feature", "origin", "is_true")
            if feature in self.features
        }

    @cached_property
    def _by_key(self) -> dict[str, Word]:
        return {word.key: word for word in self.words.values()}


def _checked(text: str) -> str:
    if len(text) > MAX_LABEL_LENGTH:
        raise UserError(f"That is too long to be a word or a feature: the limit is {MAX_LABEL_LENGTH} characters.")
    return text.strip()
