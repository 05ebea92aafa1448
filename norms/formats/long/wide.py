"""The word that each question of a survey asks about, where only the question's text names it."""

from collections import defaultdict
from collections.abc import Iterator

_LONGEST_WORD, _LONGEST_QUESTION = 3, 120  # in words
_AROUND_A_WORD = "\"'“”„‘’«»*:.,?!"

Frame = tuple[str, str]  # the text before a word, and the text after it


def words_in_questions(questions: dict[str, list[str]]) -> dict[str, str]:
    """Given the texts of each question's boxes, find the most questions that read the same but for one word."""
    fillers: dict[Frame, dict[str, str]] = defaultdict(dict)
    for key, texts in questions.items():
        for frame, word in _frames(_question_text(texts)):
            fillers[frame][key] = word
    sizes = {frame: size for frame, words in fillers.items() if (size := len(set(words.values()))) > 1}
    # Questions that are nothing but a word come last, as any short question passes for one.
    best = max(sizes, key=lambda frame: (any(frame), sizes[frame], len("".join(frame))), default=None)
    return {} if best is None else fillers[best]


def _question_text(texts: list[str]) -> str:
    """A box's text is its question's, a dash, and its own label."""
    return texts[0].rpartition(" - ")[0] or texts[0] if len(texts) > 1 else texts[0]


def _frames(text: str) -> Iterator[tuple[Frame, str]]:
    tokens = text.split()[-_LONGEST_QUESTION:]
    # "A" becomes "an" before some words, and is the same question.
    same = ["a" if token.lower() == "an" else token.lower() for token in tokens]
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + _LONGEST_WORD, len(tokens)) + 1):
            if word := " ".join(tokens[start:end]).strip(_AROUND_A_WORD):
                yield (" ".join(same[:start]), " ".join(same[end:])), word
