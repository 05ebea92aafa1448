"""The pages about words: a look-up, neighbours, a comparison and an analogy."""

from modelling.explorer.calculations import Pending
from modelling.explorer.context import ExplorerContext, PageData
from modelling.explorer.lookup import PREDICTED, Word
from modelling.explorer.maths.composing import analogy
from modelling.explorer.predictions import WordPredictions
from modelling.predictors.arrays import unit
from norms.errors import UserError
from norms.models import Feature, Project
from norms.project_measures import remembered_measures

NEIGHBOURS = 12
#: How many predicted features stand in for a word of which nothing is known to be true.
PREDICTED_FEATURES = 12


def look_up(explorer: ExplorerContext, text: str, count: int) -> PageData:
    word = explorer.word(text)
    predictions = WordPredictions(explorer, word)
    data: PageData = {
        "word": word,
        "state": explorer.states([word]).get(word.pk, ""),
        "senses": explorer.senses(word),
        "known_features": list(predictions.known_features.items()),
    }
    if not explorer.predictor.needs_text_encoder:
        return data | {"predictions": predictions.by_model(count)}
    interim = predictions.by_feature2vec(count)
    try:
        return data | {"predictions": predictions.by_model(count), "feature2vec_predictions": interim}
    except Pending as pending:
        return data | {"predictions": interim, "awaited": pending.calculation}
    except UserError as error:
        return data | {"predictions": interim, "worker_error": error}


def neighbours(explorer: ExplorerContext, text: str) -> PageData:
    word = explorer.word(text)
    vector, lexicon = explorer.vector(word), explorer.lexicon
    words = lexicon.nearest_words(vector, NEIGHBOURS, [word.info]) if explorer.has_vocabulary else []
    concepts = explorer.found(lexicon.nearest_concepts(vector, NEIGHBOURS, [word.info]))
    name, cosines = next(iter(feature_cosines(explorer.project, word).items()), ("", {}))
    concepts = [found._replace(feature_cosine=cosines.get(found.word.pk)) for found in concepts]
    return {"concepts": concepts, "feature_cosine_name": name, "words": explorer.found(words)}


def feature_cosines(project: Project, word: Word) -> dict[str, dict[int | None, float]]:
    """Return the word's rows of the two cosine exports, where it has them: by the cosine's name, then by concept id."""
    if word.pk is None:
        return {}
    both = remembered_measures(project)
    return {
        name: dict(zip(measures.concepts_with_vectors, measures.cosines(word.pk).tolist(), strict=True))
        for name, measures in (("Feature cosine", both.listed), ("Binary feature cosine", both.binary))
        if word.pk in measures.concepts_with_vectors
    }


def true_or_predicted_features(predictions: WordPredictions) -> dict[Feature, str]:
    return predictions.true_features or dict.fromkeys(predictions.likeliest(PREDICTED_FEATURES), PREDICTED)


def compare(explorer: ExplorerContext, first_text: str, second_text: str) -> PageData:
    first, second = (WordPredictions(explorer, explorer.word(text)) for text in (first_text, second_text))
    data: PageData = {"first": first.word, "second": second.word}
    ours, theirs = true_or_predicted_features(first), true_or_predicted_features(second)
    # That nobody listed a feature does not make it false, so each row says what is known or guessed of the other word.
    statuses = []
    for predictions in (first, second):
        predicted = []
        try:
            predicted = predictions.likeliest(PREDICTED_FEATURES)
        except Pending as pending:
            data["awaited"] = pending.calculation
        except UserError as error:
            data["worker_error"] = error
        statuses.append(dict.fromkeys(predicted, PREDICTED) | predictions.known_features)
    rows = [(feature, [known.get(feature, "") for known in statuses]) for feature in ours | theirs]
    cosines = feature_cosines(explorer.project, first.word)
    return data | {
        "word_vector_cosine": float(unit(first.vector) @ unit(second.vector)),
        "feature_cosines": {name: row[second.word.pk] for name, row in cosines.items() if second.word.pk in row},
        "groups": [
            ("Shared", [row for row in rows if row[0] in ours and row[0] in theirs]),
            (f"Only {first.word}", [row for row in rows if row[0] not in theirs]),
            (f"Only {second.word}", [row for row in rows if row[0] not in ours]),
        ],
    }


def complete_analogy(explorer: ExplorerContext, texts: list[str]) -> PageData:
    words = [explorer.word(text) for text in texts]
    vector = analogy(*map(explorer.vector, words))
    matches = explorer.lexicon.nearest_words(vector, NEIGHBOURS, [word.info for word in words])
    return {"given": words, "words": explorer.found(matches)}
