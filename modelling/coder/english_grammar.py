"""The word classes in an English phrase, and what they say of its relation and its voice.

Lists are seldom sentences, so a tagger that was trained on prose misreads them. Here a word takes its likeliest class,
unless the word before it calls for another.
"""

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from modelling.coder.english_frequencies import zipf_frequencies
from modelling.coder.english_words import dictionary, is_adjective, verb_forms
from modelling.coder.text import Phrase, words_of


class Tag(Enum):
    NOUN = auto()
    ADJECTIVE = auto()
    ADVERB = auto()
    VERB = auto()  # "fly" or "flies"
    PARTICIPLE = auto()
    GERUND = auto()
    DETERMINER = auto()  # numbers too
    PREPOSITION = auto()
    PARTICLE = auto()  # a preposition that needs no object
    TO = auto()
    BE = auto()
    HAVE = auto()
    MODAL = auto()
    SUBJECT = auto()
    OBJECT = auto()
    CONJUNCTION = auto()
    RELATIVE = auto()
    QUALIFIER = auto()  # stands before what it qualifies: "very", "usually", "not"


_CLOSED_CLASSES = {
    Tag.DETERMINER: """a an the your their his her our my some many several multiple various any each every all no
        another other lots most few both one two three four five six seven eight nine ten""",
    Tag.PREPOSITION: """of for in on at by with from as into onto through throughout under underneath over around near
        between during without within about against along across behind like than per towards upon via after before""",
    Tag.PARTICLE: "up down out off away together apart",
    Tag.TO: "to",
    Tag.BE: "is are be been being was were it's its they're isn't aren't get gets become becomes",
    Tag.HAVE: "has have having had",
    Tag.MODAL: "can could may might will would must should do does can't cant cannot don't dont doesn't doesnt won't",
    Tag.SUBJECT: "it they you we i he she there these this",
    Tag.OBJECT: "them him us me something someone somebody anything things stuff yourself itself oneself",
    Tag.CONJUNCTION: "and or but & nor",
    Tag.RELATIVE: "that which who where when what if because while so how",
    Tag.QUALIFIER: """not never non very really usually often sometimes typically generally normally mostly mainly
        commonly always also too quite somewhat extremely relatively slightly fairly rarely seldom hardly barely less
        more almost possibly potentially especially only""",
}
_CLOSED = {word: tag for tag, words in _CLOSED_CLASSES.items() for word in words.split()}
# Frequencies mislead where two words share a spelling, as "left" and "lives" do.
_MISJUDGED = {
    **dict.fromkeys(["live", "needs", "smells"], Tag.VERB),
    **dict.fromkeys(["leaves", "bit", "ground", "saw", "rose", "fish", "ship"], Tag.NOUN),
    "found": Tag.PARTICIPLE,
}
_ADJECTIVE_ENDINGS = ("ous", "ful", "less", "able", "ible", "ish", "ive", "y")
_BEFORE_A_NOUN = (Tag.DETERMINER, Tag.HAVE, Tag.PREPOSITION)
_BEFORE_A_VERB = (Tag.TO, Tag.MODAL, Tag.SUBJECT, Tag.RELATIVE)
VERBS = (Tag.VERB, Tag.PARTICIPLE, Tag.GERUND)
#: A word that is also a noun counts as a verb if so many of its uses are forms that only the verb has.
USUALLY_A_VERB = 0.27
OFTEN_A_VERB = 0.1
SOMETIMES_A_VERB = 0.04


def tag_words(words: Sequence[str]) -> list[Tag]:
    """Return the class of each lower-case word."""
    tags: list[Tag] = []
    before = None
    for place, word in enumerate(words):
        following = words[place + 1] if place + 1 < len(words) else ""
        tags.append(_in_context(word, before, following))
        if tags[-1] is not Tag.QUALIFIER:
            before = tags[-1]
    return tags


def _in_context(word: str, before: Tag | None, following: str) -> Tag:
    usual, after = usual_tag(word), _CLOSED.get(following)
    if word in ("it", "you") and before in (*VERBS, Tag.PREPOSITION, Tag.TO):
        has_a_verb = after in (Tag.BE, Tag.HAVE, Tag.MODAL, Tag.QUALIFIER) or _agrees(word, following)
        starts_a_clause = has_a_verb and following not in ("its", "it's", "they're")
        return Tag.SUBJECT if starts_a_clause else Tag.OBJECT
    if word == "its" and before in (*VERBS, Tag.PREPOSITION, Tag.TO) and after is None:
        return Tag.DETERMINER
    verb = verb_forms(word)
    if word in _CLOSED or not verb or word not in (verb.base, verb.third_person):
        return usual
    if before in _BEFORE_A_NOUN:
        return Tag.NOUN if usual is Tag.VERB and "noun" in dictionary()[verb.base] else usual
    if before in _BEFORE_A_VERB and _verb_share(word) >= SOMETIMES_A_VERB:
        return Tag.VERB if word == verb.base or before in (Tag.SUBJECT, Tag.RELATIVE) else usual
    has_an_object = after is Tag.OBJECT or following in ("the", "your", "you")
    if before is None and word == verb.third_person and following and _verb_share(word) >= OFTEN_A_VERB:
        has_an_object |= usual_tag(following) in (Tag.NOUN, Tag.DETERMINER)
    return Tag.VERB if has_an_object and usual is Tag.NOUN and _verb_share(word) >= SOMETIMES_A_VERB else usual


def _agrees(subject: str, word: str) -> bool:
    verb = verb_forms(word)
    return bool(verb and word == (verb.third_person if subject == "it" else verb.base) and usual_tag(word) is Tag.VERB)


@lru_cache(maxsize=100_000)
def usual_tag(word: str) -> Tag:
    """Return the class that a word most likely has when it stands alone."""
    if word in _CLOSED or word[0].isdigit():
        return _CLOSED.get(word, Tag.DETERMINER)
    if word in _MISJUDGED:
        return _MISJUDGED[word]
    classes, verb = dictionary().get(word, {}), verb_forms(word)
    if verb and word not in (verb.base, verb.third_person):
        if word == verb.gerund:
            return Tag.GERUND if _verb_share(word) < 0.9 or "noun" not in classes else Tag.NOUN
        return Tag.NOUN if "noun" in classes and not word.endswith("ed") and word != verb.participle else Tag.PARTICIPLE
    if is_adjective(word) or ("adj" in classes and (classes["adj"] != [""] or _is_seldom_plural(word))):
        return Tag.ADJECTIVE
    if verb:
        is_verb = "noun" not in dictionary()[verb.base] or _verb_share(word) >= USUALLY_A_VERB
        return Tag.VERB if is_verb else Tag.NOUN
    if "noun" in classes:
        return Tag.NOUN
    if word.endswith("ly") and "adj" not in classes:
        return Tag.ADVERB
    looks_like_one = word.endswith(_ADJECTIVE_ENDINGS) and len(word) > 5 and not word.endswith(("ey", "ay"))
    return Tag.ADJECTIVE if "adj" in classes or looks_like_one else Tag.NOUN


def _is_seldom_plural(noun: str) -> bool:
    singular, plural = zipf_frequencies([noun, dictionary()[noun]["noun"][0].lower()])
    return bool(singular - plural > 1)


@lru_cache(maxsize=100_000)
def _verb_share(word: str) -> float:
    verb = verb_forms(word)
    assert verb
    forms = sorted(set(verb))
    frequencies = dict(zip(forms, 10.0 ** zipf_frequencies([form.lower() for form in forms]), strict=True))
    own_forms = {verb.past, verb.participle, verb.gerund} - {verb.base}
    share = sum(frequencies[form] for form in own_forms) / sum(frequencies.values())
    # "Cut" and "hit" have no past tense of their own, so the gerund must stand for it too.
    return float(2 * share if verb.past == verb.base else share)


@lru_cache(maxsize=100_000)
def voice_of(text: str) -> tuple[str, str]:
    """Return "active" or "passive" with the verb's base form, or two empty strings if the phrase has no clear voice.

    "Eats flies" is active. "Eaten by flies" and "flies eat it" are passive.
    """
    words = text.split()
    tags = tag_words(words)
    if len(words) > 2 and words[-1] in ("it", "them") and tags[-3] is not Tag.TO:
        verb = verb_forms(words[-2])
        if verb and words[-2] == verb.base and words[-2] not in _CLOSED:
            return "passive", verb.base
    for place, (word, tag) in enumerate(zip(words, tags, strict=True)):
        verb, rest = verb_forms(word), list(words[place + 1 :])
        if not verb or word in _CLOSED:
            continue
        if rest[:1] != ["by"] and tags[place + 1 : place + 2] == [Tag.PREPOSITION] and tag in VERBS:
            return "", ""  # "grows on trees" and "is grown on trees" say the same
        opens = all(earlier in (Tag.BE, Tag.MODAL, Tag.QUALIFIER) for earlier in tags[:place])
        if word == verb.participle and (rest[:1] == ["by"] or (opens and tag is Tag.PARTICIPLE)):
            return "passive", verb.base
        has_an_object = bool(rest) and word == verb.third_person and tags[place + 1] is not Tag.PREPOSITION
        if opens and (tag is Tag.VERB or has_an_object):
            return ("active", verb.base) if rest or word == verb.third_person else ("", "")
    return "", ""


@lru_cache(maxsize=100_000)
def relation_of(text: str) -> str:
    """Return the relation that a phrase implies without naming it: "is" for "red", and "does" for "eats grass"."""
    words = text.lower().split()
    tags = tag_words(words)
    if tags and all(tag is Tag.ADJECTIVE for tag in tags):
        return "is"
    if tags[:2] == [Tag.TO, Tag.VERB]:
        return "use"
    return "does" if len(words) > 1 and voice_of(text.lower())[0] == "active" else ""


@lru_cache(maxsize=100_000)
def verb_with_object(phrase: Phrase) -> bool:
    """Say whether the first of several content words is a verb, as in "lays eggs" or "used for taking pictures"."""
    words, content = words_of(phrase.text), phrase.content.split()
    if len(content) < 2 or content[0] not in words:
        return False
    place = words.index(content[0])
    tags = tag_words(words)
    return tags[place] in VERBS and Tag.HAVE not in tags[:place] and Tag.DETERMINER not in tags[:place]
