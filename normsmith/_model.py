"""A trained model, with the vector space that it was trained in."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modelling.evaluation.embedding import defaults_for, embed_norms, some_of
from modelling.evaluation.suggestions import suggestions_in
from modelling.predictors import DEFAULT_MODEL, ModelSettings, Predictor, create_predictor, load_predictor, model_file
from modelling.predictors.ranking import Ranking
from modelling.predictors.suggestions import Suggestions
from modelling.spaces import DEFAULT_SPACE, Space, open_space
from norms.errors import UserError
from norms.labels import split_label
from norms.matrix import ConceptInfo
from normsmith._frames import Norms, SuggestionInput, suggestion_tables, table_of, warn

_COLUMNS = ["word", "rank", "feature", "wording", "score", "confidence"]


class Model:
    """Made by `fit` or `load`."""

    def __init__(self, predictor: Predictor, space: Space) -> None:
        self._predictor, self._space = predictor, space

    def __repr__(self) -> str:
        return f"<{self._predictor.name} model of {len(self._predictor.features):,} features in {self._space.name}>"

    def predict(
        self,
        words: str | Iterable[str] | Mapping[str, str],
        top: int = 10,
        *,
        suggestions: SuggestionInput | None = None,
        new: bool = False,
    ) -> pd.DataFrame:
        """Each word's likeliest features, best first. A mapping gives each word its definition.

        With `new`, only those of the `suggestions` that are no feature of the model.
        """
        if top < 1:
            raise UserError("Ask for at least one feature a word.")
        if new and suggestions is None:
            raise UserError("New features come from suggestions: give some with suggestions=.")
        if not isinstance(words, Mapping):
            words = dict.fromkeys([words] if isinstance(words, str) else words, "")
        concepts = [ConceptInfo(str(word), *split_label(str(word)), meaning) for word, meaning in words.items()]
        vectors, found = self._space.embed(concepts)
        if missing := [concepts[row].label for row in np.flatnonzero(~found)]:
            warn([f"Left out for having no vector in {self._space.name}: {some_of(missing)}."])
        concepts, vectors = [concepts[row] for row in np.flatnonzero(found)], vectors[found]
        ranking = Ranking(self._predictor, suggestions=_read(suggestions))
        wordings = {feature.label: feature.wording for feature in self._predictor.features}
        best = ranking.best_new if new else ranking.best
        rows = [
            (
                concept.label,
                one.rank,
                one.feature,
                one.new.wording if one.new else wordings[one.feature],
                one.score,
                one.confidence,
            )
            for concept, word in zip(concepts, ranking.score(concepts, vectors), strict=True)
            for one in best(word, top)
        ]
        return pd.DataFrame(rows, columns=_COLUMNS).astype({"confidence": float})

    @property
    def feature_vectors(self) -> pd.DataFrame:
        """One row a feature, in the word vectors' space."""
        labels = pd.Index([feature.label for feature in self._predictor.features], name="feature")
        return pd.DataFrame(self._predictor.feature_vectors, index=labels, copy=True)

    def save(self, path: str | Path) -> None:
        header, weights = model_file.unpack(self._predictor.to_bytes())
        Path(path).expanduser().write_bytes(model_file.pack({**header, "space": self._space.name}, weights))


def fit(
    norms: Norms,
    model: str = DEFAULT_MODEL,
    *,
    space: str | Path | None = None,
    suggestions: SuggestionInput | None = None,
    **settings: Any,
) -> Model:
    """Train on a frame or a file. `settings` are seed, epochs and the others of the site's model settings.

    `suggestions` for the norms' concepts teach what their source is worth. Name several sources in a mapping.
    """
    chosen = create_predictor(model, ModelSettings(**settings)).settings
    table = table_of(norms)
    if space is None:
        space, chosen = defaults_for(table.concepts, chosen)
    predictor, opened = create_predictor(model, chosen), open_space(str(space))
    embedded = embed_norms(table.to_matrix(), opened)
    warn(table.warnings + embedded.warnings)
    return Model(predictor.fit(embedded.norms, embedded.vectors, space=opened, suggestions=_read(suggestions)), opened)


def load(path: str | Path, *, space: str | Path | None = None) -> Model:
    """A saved model. Give `space` only if the vectors that it was trained in have moved."""
    data = Path(path).expanduser().read_bytes()
    header, _ = model_file.unpack(data)
    return Model(load_predictor(data), open_space(str(space or header.get("space", DEFAULT_SPACE))))


def _read(suggestions: SuggestionInput | None) -> Suggestions:
    tables = suggestion_tables(suggestions)
    warn(warning for table in tables.values() for warning in table.warnings)
    return suggestions_in(tables)
