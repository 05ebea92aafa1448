"""The field's conventions for labels: `bat_(animal)` is a word with a sense, `beh_-_flies` means "flies"."""

import re
import unicodedata
from enum import StrEnum
from pathlib import PurePath

MAX_LABEL_LENGTH = 300

_SENSE = re.compile(r"(?P<word>.+?)[\s_]*\((?P<sense>[^()]+)\)")
_SENSE_NUMBER = re.compile(r"(?P<word>.*[^\W\d_]{3})_?(?P<sense>[1-9])")
# Curly apostrophes, and the invisible marks that come along with pasted text.
_LOOK_ALIKES = str.maketrans("’‘", "''", "\u00ad\u200b\u200e\u200f\u2060\ufeff")
_OPENINGS_IN_FULL = [
    (re.compile(r"^(?:in)?beh - ", re.IGNORECASE), ""),
    (re.compile(r"^eg - ", re.IGNORECASE), "has the example: "),
    (re.compile(r"^(?=symbol(?: of|$))", re.IGNORECASE), "is a "),
    (re.compile(r"^(?=king of the )", re.IGNORECASE), "is the "),
    (re.compile(r"^a baby is ", re.IGNORECASE), "has a baby that is "),
]
# McRae's labels leave the verb out before these words: `a_bird`, `made_of_wood`.
_NEEDS_IS = re.compile(
    r"(?:an?|used|worn|made|found|eaten|associated|like|different|part|hunted|bought/sold|owned|launched|killed"
    r"|herded|dropped|clothing|furniture)(?: |$)",
    re.IGNORECASE,
)


def spaced(label: str) -> str:
    return " ".join(label.replace("_", " ").split())


def label_key(label: str) -> str:
    """What two labels share when they differ only in case, spacing or Unicode form."""
    folded = unicodedata.normalize("NFKC", label).lower().translate(_LOOK_ALIKES).replace("(", " (")
    return spaced(folded) or label


def split_label(label: str) -> tuple[str, str]:
    """The word and the sense (or "") in a concept's label."""
    if match := _SENSE.fullmatch(label.strip()):
        return spaced(match["word"]), spaced(match["sense"])
    return spaced(label), ""


def split_sense_number(word: str) -> tuple[str, str] | None:
    """`bow2` as bow, sense 2. Names such as `mp3` and `CO2` are too short to be taken apart."""
    match = _SENSE_NUMBER.fullmatch(word)
    return (match["word"], match["sense"]) if match else None


def named_sense(sense: str) -> str:
    """A sense without the number that only tells homonyms apart: "animal" for "animal 2", and nothing for "2"."""
    return " ".join(word for word in sense.split() if not word.isdecimal())


def make_label(word: str, sense: str = "") -> str:
    return "_".join((f"{word} ({sense})" if sense else word).split())


def wording_of(label: str) -> str:
    """A feature's label in plain words, to follow the word that it describes: "(A wolf) has fur"."""
    # A label that already has spaces uses the underscore for "or", as in CSLB's `is big_large`.
    words = " ".join(label.replace("_", " / ").split()) if " " in label.strip() else spaced(label)
    for opening, in_full in _OPENINGS_IN_FULL:
        words = opening.sub(in_full, words)
    return f"is {words}" if _NEEDS_IS.match(words) else words or label


def type_name(feature_type: str) -> str:
    """Put a feature type in plain words: `visual-form_and_surface` is "visual form and surface"."""
    return spaced(re.sub(r"(?<=^visual)-", " ", feature_type))


def public_name(name: str) -> str:
    """Name a vector space or a model. Where its file lies on the lab's server is nobody else's business."""
    return PurePath(name).name if name.startswith(("/", "~", ".")) else name


class WordKind(StrEnum):
    COUNT_NOUN = "count noun"
    MASS_NOUN = "mass noun"
    ABSTRACT_NOUN = "abstract noun"
    VERB = "verb"
    ADJECTIVE = "adjective"


#: These take the same features: milk is white as a swan is.
CONCRETE_KINDS = frozenset({WordKind.COUNT_NOUN, WordKind.MASS_NOUN})
NOUN_KINDS = CONCRETE_KINDS | {WordKind.ABSTRACT_NOUN}
_KINDS_BY_NAME: dict[str, frozenset[WordKind]] = {
    **{kind.value: frozenset({kind}) for kind in WordKind},
    **dict.fromkeys(["n", "noun"], NOUN_KINDS),
    **dict.fromkeys(["v", "vb"], frozenset({WordKind.VERB})),
    "adj": frozenset({WordKind.ADJECTIVE}),
    "concrete noun": CONCRETE_KINDS,
}


def kinds_named(text: str) -> frozenset[WordKind]:
    """Return the kinds that a sense or a cell such as "verb" or "n." allows, or none if it names no kind."""
    return _KINDS_BY_NAME.get(label_key(text).removesuffix("."), frozenset())
