"""Finding the phrases in text that no punctuation parts: "it flies has wings metal pilot".

Each gap between two words is judged by the grammar on either side. Where grammar leaves it open, as between "air" and
"travel", the words stay together only if the codebook or the word's other lists vouch for the pair.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from enum import IntEnum
from itertools import pairwise

from modelling.coder.english_grammar import VERBS, Tag, tag_words
from modelling.coder.languages import Language, common_words
from modelling.coder.text import join_words, words_of


class Gap(IntEnum):
    """How strongly a gap suggests that a new phrase begins."""

    CLOSED = 0
    UNLIKELY = 1
    OPEN = 2
    CERTAIN = 3


#: Two words are a fixed pair if they stand together in this share of the uses of the commoner one.
SHARE_OF_A_FIXED_PAIR = 0.34
LONGEST_PHRASE = 14
#: Someone who parts their list mostly does so throughout, so only a piece of this many words may hide several phrases.
LONG_PIECE = 6

_NEEDS_MORE = (
    *(Tag.DETERMINER, Tag.TO, Tag.BE, Tag.HAVE, Tag.MODAL, Tag.SUBJECT),
    *(Tag.CONJUNCTION, Tag.RELATIVE, Tag.QUALIFIER),
)
_FINITE = (Tag.BE, Tag.HAVE, Tag.MODAL)
_TAKES_TO = frozenset(["able", "easy", "hard", "way", "similar", "next", "close", "place", "ability", "fun", "good"])
_SUBJECT_NOUNS = frozenset(["people", "one", "someone", "person", "humans", "kids", "children", "women", "men", "some"])


class RunningText:
    """Splits the pieces of one word's lists."""

    def __init__(
        self,
        pieces: Iterable[str],
        language: Language,
        word: str,
        known_pairs: Container[tuple[str, str]],
        is_feature: Callable[[str], bool],
    ) -> None:
        """`known_pairs` are the stems that stand side by side in the codebook's wordings.

        `is_feature` says whether a lone word is by itself a likely feature of this word.
        """
        self._language, self._known_pairs, self._is_feature = language, known_pairs, is_feature
        self._name = {language.stem(part) for part in words_of(word)[-1:]}
        texts = [words_of(piece) for piece in pieces]
        stems = [[language.stem(part) for part in text] for text in texts]
        self._uses = Counter(stem for text in stems for stem in text)
        self._pairs = Counter(pair for text in stems for pair in pairwise(text))
        self._alone = Counter(text[0] for text in stems if len(text) == 1)
        self._small_words = language.function_words | language.negations | language.degrees or common_words(language)
        self._small_words |= {phrase[0] for phrase in language.rewrites if len(phrase) == 1}
        firsts = Counter(text[0] for text in texts if len(text) > 1)
        self._openers = {opening[0] for opening, kind in language.relations.items() if kind in ("is", "has")} or {
            first for first, count in firsts.items() if count >= 3 and first in self._small_words
        }

    def split(self, piece: str, *, is_whole_list: bool) -> list[str]:
        words = words_of(piece)
        least = Gap.OPEN if is_whole_list or len(words) >= LONG_PIECE else Gap.CERTAIN
        tags = tag_words(words) if self._language.code == "en" else None
        phrases, start = [], 0
        for place in range(1, len(words)):
            gap = self._english_gap(words, tags, start, place) if tags else self._gap(words, start, place)
            if not is_whole_list and gap is Gap.OPEN and tags and not self._ends_a_phrase(tags, start, place):
                continue
            if gap >= least or (place - start >= LONGEST_PHRASE and gap > Gap.CLOSED):
                phrases.append(join_words(words[start:place]))
                start = place
        return [*phrases, join_words(words[start:])]

    @staticmethod
    def _ends_a_phrase(tags: Sequence[Tag], start: int, place: int) -> bool:
        """In a parted list, nouns that follow each other are a compound, unless the piece has nothing else."""
        keywords = all(tag in (Tag.NOUN, Tag.ADJECTIVE, *VERBS) for tag in tags)
        return keywords or tags[place] is not Tag.NOUN

    def _is_fixed_pair(self, left: str, right: str) -> bool:
        pair = (self._language.stem(left), self._language.stem(right))
        together = self._pairs[pair]
        if pair in self._known_pairs:
            return True
        if self._alone[pair[0]] >= together:
            return False
        return together >= 2 and together >= SHARE_OF_A_FIXED_PAIR * max(self._uses[stem] for stem in pair)

    def _stands_alone(self, word: str) -> bool:
        return self._alone[self._language.stem(word)] > 0 or self._is_feature(word)

    def _gap(self, words: Sequence[str], start: int, place: int) -> Gap:
        """Judge a gap in a language whose grammar is unknown."""
        left, right = words[place - 1], words[place]
        if left in self._small_words or left[0].isdigit() or left in self._language.numbers:
            return Gap.CLOSED
        if right in self._openers:
            return Gap.OPEN
        if self._is_fixed_pair(left, right):
            return Gap.UNLIKELY
        if right in self._small_words:
            is_complete = place - start > 1 or self._stands_alone(left)
            return Gap.OPEN if is_complete and right not in self._language.conjunctions else Gap.UNLIKELY
        is_rare = min(self._uses[self._language.stem(word)] for word in (left, right)) == 1
        has_one_word = sum(word not in self._small_words for word in words[start:place]) == 1
        stands_alone = self._stands_alone(left) or self._stands_alone(right)
        return Gap.UNLIKELY if is_rare and has_one_word and not stands_alone else Gap.OPEN

    def _english_gap(self, words: Sequence[str], tags: Sequence[Tag], start: int, place: int) -> Gap:
        left, right, phrase = tags[place - 1], tags[place], tags[start:place]
        if left in _NEEDS_MORE or right is Tag.CONJUNCTION or words[place] == "of":
            return Gap.CLOSED
        if right is Tag.OBJECT:
            return Gap.OPEN if left is Tag.NOUN and words[place].startswith("some") else Gap.CLOSED
        # A qualifier belongs to what follows it: "usually has fur" begins a phrase, and "runs very fast" does not.
        head = next((at for at in range(place, len(tags)) if tags[at] is not Tag.QUALIFIER), place)
        right = tags[head]
        if right in (*_FINITE, Tag.VERB) and self._is_subject(words[start:place], phrase):
            return Gap.CLOSED
        if right in _FINITE:
            return Gap.UNLIKELY if words[head] in ("be", "being", "having", "get") else Gap.CERTAIN
        if right is Tag.SUBJECT:
            is_relative = words[place] == "you" and phrase[0] in (Tag.DETERMINER, Tag.OBJECT) and len(phrase) < 3
            return Gap.UNLIKELY if is_relative else Gap.CERTAIN if words[place] in ("it", "they") else Gap.OPEN
        if phrase == [Tag.OBJECT]:  # "something to ride", "someone who cooks"
            return Gap.CLOSED
        if right is Tag.RELATIVE:
            return Gap.UNLIKELY if Tag.VERB in phrase[-2:] or words[place] in ("when", "if") else Gap.OPEN
        if right is Tag.PARTICIPLE and tags[head + 1 : head + 2] in ([Tag.PREPOSITION], [Tag.TO]):
            return Gap.CERTAIN
        if right is not Tag.ADJECTIVE and self._is_fixed_pair(words[place - 1], words[place]):
            return Gap.UNLIKELY
        return Gap.UNLIKELY if self._continues(words, tags, start, place, right) else Gap.OPEN

    def _is_subject(self, words: Sequence[str], tags: Sequence[Tag]) -> bool:
        """Say whether the phrase so far is a subject that waits for its verb: "a zebra", "where people"."""
        if any(tag in (*_FINITE, Tag.VERB, Tag.PREPOSITION, Tag.PARTICIPLE) for tag in tags):
            return False
        is_named = words[-1] in _SUBJECT_NOUNS or self._language.stem(words[-1]) in self._name
        return is_named or words[0] in ("the", "its", "their", "your", "where", "when", "what")

    def _continues(self, words: Sequence[str], tags: Sequence[Tag], start: int, place: int, right: Tag) -> bool:
        """Say whether grammar expects a word of the class `right` to go on with the phrase."""
        word, left = words[place - 1], tags[place - 1]
        has_grammar = place - start > 1
        if right in (Tag.PARTICLE, Tag.ADVERB) and left in (*VERBS, Tag.OBJECT):
            return True
        if right is Tag.ADVERB and place + 1 == len(words):
            return True
        if right is Tag.TO:
            to_a_verb = tags[place + 1 : place + 2] == [Tag.VERB]
            return not to_a_verb or word in _TAKES_TO or left in (Tag.PARTICIPLE, Tag.OBJECT)
        if right in (Tag.PREPOSITION, Tag.PARTICLE):
            return left in VERBS or has_grammar or not self._stands_alone(word)
        if left in (Tag.PREPOSITION, Tag.PARTICLE):
            # "To sit on" is whole, so "soft" after it begins another phrase.
            is_stranded = has_grammar and tags[place - 2] is Tag.VERB and not words[place - 2].endswith("s")
            ends = right in (Tag.VERB, Tag.PARTICIPLE) or (right is Tag.ADJECTIVE and self._stands_alone(words[place]))
            return word in ("of", "for") or not ((is_stranded or left is Tag.PARTICLE) and ends)
        if left is Tag.ADVERB:
            return right in (Tag.ADJECTIVE, *VERBS) and not has_grammar
        if left in (Tag.VERB, Tag.GERUND):
            if right is Tag.DETERMINER:
                return True
            takes_an_object = has_grammar or (left is Tag.VERB and word.endswith("s"))
            is_whole = self._stands_alone(word) and (not has_grammar or self._stands_alone(words[place]))
            return takes_an_object and not is_whole and right in (Tag.NOUN, Tag.ADJECTIVE, Tag.GERUND)
        awaits_a_noun = self._awaits_a_noun(tags[start:place])
        if left in (Tag.ADJECTIVE, Tag.PARTICIPLE):
            if awaits_a_noun:
                return right in (Tag.NOUN, Tag.ADJECTIVE, Tag.GERUND, Tag.PARTICIPLE)
            return right is Tag.NOUN and Tag.BE not in tags[start:place] and not self._stands_alone(word)
        if left is Tag.OBJECT:
            return right in (Tag.ADJECTIVE, Tag.VERB) and tags[place - 2] is Tag.VERB and has_grammar
        # "Has a metal blade" goes on to its head, but a plural is one already.
        is_compound = has_grammar and tags[place - 2] is Tag.DETERMINER and not word.endswith("s")
        is_plural_after_a = is_compound and words[place - 2] in ("a", "an") and words[place].endswith("s")
        return right is Tag.NOUN and is_compound and not is_plural_after_a and not self._stands_alone(word)

    @staticmethod
    def _awaits_a_noun(phrase: Sequence[Tag]) -> bool:
        modifiers = (Tag.ADJECTIVE, Tag.PARTICIPLE, Tag.QUALIFIER, Tag.CONJUNCTION)
        before = next((tag for tag in reversed(phrase) if tag not in modifiers), None)
        return before in (Tag.DETERMINER, Tag.HAVE, Tag.PREPOSITION)
