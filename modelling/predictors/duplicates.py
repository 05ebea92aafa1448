"""Features that say the same thing, of which a word is asked only one, and features that only add detail to another."""

import re
from collections.abc import Container, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from modelling.predictors.arrays import row_blocks, unit
from norms.matrix import FeatureInfo, NormMatrix

DUPLICATE_COSINE = 0.93
_SAME = (
    # An article after "is" carries meaning: "is orange", "is an orange".
    (re.compile(r"\bthe |(?<!\bis )\ban? "), ""),
    (re.compile(r"\bmade (?:from|with|out of)\b"), "made of"),
    (re.compile(r"\bbig\b"), "large"),
    (re.compile(r"\blittle\b"), "small"),
    (re.compile(r"(?<=\w\w[^\Ws])s\b"), ""),
)
# An encoder hardly tells "has 4 legs" from "has 6 legs", or "is poisonous" from "is not poisonous".
_DECISIVE = re.compile(
    r"\d+|[<>]|n't\b|\b(?:no|not|never|cannot|one|two|three|four|five|six|eight|niet|geen|nicht|kein\w*|pas|non)\b"
)
# Words between these and a wording's last word do not describe it: "is worn when cold" is no way to be cold.
_LINKS = frozenset("as at by for from if in into like of on than to when while with without".split())  # noqa: SIM905


def wording_key(wording: str) -> str:
    key = " ".join(wording.lower().split())
    for pattern, replacement in _SAME:
        key = pattern.sub(replacement, key)
    return key


def plainest_key(wording: str, keys: Container[str]) -> str:
    """Return the key of the plainest wording that this one adds detail to, or else its own.

    "has a long thick tail" comes down to "has a tail", and "is used for cutting wood" to "is used for cutting", if
    that is among `keys`.
    """
    words = wording_key(wording).split()
    if words[:1] == ["has"] and len(words) > 2 and _LINKS.isdisjoint(words):
        return f"has {words[-1]}"
    for kept in range(1, len(words) - 1):
        without_modifiers = " ".join([*words[:kept], words[-1]])
        if without_modifiers in keys and _LINKS.isdisjoint(words[kept:-1]) and not words[kept].endswith("ing"):
            return without_modifiers
        if (opening := " ".join(words[: kept + 1])) in keys and (kept > 1 or words[0] != "is"):
            return opening
    return " ".join(words)


def find_near_duplicates(norms: NormMatrix, encoded_wordings: np.ndarray) -> np.ndarray:
    """Return pairs of columns that an encoder reads alike. People who gave both to one concept have told them apart."""
    centred = unit(encoded_wordings - encoded_wordings.mean(axis=0))
    holders = norms.true.T.tocsr()
    decisive = [_DECISIVE.findall(feature.wording.lower()) for feature in norms.features]
    found = []
    for block in row_blocks(len(centred), len(centred)):
        alike = (centred[block] @ centred.T >= DUPLICATE_COSINE) & ~(holders[block] @ holders.T).toarray()
        pairs = np.argwhere(alike) + np.array([block.start, 0])
        found += [(one, other) for one, other in pairs if one < other and decisive[one] == decisive[other]]
    return np.array(found, dtype=np.int32).reshape(-1, 2)


def duplicate_groups(
    features: Sequence[FeatureInfo], near_duplicates: Sequence[tuple[str, str]] = ()
) -> dict[str, int]:
    """Return a number for each label, shared by those that say the same."""
    keys: dict[str, int] = {}
    key_of = {feature.label: keys.setdefault(wording_key(feature.wording), len(keys)) for feature in features}
    links = [(key_of[one], key_of[other]) for one, other in near_duplicates if one in key_of and other in key_of]
    ends = tuple(np.array(links, dtype=np.int32).reshape(-1, 2).T)
    _, groups = connected_components(sparse.csr_array((np.ones(len(links)), ends), shape=(len(keys), len(keys))))
    return {label: int(groups[key]) for label, key in key_of.items()}
