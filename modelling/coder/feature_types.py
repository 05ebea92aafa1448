"""A new feature's type, learnt from the types that a project's features have."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from modelling.coder.languages import Language
from modelling.coder.text import read_phrase, words_of
from norms.matrix import FeatureInfo

Vectors = Callable[[Sequence[str]], np.ndarray]

MOST_EXAMPLES = 5000
RIDGE_PENALTY = 0.5
#: A type is given only if its score is so far above that of the next one.
CLEAR_MARGIN = 0.25
# For a project whose features have no types: those of CSLB that a relation settles.
_TYPE_BY_RELATION = {
    "kind": "taxonomic",
    "use": "functional",
    "place": "encyclopaedic",
    "material": "visual perceptual",
    "taste": "other perceptual",
}


class FeatureTypes:
    """A ridge classifier on the words of a feature, and on its sentence encoding where `vectors` gives one."""

    def __init__(self, features: Sequence[FeatureInfo], language: Language, vectors: Vectors | None = None) -> None:
        self._language, self._vectors = language, vectors
        typed = [feature for feature in features if feature.type][:MOST_EXAMPLES]
        self._types = sorted({feature.type for feature in typed})
        if not typed:
            return
        cues = sorted({cue for feature in typed for cue in self._cues(feature)})
        self._column_of = {cue: column for column, cue in enumerate(cues)}
        self._centre = vectors([feature.wording for feature in typed]).mean(axis=0) if vectors else np.zeros(0)
        words, meanings = self._inputs(typed)

        def gram(weights: np.ndarray) -> np.ndarray:
            return words @ (words.T @ weights) + meanings @ (meanings.T @ weights) + RIDGE_PENALTY * weights

        system = LinearOperator((len(typed), len(typed)), matvec=gram, dtype=np.float64)
        targets = np.equal.outer(self._types, [feature.type for feature in typed]).astype(float)
        duals = np.column_stack([cg(system, target, rtol=1e-3)[0] for target in targets])
        self._word_weights, self._meaning_weights = words.T @ duals, meanings.T @ duals

    def types_of(self, features: Sequence[FeatureInfo]) -> list[str]:
        """Return the type that the project would give each feature, or "" where that is in doubt."""
        if not self._types or not features:
            return [_TYPE_BY_RELATION.get(read_phrase(one.wording, self._language).relation, "") for one in features]
        words, meanings = self._inputs(features)
        scores = words @ self._word_weights + meanings @ self._meaning_weights
        ranked = np.sort(np.column_stack([scores, np.zeros(len(scores))]), axis=1)
        is_clear = ranked[:, -1] - ranked[:, -2] >= CLEAR_MARGIN
        return [self._types[best] if clear else "" for best, clear in zip(scores.argmax(axis=1), is_clear, strict=True)]

    def _cues(self, feature: FeatureInfo) -> set[str]:
        """Return a wording's stems, and how it and the label begin and end, which is where a relation stands."""
        stems = ["a" if word == "an" else self._language.stem(word) for word in words_of(feature.wording)] or [""]
        label_opening = "".join(words_of(feature.label)[:1])
        return {*stems, f"^{stems[0]}", f"^{' '.join(stems[:2])} ", f"{stems[-1]}$", f"label {label_opening}"}

    def _inputs(self, features: Sequence[FeatureInfo]) -> tuple[sparse.csr_array, np.ndarray]:
        share = 0.5 if self._vectors else 1.0
        rows, columns, values = [], [], []
        for row, feature in enumerate(features):
            cues = self._cues(feature)
            for cue in sorted(cues & self._column_of.keys()):
                rows.append(row)
                columns.append(self._column_of[cue])
                values.append((share / len(cues)) ** 0.5)
        words = sparse.csr_array((values, (rows, columns)), shape=(len(features), len(self._column_of)))
        if not self._vectors:
            return words, np.zeros((len(features), 0))
        centred = self._vectors([feature.wording for feature in features]).astype(float) - self._centre
        return words, centred * share**0.5 / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9)
