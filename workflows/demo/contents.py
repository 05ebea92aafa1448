"""The demo's model-written norms, and the simulated people who list features and judge them."""

import random
import tomllib
from collections import Counter
from functools import cache
from importlib.resources import files

from norms.formats import NormTable, Pair
from norms.labels import wording_of
from norms.measures.threshold import MCRAE_LISTERS, MCRAE_THRESHOLD
from norms.sources import Provenance

TERMS = "A model-written demo for trying Normsmith out. No people listed these features: do not use it as data."
LISTERS = 8
#: Imported concepts that are listed again, so that the report can compare the two sets.
BRIDGE_WORDS = ("horse", "lion", "duck", "shark", "bee", "apple", "carrot", "bus", "hammer", "guitar")
#: People more often think of what few things have.
_FEW_HOLDERS, _LISTING_OF_RARE, _LISTING_OF_COMMON = 3, (3, 3), (1.5, 3)
_SHARE_REWORDED, _SHARE_SHORTENED = 0.35, 0.3
_RELATIONS = ("has a ", "has an ", "has ", "is ", "a ", "an ")
_SHARE_OF_SLIPS = 0.02


def provenance(name: str, data: bytes) -> Provenance:
    return Provenance.of(name, data, terms=TERMS, shareable=True, model_written=True)


def true_features() -> tuple[NormTable, Provenance]:
    """Return all that is true of the demo's concepts, with no frequencies."""
    data = files(__package__).joinpath("norms.toml").read_bytes()
    pairs = [
        Pair(concept, feature, type=kind)
        for kind, features in tomllib.loads(data.decode()).items()
        for feature, concepts in features.items()
        for concept in concepts.split()
    ]
    return NormTable(sorted(pairs)), provenance("model-written sample", data)


def listed_norms() -> tuple[NormTable, Provenance]:
    """Return what enough of 30 simulated people list. As in real norms, much that is true is missing."""
    table, _ = true_features()
    chance, pairs = random.Random(0), []
    for pair in table.pairs:
        listing = _chances_of_listing()[pair.concept][pair.feature]
        frequency = sum(chance.random() < listing for _ in range(MCRAE_LISTERS))
        if frequency >= MCRAE_THRESHOLD:
            pairs.append(pair._replace(frequency=frequency))
    return NormTable(pairs), provenance("model-written norms", repr(pairs).encode())


def new_words() -> list[str]:
    return list(_new_words_file()["words"])


def simulated_answers() -> bytes:
    """Return the simulated people's lists for the new words and the bridge words, as a table."""
    chance, lines = random.Random(1), ["concept,participant,answer"]
    for word in (*new_words(), *BRIDGE_WORDS):
        for person in range(1, LISTERS + 1):
            listed = [feature for feature, listing in _chances_of_listing()[word].items() if chance.random() < listing]
            chance.shuffle(listed)
            lines += [f"{word},simulated-{person},{_phrase(feature, chance)}" for feature in listed]
    return "\n".join(lines).encode()


def simulated_verdict(word: str, feature: str) -> bool:
    """Judge a pair as a rater who now and then slips."""
    slips = random.Random(f"{word} {feature}").random() < _SHARE_OF_SLIPS
    return (feature in _chances_of_listing()[word]) != slips


def _phrase(feature: str, chance: random.Random) -> str:
    wording, others = wording_of(feature), _new_words_file()["phrases"].get(feature)
    if others and chance.random() < _SHARE_REWORDED:
        return chance.choice(others)
    if chance.random() < _SHARE_SHORTENED:
        return wording.removeprefix(next((each for each in _RELATIONS if wording.startswith(each)), ""))
    return wording


@cache
def _chances_of_listing() -> dict[str, dict[str, float]]:
    """Return each word's true features, with the chance that a person lists each."""
    features_of = {word: own.split() for word, own in _new_words_file()["words"].items()}
    for pair in true_features()[0].pairs:
        features_of.setdefault(pair.concept, []).append(pair.feature)
    holders, chance = Counter(feature for own in features_of.values() for feature in own), random.Random(2)

    def listing(feature: str) -> float:
        return chance.betavariate(*(_LISTING_OF_RARE if holders[feature] <= _FEW_HOLDERS else _LISTING_OF_COMMON))

    return {word: {feature: listing(feature) for feature in own} for word, own in features_of.items()}


@cache
def _new_words_file() -> dict[str, dict]:
    return tomllib.loads(files(__package__).joinpath("new_words.toml").read_text(encoding="utf-8"))
