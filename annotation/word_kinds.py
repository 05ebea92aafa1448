"""Keeps each word's kind, and finds the words that are of another kind than the norms' concepts."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet

from annotation.languages.catalogue import base_language
from annotation.languages.english import is_mass_noun
from modelling.coder.language_detection import detect_other_language
from modelling.project_spaces.opening import web_space
from modelling.project_spaces.word_language import other_language
from modelling.spaces import DEFAULT_SPACE, Space
from modelling.word_kinds.guessing import guess_kinds
from norms import bulk
from norms.labels import CONCRETE_KINDS, WordKind, kinds_named, label_key
from norms.models import Concept, Entry, Project

# The norms have a kind if so many of their concepts are of it. A few may only have been guessed wrongly.
FEWEST_OF_A_KIND = 10
# In small norms the first share is enough, and in large ones the second is needed.
ENOUGH_SHARE, LEAST_SHARE = 0.2, 0.01
# Imported concepts are all taken for objects if this share of them are guessed to be.
ALL_OBJECTS = 0.95
_KIND_COLUMN = re.compile(r"kind|(?:dom )?pos|part of speech|word class")
_BATCH = 900


def guess_missing_kinds(project: Project) -> dict[int, str]:
    """Give a kind to each word that has none, and return those by the word's id.

    Without English and its vectors, only a kind that the word's list states is given.
    """
    missing = list(project.concepts.filter(kind="").order_by("pk"))
    if not missing:
        return {}
    space = web_space(DEFAULT_SPACE) if _is_english(project) else None
    ids_by_kind = defaultdict(list)
    # New words may be of other kinds than the imported concepts, so each group is a list of its own.
    for concepts in ([each for each in missing if each.added], [each for each in missing if not each.added]):
        for concept, kind in zip(concepts, _kinds_of(concepts, space), strict=True):
            if kind:
                ids_by_kind[kind].append(concept.pk)
    with transaction.atomic():
        for kind, ids in ids_by_kind.items():
            for batch in bulk.batches(ids, _BATCH):
                Concept.objects.filter(pk__in=batch, kind="").update(kind=kind)
    return {pk: kind for kind, ids in ids_by_kind.items() for pk in ids}


def described_concepts(project: Project) -> QuerySet[Concept]:
    return project.concepts.active().filter(Exists(Entry.objects.filter(concept=OuterRef("pk"), is_true=True)))


def lacking_kinds(known: QuerySet[Concept]) -> list[WordKind]:
    """Return the kinds that a model of these concepts knows too little of. None, if their own kinds are unknown."""
    counts = Counter(dict(known.order_by().values_list("kind").annotate(Count("pk"))))
    total = counts.total()
    if counts[""] * 2 >= total:
        return []
    needed = max(min(FEWEST_OF_A_KIND, ENOUGH_SHARE * total), LEAST_SHARE * total)
    concrete = sum(counts[kind] for kind in CONCRETE_KINDS)
    return [kind for kind in WordKind if (concrete if kind in CONCRETE_KINDS else counts[kind]) < needed]


def words_of_other_kinds(project: Project) -> QuerySet[Concept]:
    """Return the new words of a kind that the norms lack. Proposals for them would be wasted questions."""
    return project.concepts.active().filter(added=True, kind__in=lacking_kinds(described_concepts(project)))


def _is_english(project: Project) -> bool:
    languages = project.designs.latest_versions().values_list("language", flat=True)
    return all(base_language(code) == "en" for code in languages) and not other_language(project)


def _stated_kinds(concept: Concept) -> Collection[WordKind]:
    """Return the kinds that a column of the word's list, or else its sense, allows."""
    cells = [cell for name, cell in concept.extra.items() if _KIND_COLUMN.fullmatch(label_key(name))]
    return next(filter(None, (kinds_named(str(text)) for text in (*cells, concept.sense))), ())


def _kinds_of(concepts: list[Concept], space: Space | None) -> Sequence[str]:
    stated = [_stated_kinds(concept) for concept in concepts]
    if not (space and concepts) or detect_other_language(concept.word for concept in concepts):
        return [next(iter(own)) if len(own) == 1 else "" for own in stated]
    infos = [concept.info for concept in concepts]
    kinds = guess_kinds(infos, space, stated)
    # In norms of objects, the few exceptions are wrong guesses. "To pan … is made of metal" would be a false check.
    if not concepts[0].added and sum(kind in CONCRETE_KINDS for kind in kinds) >= ALL_OBJECTS * len(kinds):
        kinds = guess_kinds(infos, space, [own or CONCRETE_KINDS for own in stated])
    return [
        WordKind.MASS_NOUN if kind == WordKind.COUNT_NOUN and len(own) != 1 and is_mass_noun(concept.word) else kind
        for concept, kind, own in zip(concepts, kinds, stated, strict=True)
    ]
