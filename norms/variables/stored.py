"""The word variables that came with a project's files."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from django.db.models import QuerySet

from norms.formats.variables import WordCells
from norms.models import Concept, Observation, Project, Source, VariableRow
from norms.stimuli.variables import Join, Variables, cells_by_concept, keys_of, word_columns

_KEYS_AT_ONCE = 10_000
_FEW_CONCEPTS = 1000
_TYPED_WORDS = "typed words"


def variable_tables(project: Project) -> QuerySet[Source]:
    return project.sources.filter(report__has_key="new_values").order_by("pk")


def stored_variables(project: Project, concepts: Sequence[Concept], without: Collection[int] = ()) -> Variables:
    """Read the files of norms, the word lists and the attached tables, in that order, `without` these sources."""
    variables, sources = Variables(), list(project.sources.files().exclude(pk__in=without).order_by("pk"))
    for source in sources:
        if names := word_columns(source.columns):
            variables.add_texts(source.name, cells_by_concept(names, _cells_of_pairs(source, concepts)))
    names_of = {source.pk: source.name for source in sources}
    by_list: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    for concept in concepts:
        if concept.extra:
            # A concept of the norms has these columns from a later list, whose word was confirmed as this one.
            origin = names_of.get(concept.source_id or 0, _TYPED_WORDS) if concept.added else "a word list"
            by_list[origin][concept.label] = dict(sorted(concept.extra.items()))  # PostgreSQL keeps no order
    for origin, cells in by_list.items():
        variables.add_texts(origin, cells)
    for source in sources:
        if "new_values" in source.report:
            variables.add_rows(source.name, source.report["variables"], joined(source, concepts).rows)
    return variables


def _cells_of_pairs(source: Source, concepts: Sequence[Concept]) -> Iterator[tuple[str, dict[str, str]]]:
    labels = {concept.pk: concept.label for concept in concepts}
    wanted = {"concept__in": list(labels)} if len(labels) <= _FEW_CONCEPTS else {"concept__project": source.project_id}
    rows = Observation.objects.filter(norm_set=source.pk, **wanted)
    for concept, cells in rows.values_list("concept", "extra").iterator():
        if cells and concept in labels:
            yield labels[concept], cells


def joined(source: Source, concepts: Sequence[Concept]) -> Join:
    """Join a table to these concepts, reading only the rows that could be theirs."""
    infos = [concept.info for concept in concepts]
    keys = sorted({key for info in infos for key in keys_of(info)})
    rows = VariableRow.objects.filter(source=source).order_by("line").values_list(*WordCells._fields)
    batches = (rows.filter(key__in=keys[at : at + _KEYS_AT_ONCE]) for at in range(0, len(keys), _KEYS_AT_ONCE))
    return Join(infos, [*map(WordCells._make, chain.from_iterable(batches))])


def table_rows(source: Source) -> list[WordCells]:
    """Return all of an attached table's words, without their cells."""
    rows = source.variable_rows.order_by("line").values_list("label", "line")
    return [WordCells(label, line, ()) for label, line in rows.iterator()]
