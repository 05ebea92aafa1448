"""Which English words take "a", "an" or no article. The lists are model-written, and a word's own phrase beats them."""

import re

from norms.labels import WordKind, kinds_named

_TAKES_AN = re.compile(r"(?!uni[^mn]|u[kst][aeiou]|ur[ai]|eu|ewe|one\b)[aeiou]|hour|heir|hono|x-", re.IGNORECASE)
_PLURAL_ENDING = re.compile(r"\w{2}[^sui'’]s$")
_MASS_ENDING = re.compile(r"\w{3}(?:ness|ism|ology)$")
_ABSTRACT_ENDING = re.compile(r"\w{3}(?:[ae]nc[ey]|cy|dom|hood|ics|ing|ity|ment|ship|[st]ion)$")
_ADVERB_SENSES = {"adverb", "adv", "adv."}

# Countable singulars that end like a plural or a mass noun.
_COUNTABLE = """
    alias atlas bias biceps canvas crossroads headquarters lens pancreas rhinoceros series species summons thermos
    business eyewitness illness likeness witness euphemism mechanism microorganism organism anthology apology
"""
_PLURAL = "cattle children dice feet geese lice men mice oxen people police skis teeth women"
# Words that are as often countable, such as "glass", "iron" and "cake", are left to a phrase of their own.
_MASS = """
    admiration advice affection aggression air alcohol aluminium aluminum amusement anger anxiety applause asparagus
    awe bacon baggage barley basil beauty beef blood boredom brass bravery bread broccoli bronze butter cardboard
    celery cement chalk chess cinnamon clay clothing coal cocoa coffee compassion concrete confidence confusion contempt
    copper corn cotton courage cream cruelty curiosity cutlery democracy denim despair dirt disgust dough dust
    education electricity embarrassment empathy energy enthusiasm envy equality equipment evidence excitement faith
    fame fatigue fear flour fog foliage food freedom frost frustration fun furniture garbage garlic gasoline generosity
    ginger glue gold golf gossip grass gratitude gravel gravity gravy greed grief guilt hail happiness hate hatred hay
    health heat hockey homework honesty honey hope humor humour hunger hydrogen ice ignorance information innocence
    intelligence jealousy jewellery jewelry joy juice justice ketchup knowledge laughter laundry lava leather leisure
    lemonade lettuce liberty lightning linen logic love loyalty luck luggage machinery mail mayonnaise meat mercy milk
    money moss mud music mustard mutton nitrogen nonsense nostalgia nylon oatmeal oil oxygen parsley pasta patience
    peace petrol pity poetry pollution pork porridge poverty pride progress rage rain research respect revenge rhubarb
    rice rubbish rugby rust sadness safety salt sand sauce scenery shame shampoo silence silk silver sleet smoke snow
    soap soccer software soil sorrow soup spaghetti spinach steam steel stress sugar sunlight sunshine sweat sympathy
    syrup tea tennis thirst thunder tobacco tofu toothpaste traffic trash trust underwear veal velvet vinegar violence
    water wax wealth weather wheat wine wisdom wood wool yeast yoga yoghurt yogurt zinc
"""
_ALWAYS_ARTICLE = frozenset(_COUNTABLE.split())
_PLURALS, _MASS_NOUNS = frozenset(_PLURAL.split()), frozenset(_MASS.split())


def with_article(word: str, sense: str = "", kind: str = "") -> str:
    """Return the word as a sentence's subject: "a wolf", "boxer shorts", "anger", "to kick", "being happy"."""
    named = kinds_named(sense)
    if not kind and len(named) == 1:
        (kind,) = named
    name = f"{word} ({sense})" if sense and not named else word
    if kind == WordKind.VERB:
        return as_infinitive(name)
    if sense.lower() in _ADVERB_SENSES:
        return name
    if kind == WordKind.ADJECTIVE:
        return f"being {name}"
    return f"{indefinite_article(word)} {name}" if _takes_article(word, kind) else name


def as_infinitive(verb: str) -> str:
    return verb if verb.lower().startswith("to ") else f"to {verb}"


def indefinite_article(word: str) -> str:
    return "an" if _TAKES_AN.match(word) else "a"


def is_mass_noun(word: str) -> bool:
    head = _head(word)
    return head not in _ALWAYS_ARTICLE and (head in _MASS_NOUNS or bool(_MASS_ENDING.search(head)))


def _takes_article(word: str, kind: str) -> bool:
    head = _head(word)
    if kind == WordKind.MASS_NOUN:
        return False
    if head in _ALWAYS_ARTICLE:
        return True
    if head in _PLURALS or _PLURAL_ENDING.search(head):
        return False
    if kind == WordKind.ABSTRACT_NOUN and _ABSTRACT_ENDING.search(head):
        return False
    return kind == WordKind.COUNT_NOUN or not is_mass_noun(word)


def _head(word: str) -> str:
    """Return the head noun: "pair" in "pair of scissors", "juice" in "orange juice"."""
    return word.lower().partition(" of ")[0].rpartition(" ")[2]
