"""Features that say the same thing, of which a word is asked only one."""

import re
from collections.abc import Sequence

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


def wording_key(wording: str) -> str:
    key = " ".join(wording.lower().split())
    for pattern, replacement in _SAME:
        key = pattern.sub(replacement, key)
    return key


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
