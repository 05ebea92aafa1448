"""The pages that start from features: a feature's likeliest words, and a composed concept."""

from django.db.models import Count

from modelling.explorer.context import ExplorerContext, PageData
from modelling.explorer.lookup import PREDICTED, REJECTED
from modelling.explorer.predictions import WordPredictions
from modelling.explorer.words import true_or_predicted_features
from norms.errors import UserError
from norms.models import Entry, Feature

LIKELIEST = 40
COMPOSED = 20
EXAMPLE_NEIGHBOURS, EXAMPLE_FEATURES = 10, 2
MOST_CHANGES = 60
STRENGTHS = {"mild": 0.5, "normal": 0.85, "strong": 1.5}


def likeliest_words(explorer: ExplorerContext, text: str, *, only_new: bool, any_class: bool) -> PageData:
    feature = explorer.feature(text)
    vector, lexicon = explorer.composer.having(explorer.column(feature)), explorer.lexicon
    if any_class:
        matches = lexicon.nearest_words(vector, LIKELIEST, lexicon.concepts if only_new else ())
    else:
        matches = lexicon.likely_concepts(vector, LIKELIEST, only_new=only_new)
    known = explorer.holders([feature])[feature]
    return {
        "feature": feature,
        "holders": sum(status != REJECTED for status in known.values()),
        "rows": [(found, known.get(found.word.label, "")) for found in explorer.found(matches)],
    }


def compose(explorer: ExplorerContext, text: str, add: list[str], remove: list[str], strength: str) -> PageData:
    if len(add) + len(remove) > MOST_CHANGES:
        raise UserError(f"A composed concept takes up to {MOST_CHANGES} changes: start again from a nearer word.")
    strength = strength if strength in STRENGTHS else "normal"
    word = explorer.word(text) if text else None
    start = true_or_predicted_features(WordPredictions(explorer, word)) if word else {}
    start = {feature: status for feature, status in start.items() if feature in explorer.columns}
    problems: list[UserError] = []
    added, removed = _learnt(explorer, add, problems), _learnt(explorer, remove, problems)
    problems += [UserError(f"There is no “{t.wording}” to take away.") for t in removed if t not in start]
    # Adding a feature that was taken away puts it back.
    removed = [feature for feature in removed if feature in start and feature not in added]
    added = [feature for feature in added if feature not in start]
    data: PageData = {"word": word, "parts": list(start), "added": added, "removed": removed}
    data |= {"is_predicted": PREDICTED in start.values(), "strength": strength, "strengths": STRENGTHS}
    if added or len(removed) < len(start):
        own, more, fewer = ([explorer.columns[feature] for feature in features] for features in (start, added, removed))
        vector = explorer.composer.compose(own, more, fewer, STRENGTHS[strength])
        data["words"] = explorer.found(explorer.lexicon.likely_concepts(vector, COMPOSED))
    else:
        data["example"] = _example(explorer)
    return data | {"problem": problems[0] if problems else None}


def _example(explorer: ExplorerContext) -> PageData | None:
    """Return the project's best-described concept, with features that only a neighbour of it has."""
    entries = Entry.objects.filter(concept__project=explorer.project, concept__withdrawn=False, is_true=True)
    counts = entries.values_list("concept__label").annotate(count=Count("pk")).order_by("-count", "concept__label")
    lexicon = explorer.lexicon
    label = next((label for label, _ in counts if label in lexicon.row_of), None)
    if label is None:
        return None
    word = explorer.words[label]
    own = explorer.known_features(word)
    for match in lexicon.nearest_concepts(lexicon.vectors[lexicon.row_of[label]], EXAMPLE_NEIGHBOURS, [word.info]):
        theirs = explorer.known_features(explorer.words[match.label])
        new = [feature for feature, status in theirs.items() if status != REJECTED and feature not in own]
        if learnt := [feature for feature in new if feature in explorer.columns and not feature.retired]:
            return {"word": word, "added": learnt[:EXAMPLE_FEATURES]}
    return None


def _learnt(explorer: ExplorerContext, texts: list[str], problems: list[UserError]) -> list[Feature]:
    """Return the features that the texts name. A mistyped one is noted, and does not cost the user the others."""
    features = []
    for text in texts:
        try:
            feature = explorer.feature(text)
            explorer.column(feature)
        except UserError as problem:
            problems.append(problem)
        else:
            features.append(feature)
    return list(dict.fromkeys(features))
