"""The example words in a listing task's instructions and practice."""

from typing import NamedTuple

from annotation.models import Design, Rater
from annotation.tasks.listing.words import listing_words
from norms.errors import UserError
from norms.labels import label_key

EXAMPLES_SHOWN = 2


class Example(NamedTuple):
    word: str
    features: list[str]


def parse_examples(text: str) -> list[Example]:
    """From lines of "word | feature; feature; feature"."""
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
    """Those that are not among the words to be listed, since they would give the answers away."""
    examples = parse_examples(text)
    asked = listing_words(design.project_id).filter(wanted__gt=0).values_list("concept__word", flat=True)
    taken = {label_key(word) for word in asked} if examples else set()
    return [example for example in examples if label_key(example.word) not in taken]


def examples_for(rater: Rater, design: Design) -> list[Example]:
    return _shown_to(rater, usable_examples(design, design.examples)[:EXAMPLES_SHOWN])


def practice_word_for(rater: Rater, design: Design) -> Example | None:
    return next(iter(_shown_to(rater, usable_examples(design, design.practice)[:1])), None)


def _shown_to(rater: Rater, examples: list[Example]) -> list[Example]:
    """Noted, so that this person is not asked about an example that becomes a word to list later on."""
    seen = sorted({*rater.examples_seen, *(label_key(example.word) for example in examples)})
    if seen != rater.examples_seen:
        rater.examples_seen = seen
        Rater.objects.filter(pk=rater.pk).update(examples_seen=seen)
    return examples
