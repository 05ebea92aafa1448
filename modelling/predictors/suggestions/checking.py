"""The one check that a phrase from any source can be a feature: a file, a project, a model, a definition, a person."""

import re
from functools import lru_cache

from modelling.coder.english_words import dictionary
from norms.labels import MAX_LABEL_LENGTH, label_key

#: What an assistant says to its user, in the languages that studies can be run in.
_CHAT = re.compile(
    r"(?:i(?:'m| am) (?:sorry|not|unable|afraid|an? (?:ai|language|assistant)|happy|here)"
    r"|i (?:apologi[sz]e|hope|can ?not|can't|don't|do not|need|will|should)|i'(?:ll|d)"
    r"|(?:sorry|sure|certainly|of course|okay|ok|alright|unfortunately|hmm+|wait|however|hello|hi)(?=[,.!]|$)"
    r"|sorry|let me|let's|let us|please|thank you|feel free|hope (?:this|that)|as an ai|as a language model"
    r"|here(?:'s| is| are) (?:a|an|the|some|\d+|\w+ features)|(?:would|do|can|could) you|if you(?:'d| would| need)"
    r"|the user|(?:these|those) (?:features|are (?:just |only )?(?:some|the|a few))"
    r"|(?:word|definition|note|answer)(?=:)"
    r"|(?:es )?tut mir leid|entschuldigung|hier sind (?:einige|die|\d+)|ich hoffe|ich kann|lass(?:en sie)? (?:es )?mich"
    r"|lo siento|aquí (?:tienes|hay|están)|espero que|no puedo|avísame"
    r"|(?:je suis )?désolée?|voici|j'espère|je ne peux|n'hésite[zs]?"
    r"|mi dispiace|ecco|spero che|non posso|fammi sapere"
    r"|het spijt me|hier zijn|ik hoop|ik kan|laat (?:het )?me)(?!\w)"
)
_REASONING_TAG = re.compile(r"[<\[]/?think(?:ing)?[>\]]")
_ARTICLES = frozenset("a an the ein eine der die das un una uno une el la le il een de het".split())  # noqa: SIM905
_COPULAS = frozenset("is are it it's they ist sind es son est sont è sono zijn".split())  # noqa: SIM905
_KINDS_OF = re.compile(r"\b(?:type|kind|sort|form)s? of\b")
_UNFINISHED = re.compile(r"(?:is|are|has|have)(?: an?| the)?|an?|the")


def fault_of(phrase: str, word: str) -> str:
    """Return why the phrase is no feature of the word, to follow "it", or "" if it may be one."""
    if len(phrase) > MAX_LABEL_LENGTH:
        return f"is longer than {MAX_LABEL_LENGTH} characters"
    return _fault_for_any_word(phrase) or ("only repeats the word" if only_repeats(phrase, word) else "")


@lru_cache(maxsize=100_000)
def _fault_for_any_word(phrase: str) -> str:
    if not any(map(str.isalnum, phrase)) or _UNFINISHED.fullmatch(label_key(phrase).rstrip(".")):
        return "says nothing"
    return "speaks to the reader" if is_chat(phrase) else ""


def is_chat(text: str) -> bool:
    """Whether the text is an apology, an offer or a trace of reasoning."""
    text = label_key(text).lstrip('*(¡¿"“ ')
    return bool(_CHAT.match(text) or _REASONING_TAG.search(text))


def only_repeats(phrase: str, word: str) -> bool:
    """Whether a phrase is like "a tree is a tree". An orange's "is orange" and a cork's "made of cork" are not."""
    if not word or word.lower() not in phrase.lower():
        return False
    text, word = _KINDS_OF.sub("a", label_key(phrase).rstrip(".")), label_key(word)
    rest, mentions = re.subn(rf"\b{re.escape(word)}(?:e?s)?\b", " ", text)
    others = set(rest.split())
    if not mentions or not others <= _ARTICLES | _COPULAS:
        return False
    before = text.rpartition(word)[0].split()
    if before and before[-1] in _ARTICLES:
        return True
    return (text == word or mentions > 1) and "adj" not in dictionary().get(word, {})
