"""Finds the concepts that a new word may be: those spelt like it, its singular or plural, or its right spelling."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from django.db.models import QuerySet

from annotation.models import SpellingFlag
from annotation.words.spelling import correction_of, singulars_of
from modelling.coder.english_frequencies import zipf_frequencies
from norms.formats import Word
from norms.formats.report import Report, listing, quoted
from norms.labels import label_key, make_label, named_sense
from norms.models import Concept, Project, WordMatch

# A project is English if half of its first words are at least this common in English. German ones reach about 1.5.
ENGLISH_ZIPF = 2.5
FEWEST_SAMPLED, MOST_SAMPLED = 20, 500


class ConceptIndex:
    """Finds the concepts that are spelt like a word."""

    def __init__(self, concepts: Iterable[Concept]) -> None:
        self.by_key: dict[str, Concept] = {}
        self._by_word: dict[str, list[Concept]] = defaultdict(list)
        for concept in concepts:
            self.add(concept)

    @classmethod
    def of(cls, project: Project) -> Self:
        return cls(project.concepts.defer("extra").order_by("pk"))

    def add(self, concept: Concept) -> None:
        self.by_key[concept.key] = concept
        self._by_word[label_key(concept.word)].append(concept)

    def spelt(self, word: str) -> list[Concept]:
        return self._by_word.get(label_key(word), [])

    def candidates(self, word: Word | WordMatch) -> list[Concept]:
        """Return the concepts that a word may be: `bat (animal)` may be a plain `bat`, but not `bat (baseball)`."""
        found = self.by_key.get(label_key(word.label))
        is_itself = found is not None and found.pk == getattr(word, "provisional_id", None)
        same_label = [found] if found and not is_itself else []
        same_word = self.spelt(word.word)
        if named_sense(word.sense):
            same_word = [] if same_label else [one for one in same_word if not named_sense(one.sense)]
        return same_label + [one for one in same_word if one is not found]

    def certain(self, word: Word) -> Concept | None:
        """Return the concept that the word is, where nothing about it suggests another sense."""
        if word.definition:
            same = (one for one in self.candidates(word) if label_key(one.definition) == label_key(word.definition))
            return next(same, None)
        return self.by_key.get(label_key(word.label))


class Doubts(NamedTuple):
    """Unsaved questions about words that cannot wait outside the project, since they have lists or were corrected."""

    matches: list[tuple[WordMatch, list[Concept]]]  # each with the concepts that it may be
    flags: list[SpellingFlag]

    def save(self) -> None:
        WordMatch.objects.bulk_create(match for match, _ in self.matches)
        SpellingFlag.objects.bulk_create(self.flags)

    def note_in(self, report: Report) -> None:
        senses = (f"{quoted(str(match))} could be {listing(map(str, found), 'or')}" for match, found in self.matches)
        report.note_any("New words that are spelt like a concept; say on the New words page if they are it", senses)
        spellings = (f"{quoted(str(flag.concept))} ({flag.suggestion})" for flag in self.flags)
        report.note_any("New words that may be misspelt or a concept's plural; settle them on that page", spellings)


def doubts_about(new: Sequence[Concept], known: Sequence[Concept]) -> Doubts:
    """Ask what would be asked of these words if they were typed. `known` are the other concepts, oldest first."""
    index, matches, others = ConceptIndex(concept for concept in known if not concept.withdrawn), [], []
    for concept in new:
        match = match_for(concept)
        if found := index.candidates(match):
            matches.append((match, found))
        else:
            others.append(concept)
    return Doubts(matches, flags_for(others, known))


def match_for(concept: Concept) -> WordMatch:
    copied = ("project_id", "label", "word", "sense", "definition", "source_id")
    return WordMatch(provisional=concept, **{name: getattr(concept, name) for name in copied})


def waiting_flags(project: Project) -> QuerySet[SpellingFlag]:
    flags = SpellingFlag.objects.filter(concept__project=project, concept__added=True, concept__withdrawn=False)
    return flags.select_related("concept").order_by("-pk")


def flags_for(new: Sequence[Concept], known: Sequence[Concept]) -> list[SpellingFlag]:
    """Return unsaved flags. `known` are the project's other concepts, oldest first."""
    known = [concept for concept in known if not concept.withdrawn]
    everything = [*known, *new]
    if not _is_english(everything):
        return []
    index, plurals = ConceptIndex(everything), defaultdict(list)
    for concept in known:
        for singular in singulars_of(label_key(concept.word)):
            plurals[singular].append(concept)
    flags = []
    for concept in new:
        word = label_key(concept.word)
        others = [one for singular in singulars_of(word) for one in index.spelt(singular)] + plurals.get(word, [])
        if others:
            flags.append(SpellingFlag(concept=concept, kind=SpellingFlag.Kind.PLURAL, suggestion=others[0].word))
        elif correction := correction_of(concept.word):
            flags.append(SpellingFlag(concept=concept, kind=SpellingFlag.Kind.MISSPELLING, suggestion=correction))
    return flags


def _is_english(concepts: Sequence[Concept]) -> bool:
    words = [label_key(concept.word).rpartition(" ")[2] for concept in islice(concepts, MOST_SAMPLED)]
    return len(words) < FEWEST_SAMPLED or bool(np.median(zipf_frequencies(words)) >= ENGLISH_ZIPF)


def duplicated_concept(flag: SpellingFlag) -> Concept | None:
    """Return the concept that the word would repeat once corrected, so that correcting it means withdrawing it."""
    concept = flag.concept
    others = Concept.objects.filter(project=concept.project_id).exclude(pk=concept.pk).order_by("withdrawn", "pk")
    if same_label := others.filter(key=label_key(make_label(flag.suggestion, concept.sense))).first():
        return same_label
    if flag.kind == SpellingFlag.Kind.PLURAL and not concept.sense:
        return others.filter(word=flag.suggestion).first()
    return None
