"""The language that people answered in, and whether they saw pictures and definitions."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count, QuerySet

from annotation.coding.samples.frequencies import published_codes
from annotation.languages.catalogue import SHIPPED, base_language, language_name
from annotation.models import Assignment, Design, FeatureList, SampleWord, Stimulus, Vote
from norms.formats.report import counted
from publishing.paper import joined
from publishing.releases.facts import ReleaseFacts
from publishing.releases.references import Bibliography

_SHOWN = {Stimulus.PICTURE: "to a picture alone", Stimulus.BOTH: "to a word with its picture"}


class _Group(NamedTuple):
    """The votes or lists that were given under one design, to one picture or to none."""

    design: Design
    picture: int | None
    size: int


def presentation(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    codes = published_codes(SampleWord.objects.current(facts.project).values("concept"))
    lists = FeatureList.objects.filter(pk__in=codes.values("answer__feature_list"))
    votes = Vote.objects.counted().filter(rater__project=facts.project)
    designs = facts.project.designs.in_bulk()
    of_votes = _groups(votes, designs)
    groups = [*_groups(Assignment.objects.filter(feature_list__in=lists), designs), *of_votes]
    yield from _languages(groups)
    for stimulus, shown in _SHOWN.items():
        if given := [group for group in groups if group.picture and group.design.stimulus == stimulus]:
            yield f"People gave {_amount(given)} {shown}."
    if pictures := {group.picture for group in groups if group.picture}:
        recorded = facts.project.pictures.order_by("pk").values_list("pk", "licence")
        licences = Counter(licence for pk, licence in recorded if pk in pictures)
        terms = "; ".join(f"{licence or 'no licence recorded'}: {count:,}" for licence, count in licences.most_common())
        yield f"They saw {counted(len(pictures), 'picture')} in all ({terms})."
    hidden = [group for group in of_votes if not group.design.show_definitions]
    if hidden:
        yield f"The words’ definitions were hidden for {_amount(hidden)}."


def _groups(rows: QuerySet, designs: dict[int, Design]) -> list[_Group]:
    found = rows.filter(design__isnull=False).values_list("design", "picture").annotate(Count("pk")).order_by("design")
    return [_Group(designs[design], picture, size) for design, picture, size in found]


def _languages(groups: list[_Group]) -> Iterator[str]:
    languages = list(dict.fromkeys(group.design.language for group in groups))
    if all(base_language(language) == "en" for language in languages):
        return
    for language in languages:
        name, own = language_name(language), [group for group in groups if group.design.language == language]
        yield f"The study was run in {name}" + (f" for {_amount(own)}." if len(languages) > 1 else ".")
        if base_language(language) in SHIPPED:
            reworded = len({english for group in own for english in group.design.texts})
            apart = f", apart from {reworded:,} that we worded ourselves" if reworded else ""
            yield f"Its buttons and messages were Normsmith’s model-translated {name} texts{apart}."


def _amount(groups: list[_Group]) -> str:
    """Count the groups, as in “3 lists and 12 answers”."""
    sizes = Counter[str]()
    for group in groups:
        sizes[group.design.its_task.noun] += group.size
    return joined(counted(size, noun) for noun, size in sizes.items())
