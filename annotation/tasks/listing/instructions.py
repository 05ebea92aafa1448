"""Words what listers are told: the default texts, the hint and starters for each kind of word, and the examples."""

from typing import Any, NamedTuple

from django.utils.translation import gettext_noop

from annotation.languages.defaults import TYPING_CONSENT
from annotation.languages.translation import translate
from annotation.models import Design, Rater, Stimulus
from annotation.tasks.listing.words import listing_words
from norms.errors import UserError
from norms.labels import WordKind, label_key

EXAMPLES_SHOWN = 2
_CONSENT = gettext_noop(
    "In this study you describe everyday words. We keep your answers, how long they took, your replies to any "
    "background questions, and the ID that your recruitment site gave you. Answers may be published under a "
    "pseudonym; your ID is not. Taking part is voluntary, and you can stop and withdraw your data."
)
# The examples are model-written. Those that are among the words to be listed are passed over.
LISTING_DEFAULTS = {
    "instructions": gettext_noop(
        "You will see one word at a time. List as many features as you can of the thing that the word stands for, one "
        "on each line: what it looks, sounds, smells, feels or tastes like; its parts; what it does or is used for; "
        "where it is found; what kind of thing it is. Take a minute or two for each word, and do not look anything up."
    ),
    "consent": f"{_CONSENT}\n\n{TYPING_CONSENT}",
    "fewest_phrases": 5,
    "offers_starters": True,
    "instructs_by_kind": True,
    "counts_typing": True,
    "examples": gettext_noop(
        "lighthouse | is a building; is tall; has a bright light; is found on the coast; is used to warn ships\n"
        "jackdaw | is a bird; is black; has wings; flies; lives in flocks; makes a harsh call\n"
        "quince | is a fruit; is yellow; is hard; smells sweet; grows on trees; is made into jelly\n"
        "sextant | is an instrument; is made of brass; has a mirror; is used by sailors; measures angles"
    ),
    "practice": gettext_noop(
        "greenhouse | is a building; is made of glass; is warm; is found in gardens; is used for growing plants\n"
        "waterfall | is made of water; is loud; is high; is found on rivers; makes spray"
    ),
}
_HINTS = {
    WordKind.COUNT_NOUN: gettext_noop("Think of what it is like, its parts, what it does and where it is found."),
    WordKind.MASS_NOUN: gettext_noop("Think of what it is like, where it comes from and what it is used for."),
    WordKind.ABSTRACT_NOUN: gettext_noop(
        "This is not a thing that one can touch. Think of what it means, when it occurs, its causes and its effects."
    ),
    WordKind.VERB: gettext_noop("This is something that is done or happens. Think of who does it, how, where and why."),
    WordKind.ADJECTIVE: gettext_noop(
        "This word describes something. Think of what it means, what it is said of, and what it is like or unlike."
    ),
}
# Starters name a relation, as CSLB's did, and never any content.
_STARTERS_FOR_THINGS = gettext_noop("is; has; does; made of; used for")
_STARTERS = {
    WordKind.ABSTRACT_NOUN: gettext_noop("is; involves; happens when; leads to; needs"),
    WordKind.VERB: gettext_noop("is; involves; done by; done with; leads to"),
    WordKind.ADJECTIVE: gettext_noop("is; describes; is like; opposite of; caused by"),
}


def kind_shown(design: Design, kind: str) -> WordKind | None:
    """Return the kind that words a list's screen. A picture alone is always of a thing."""
    return WordKind(kind) if kind and design.instructs_by_kind and design.stimulus != Stimulus.PICTURE else None


def guidance_for(design: Design, kind: str) -> dict[str, Any]:
    shown = kind_shown(design, kind)
    english = _STARTERS.get(shown, _STARTERS_FOR_THINGS) if shown else _STARTERS_FOR_THINGS
    starters = translate(design, english).split(";") if design.offers_starters else []
    return {
        "hint": translate(design, _HINTS[shown]) if shown else "",
        "starters": [starter.strip() for starter in starters if starter.strip()],
    }


class Example(NamedTuple):
    word: str
    features: list[str]


def parse_examples(text: str) -> list[Example]:
    """Read lines of "word | feature; feature; feature"."""
    examples = []
    for number, line in enumerate(text.splitlines(), start=1):
        word, _, rest = line.partition("|")
        features = [feature.strip() for feature in rest.split(";") if feature.strip()]
        if word.strip() and features:
            examples.append(Example(word.strip(), features))
        elif line.strip():
            raise UserError(f"Line {number} needs a word, a | and then its features with semicolons between them.")
    return examples


def usable_examples(design: Design, text: str) -> list[Example]:
    """Return the examples that are not among the words to be listed, since they would give the answers away."""
    examples = parse_examples(text)
    asked = listing_words(design.project_id).filter(wanted__gt=0).values_list("concept__word", flat=True)
    taken = {label_key(word) for word in asked} if examples else set()
    return [example for example in examples if label_key(example.word) not in taken]


def examples_for(rater: Rater, design: Design) -> list[Example]:
    return _shown_to(rater, usable_examples(design, design.examples)[:EXAMPLES_SHOWN])


def practice_word_for(rater: Rater, design: Design) -> Example | None:
    return next(iter(_shown_to(rater, usable_examples(design, design.practice)[:1])), None)


def _shown_to(rater: Rater, examples: list[Example]) -> list[Example]:
    """Note that the person saw these, so that they are not asked about one that becomes a word to list later on."""
    seen = sorted({*rater.examples_seen, *(label_key(example.word) for example in examples)})
    if seen != rater.examples_seen:
        rater.examples_seen = seen
        Rater.objects.filter(pk=rater.pk).update(examples_seen=seen)
    return examples
