"""An English definition as a list of phrases, by rules.

"A small hand tool with a flat blade; used for spreading plaster" gives "is a hand tool", "is a tool", "is small",
"has a flat blade" and "used for spreading plaster". A clause that the rules cannot read gives nothing.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import takewhile

import regex

from modelling.coder.english_words import dictionary, is_adjective, verb_of

LONGEST_DEFINITION = 1000
LONGEST_OBJECT = 4


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ASIDE = regex.compile(r"\([^()]*\)|\be\.g\.|\bi\.e\.|\betc\b\.?")
_TOKEN = regex.compile(r"\p{L}[\p{L}\p{M}'’-]*|\d+|,")
_HEDGES = _words(
    "usually often sometimes typically generally normally mostly mainly commonly frequently especially chiefly "
    "primarily widely relatively very much most several various numerous many some any also etc"
)
#: Openings that come before the noun that names the kind.
_LEAD_IN = regex.compile(
    r"^(?:(?:either|one|each) )?(?:of (?:two )?)?(?:(?:an?|the) )?"
    r"(?:(?:type|kind|form|sort|variety|breed|species|piece|pair|set|article|item)s? of (?:an? )?)?"
)
#: Nouns that name no kind without what follows them.
_VAGUE_KINDS = _words(
    "thing something anything object part piece portion section form type kind sort one mass amount quantity member "
    "set unit item area series collection group number mixture matter act term name end length layer pair good "
    "body strip bit pack breed growth element structure ability"
)
_ARTICLES = frozenset(["a", "an", "the"])
_CONJUNCTIONS = frozenset(["and", "or", ","])
_PREPOSITIONS = _words(
    "of for with without in on at by to from as into onto over under through between around about above below against "
    "along across near inside within upon during before after behind beside toward towards like than via "
    "out up off down together"
)
_CLAUSE_WORDS = _words(
    "that which who whose where when while so but because if until such is are was has have can may not no it they "
    "you been used made worn found having"
)
_PRONOUNS = _words("it its them their they this these those one each other another something someone you")
#: Participles that make a feature with their preposition, as in "worn by women".
_PARTICIPLES = _words(
    "used worn found played served eaten grown kept filled covered powered driven pulled drawn ridden held attached "
    "cooked baked fried flavored flavoured cultivated carried stuffed"
)
_OTHER_ENDINGS = ("ing", "ly", "ous", "al", "ic", "ive", "ble")
#: Adjectives and participles that follow their noun, and that the dictionary also has as nouns.
_AFTER_THE_NOUN = _words("native common left given beaten thrown sewn")
_HAVING = frozenset(["with", "having", "has", "have", "containing", "contains"])


@lru_cache(maxsize=20_000)
def definition_phrases(definition: str, word: str) -> tuple[str, ...]:
    """Return the phrases in the definition's order. None names the word itself."""
    text = _ASIDE.sub(" ", definition[:LONGEST_DEFINITION])
    phrases: list[str] = []
    for number, clause in enumerate(regex.split(r"[;:.]", text)):
        words = [token for token in _TOKEN.findall(clause) if token.lower() not in _HEDGES]
        if words and not "".join(words[1:2]).istitle():  # a sentence's capital, unlike a name's
            words[0] = words[0].lower()
        words = _LEAD_IN.sub("", " ".join(words)).split()
        kind = [] if number else _noun_phrase(words, through_or=True)
        phrases += _kind_phrases(_up_to_head(kind, words[len(kind) :]))
        phrases += _relation_phrases(words[len(kind) :])
    itself = regex.compile(rf"\b{regex.escape(word)}(?:e?s)?\b", regex.IGNORECASE)
    return tuple(phrase for phrase in dict.fromkeys(phrases) if not itself.search(phrase))


def _up_to_head(phrase: list[str], rest: list[str]) -> list[str]:
    """Cut the opening phrase at its head noun, where its last word only looks like one.

    "A wolf native to" names a wolf. "Something given as" and "a wormlike and hairy larva" name no kind that is sure.
    """
    if not phrase or phrase[0] in ("something", "anything", "someone"):
        return []
    last, following = phrase[-1], rest[0] if rest else ""
    opens_clause = last in _AFTER_THE_NOUN or following in ("than", "enough")
    if opens_clause and len(phrase) > 1:
        return phrase[:-1]
    describes_next = following in ("and", "to") or following.endswith("ing")
    only_describes = is_adjective(last) or last.endswith(("like", "less", "ive", "ic"))
    return [] if describes_next and only_describes else phrase


def _kind_phrases(words: list[str]) -> Iterator[str]:
    """Read the opening noun phrase: its head noun, with the noun before it, and its adjectives."""
    if not words or not _is_noun(words[-1]) or not words[-1].islower():
        return
    *modifiers, head = words
    # In "food or drink" and "red or brown coating", neither side is true of every one.
    alternatives = {place + step for place, word in enumerate(words) if word == "or" for step in (-1, 1)}
    if (kind := _singular(head)) not in _VAGUE_KINDS and len(modifiers) not in alternatives:
        if modifiers and len(modifiers) - 1 not in alternatives and _is_only_noun(modifiers[-1]):
            yield _is_a(f"{modifiers[-1]} {kind}")
        yield _is_a(kind)
    for place, word in enumerate(modifiers):
        # Just before the head, a word that is also a noun is part of a compound: "home appliance", "fossil fuel".
        may_be_compound = place == len(modifiers) - 1 and not word.endswith(_OTHER_ENDINGS)
        describes = is_adjective(word) if may_be_compound else _is_adjective(word)
        if describes and place not in alternatives:
            yield f"is {word}"


def _relation_phrases(words: list[str]) -> Iterator[str]:
    """Read relations until a clause about something else begins, as in "a pipe through which gas travels"."""
    for place, word in enumerate(words):
        rest = words[place + 1 :]
        following, before = rest[0] if rest else "", words[place - 1] if place else ""
        # A relative clause is about the word if it follows the kind, or the kind and its "of".
        if word in ("that", "which") and place and (before in _PREPOSITIONS or words[0] not in ("of", ",")):
            return
        if word in ("whose", "where", "when", "while", "not", "no", "been"):
            return
        if word == "made" and following in ("of", "from", "with"):
            yield from (f"made of {one}" for one in _objects(rest[1:]))
        elif word in ("consisting", "consists") and following == "of":
            yield from (f"has {one}" for one in _objects(rest[1:])[:1])
        elif word in _HAVING and not (word == "with" and _is_participle(before)):
            yield from (f"has {one}" for one in _objects(rest))
        elif word == "for" and following.endswith("ing"):
            yield from (f"used for {one}" for one in _actions(rest))
        elif word == "to" and before in ("used", "designed") and _is_verb(following):
            yield from (f"used to {one}" for one in _actions(rest))
        elif word in _PARTICIPLES and following in _PREPOSITIONS and not _opens_action(rest):
            yield from (f"is {word} {following} {one}" for one in _objects(rest[1:])[:1])
        elif word in ("that", "which") and verb_of(following) and following not in _CLAUSE_WORDS | _HAVING:
            yield from _actions(rest)[:1]


def _opens_action(words: list[str]) -> bool:
    """Whether a preposition leads to a verb: "to cut", "for cutting"."""
    return len(words) > 1 and (words[1].endswith("ing") or (words[0] == "to" and _is_verb(words[1])))


def _actions(words: list[str]) -> list[str]:
    """Read "cutting or slicing food" as "cutting food" and "slicing food"."""
    verbs, rest = [words[0]], words[1:]
    while len(rest) > 1 and rest[0] in _CONJUNCTIONS and _same_form(verbs[0], rest[1]):
        verbs, rest = [*verbs, rest[1]], rest[2:]
    link = rest[:1] if rest and rest[0] in _PREPOSITIONS - {"of", "as"} else []
    objects = _objects(rest[len(link) :])
    if objects:
        return [" ".join([verb, *link, objects[0]]) for verb in verbs]
    # An object that could not be read leaves "used for holding", which says too little.
    return verbs if not rest or rest[0] in _CONJUNCTIONS else []


def _same_form(verb: str, other: str) -> bool:
    return other.endswith("ing") if verb.endswith("ing") else _is_verb(other) or bool(verb_of(other))


def _objects(words: list[str]) -> list[str]:
    """Return the noun phrases that "and" joins. Those after an "or" need not hold, so they are left out."""
    objects: list[str] = []
    while True:
        article = words[:1] if words and words[0] in _ARTICLES else []
        phrase = _noun_phrase(words[len(article) :], through_or=False)
        words = words[len(article) + len(phrase) :]
        if not phrase or len(phrase) > LONGEST_OBJECT or not _is_noun(phrase[-1]) or not _PRONOUNS.isdisjoint(phrase):
            return objects
        if words[:1] != ["of"] and _singular(phrase[-1]) not in _VAGUE_KINDS:
            objects.append(" ".join(article + phrase))
        joining = list(takewhile(("and", ",").__contains__, words))
        if not joining:
            return objects
        words = words[len(joining) :]


def _noun_phrase(words: list[str], *, through_or: bool) -> list[str]:
    """Return the words up to the head noun. A conjunction after a noun ends them."""
    end = 0
    for place, word in enumerate(words):
        before, following = words[place - 1] if place else ",", words[place + 1] if place + 1 < len(words) else ""
        after_noun = before.islower() and _is_noun(before) and not is_adjective(before)
        if word in _PREPOSITIONS | _CLAUSE_WORDS | _ARTICLES:
            break
        if word in _CONJUNCTIONS:
            if after_noun and not (word == "or" and through_or) and not _both_adjectives(before, following):
                break
            continue
        # After a noun, a participle or an adjective opens a clause: "a vehicle drawn by", "a bird native to".
        is_verb_form = _is_participle(word) or word.endswith(("ing", "ly"))
        leads_on = following in _PREPOSITIONS | _ARTICLES
        if after_noun and not _is_adjective(before) and is_verb_form and (leads_on or not _is_noun(word)):
            break
        if after_noun and leads_on and (is_verb_form or is_adjective(word)):
            break
        end = place + 1
    return words[:end]


def _is_a(kind: str) -> str:
    plural = dictionary().get(kind.rpartition(" ")[2], {}).get("noun", [""])[0]
    is_mass_noun = plural == kind.rpartition(" ")[2]
    article = "an" if regex.match(r"[aeio]|u[^aeiou]{2}", kind) else "a"
    return f"is {kind}" if is_mass_noun else f"is {article} {kind}"


def _singular(noun: str) -> str:
    lemmas = (f"{noun[:-3]}f", noun[:-1], noun[:-2], f"{noun[:-3]}y")
    is_rare_plural = noun not in dictionary() and regex.search(r"[^isu]s$", noun)
    known = (one for one in lemmas if noun in dictionary().get(one, {}).get("noun", ()))
    return next(known, noun[:-1] if is_rare_plural else noun)


def _is_noun(word: str) -> bool:
    """Whether the word is a noun.

    The dictionary lacks many rare nouns, so a word that it lacks is one unless its ending says otherwise.
    """
    if word in _CONJUNCTIONS:
        return False
    if classes := dictionary().get(_singular(word)):
        return "noun" in classes
    return word.isalpha() and not (_is_participle(word) or word.endswith(_OTHER_ENDINGS))


def _is_only_noun(word: str) -> bool:
    return word.islower() and "noun" in dictionary().get(word, {}) and "adj" not in dictionary()[word]


def _is_adjective(word: str) -> bool:
    return word.islower() and ("adj" in dictionary().get(word, {}) or word.endswith(("ous", "-shaped")))


def _both_adjectives(one: str, other: str) -> bool:
    return _is_adjective(one) and (_is_adjective(other) or _is_participle(other))


def _is_verb(word: str) -> bool:
    return "verb" in dictionary().get(word, {})


def _is_participle(word: str) -> bool:
    is_past = word.endswith("ed") or word in _past_tenses()
    return word in _PARTICIPLES or (is_past and "noun" not in dictionary().get(word, {}))


@cache
def _past_tenses() -> frozenset[str]:
    return frozenset(form for classes in dictionary().values() for form in classes.get("verb", ()) if form)
