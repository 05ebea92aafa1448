"""The feature that a suggested phrase names. One that the project lacks is stored, outside the norms until accepted."""

from collections.abc import Iterable
from functools import cached_property

from django.db import transaction
from django.db.models import Exists, OuterRef

from modelling.coder import FeatureStyle, clean, detect_language, get_language, split_answer
from modelling.predictors.suggestions.phrases import read_wording
from norms.features import store_features, unused_features
from norms.labels import label_key
from norms.matrix import FeatureInfo
from norms.models import Entry, FeatureOrigin, Project
from norms.projects.actions import lock_project


class SuggestedFeatures:
    """Names features without a text encoder: two wordings are one only if they have the same relation and stems."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._features = [feature.info for feature in project.features.order_by("pk")]
        self._language = get_language(detect_language(feature.wording for feature in self._features))
        self._by_key: dict[str, FeatureInfo] = {label_key(feature.label): feature for feature in self._features}
        self._by_meaning: dict[tuple, FeatureInfo] = {}
        self._by_content: dict[str, FeatureInfo] = {}
        for feature in self._features:
            self._remember(feature)

    def named_by(self, phrase: str, word: str) -> FeatureInfo:
        """Return a feature of the project or of an earlier phrase, or else a new one in the project's style."""
        if feature := self._by_key.get(label_key(phrase)):
            return feature
        text = clean(phrase, self._language, word) or phrase
        read = read_wording(text, self._language)
        if read.is_bare and read.content in self._by_content:  # "red" is "is red", and "tail" is "has a tail"
            return self._by_content[read.content]
        return self.same_as(self._style.feature(text))

    def same_as(self, new: FeatureInfo) -> FeatureInfo:
        known = self._by_key.get(label_key(new.label)) or self._by_meaning.get(self.meaning_of(new))
        return known or self._remember(new)

    def meanings_in(self, phrase: str, word: str) -> set[tuple]:
        """Return the meanings of the features that a phrase can be asked as: whole, or in parts as a round does."""
        parts = split_answer(phrase, self._language, word)
        features = [self.named_by(text, word) for text in (phrase, *parts)] + [
            self._style.feature(one) for one in parts
        ]
        return set(map(self.meaning_of, features))

    def stored(self, features: Iterable[FeatureInfo]) -> dict[str, int]:
        return store_features(self.project, features, FeatureOrigin.SUGGESTED)

    def _remember(self, feature: FeatureInfo) -> FeatureInfo:
        for text in (feature.label, feature.wording):
            self._by_key.setdefault(label_key(text), feature)
        self._by_meaning.setdefault(self.meaning_of(feature), feature)
        if content := read_wording(feature.wording, self._language).content:
            self._by_content.setdefault(content, feature)
        return feature

    def meaning_of(self, feature: FeatureInfo) -> tuple:
        phrase = read_wording(feature.wording, self._language)
        return phrase.relation, phrase.stems or feature.wording

    @cached_property
    def _style(self) -> FeatureStyle:
        return FeatureStyle(self._features, self._language)


@transaction.atomic
def delete_unasked_features(project: Project) -> None:
    """Delete suggested features that nothing uses. Do not call this while a round is choosing its questions."""
    lock_project(project)
    unused_features(project.features.unmerged().filter(origin=FeatureOrigin.SUGGESTED, retired=False)).delete()


def credit_imported(project: Project) -> None:
    """Mark a suggested feature as imported if it first enters the norms with a file."""
    entries = Entry.objects.filter(feature=OuterRef("pk"), is_true=True)
    from_file_alone = Exists(entries.exclude(norm_set=None)) & ~Exists(entries.filter(norm_set=None))
    project.features.filter(from_file_alone, origin=FeatureOrigin.SUGGESTED).update(origin=FeatureOrigin.IMPORTED)
