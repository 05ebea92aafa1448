"""Which words to add next."""

import re

import numpy as np
from django.db.models import Count

from modelling.explorer.context import ExplorerContext, PageData
from modelling.explorer.lookup import REJECTED
from modelling.explorer.maths.gaps import find_gaps, most_isolated_concepts
from modelling.explorer.maths.lexicon import WholeVocabulary
from modelling.predictors.arrays import unit
from norms.errors import UserError
from norms.models import Entry, Feature

NEAR_CATEGORY = 40
GAPS, WORDS_A_GAP = 12, 7
MOST_EXAMPLES = 20
CATEGORIES = 12


def near_category(explorer: ExplorerContext, text: str) -> PageData:
    """Suggest words near a category.

    `text` is a feature, the name of a category, or examples with commas between them.
    """
    if feature := _category_feature(explorer, text):
        vector, name = _category_vector(explorer, feature), feature.wording
    else:
        words = [explorer.word(example) for example in re.split("[,;]", text) if example.strip()]
        if not 0 < len(words) <= MOST_EXAMPLES:
            raise UserError(f"Name a category, or give up to {MOST_EXAMPLES} examples with commas between them.")
        vector = explorer.composer.like(unit(np.stack([explorer.vector(word) for word in words])).mean(axis=0))
        name = ", ".join(map(str, words))
    return {
        "category": name,
        "words": explorer.found(explorer.lexicon.likely_concepts(vector, NEAR_CATEGORY, only_new=True)),
    }


def _category_vector(explorer: ExplorerContext, feature: Feature) -> np.ndarray:
    """Go by the category's members. In small norms, the model's vector for its feature lies as near pizza as birds."""
    lexicon, holders = explorer.lexicon, explorer.holders([feature])[feature]
    rows = [lexicon.row_of[label] for label, state in holders.items() if state != REJECTED and label in lexicon.row_of]
    if not rows:
        return explorer.composer.having(explorer.columns[feature])
    return explorer.composer.among(lexicon.vectors[rows])


def largest_gaps(explorer: ExplorerContext) -> PageData:
    lexicon = explorer.lexicon
    if isinstance(lexicon, WholeVocabulary):
        gaps = find_gaps(lexicon, GAPS, WORDS_A_GAP)
    else:
        gaps = most_isolated_concepts(lexicon, GAPS)
    return {
        "gaps": [([*map(explorer.word, words)], explorer.word(near.label), near.similarity) for words, near in gaps]
    }


def categories(explorer: ExplorerContext) -> list[Feature]:
    """Return the commonest features that name a category."""
    named = {feature.pk: feature for feature in explorer.columns if _names_category(feature)}
    counts = Entry.objects.filter(feature__in=named, is_true=True).values_list("feature").annotate(count=Count("pk"))
    return [named[pk] for pk, _ in counts.order_by("-count", "feature")[:CATEGORIES]]


def _names_category(feature: Feature) -> bool:
    return "taxonom" in feature.type.lower() or feature.wording.startswith(("is a ", "is an "))


def _category_feature(explorer: ExplorerContext, text: str) -> Feature | None:
    """Return the feature that names a category.

    `birds` means the feature "is a bird", which knows the category's members better than its name does.
    """
    names = dict.fromkeys([text, text.lower().removesuffix("s")])
    features = (explorer.find_feature(f"{verb}{name}") for name in names for verb in ("", "is a ", "is an ", "is "))
    return next((feature for feature in features if feature in explorer.columns), None)
