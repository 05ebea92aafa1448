"""A file of norms or judgements becomes a norm set, which keeps all its rows."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count

from annotation.coding.samples.entries import renew_entries
from annotation.models import Design
from annotation.rule import VERDICTS, State, Tally, decide
from annotation.tasks.verifying.suggested.features import credit_imported
from annotation.tasks.verifying.verdicts import drop_unseen, is_known
from norms import bulk, mcrae
from norms.formats import NormTable, Pair
from norms.formats.cells import whole_number
from norms.formats.limits import collector_paused
from norms.formats.report import Report, counted, quoted
from norms.formats.votes import Rule, VoteCounts
from norms.history import record
from norms.labels import label_key, split_sense_number
from norms.models import Concept, Entry, Feature, NormSet, Observation, Origin, Project, SetConcept
from norms.models.entries import FROM_A_FILE
from norms.projects.actions import create_project, find_project, lock_project
from norms.sets.listers import STANDARD_LISTERS
from norms.sets.summary import get_set, named_sets
from norms.sources import Provenance
from workflows.sets import study_continued

_VOTE_COLUMNS = ("yes", "no", "unsure", "round")
_COLUMNS = (
    *("concept_id", "feature_id", "norm_set_id", "origin", "is_true", "frequency", "line", "type", "extra"),
    *_VOTE_COLUMNS,
    *("estimate", "estimate_low", "estimate_high"),
)
_SIZE_COLUMNS = ("listers", "reference_listers")
_CONCEPT_COLUMNS = ("label", "key", "word", "sense", "definition", "added")
_DEMO_COLUMN = "sample_note"  # marks every export of the model-written demo project
# Neither McRae nor CSLB lets others pass their norms on. A copy has their columns, and an export names their file.
_RESTRICTED_FILES = {mcrae.FILE_NAME, "CONCS_FEATS_concstats_brm.txt", "norms.dat"}
_RESTRICTED_COLUMNS = [{"WB_Maj", "Phon_1st"}, {"feature alternatives", "participant list"}]
_LARGE_IMPORT = 5000


class Overlap(NamedTuple):
    """What stands for the concepts that another set lists too. By default, the older set does."""

    stands: bool = False
    continues: str = ""  # the name of the set whose study this file is a later part of


OLDER_STANDS = Overlap()


@dataclass
class Additions:
    """What a table would add to a project. A preview shows this, and an import stores it."""

    table: NormTable
    # The ids of the table's labels that the project has already.
    concept_ids: dict[str, int]
    feature_ids: dict[str, int]
    same_as: NormSet | None = None  # a set with exactly these rows
    # For each concept that the table lists and for which other sets stand already, their ids.
    overlapping: dict[int, list[int]] = field(default_factory=dict)
    restored: list[int] = field(default_factory=list)  # withdrawn words
    new_pairs: int = 0  # those that the norms lack, and will get
    notes: Report = field(default_factory=Report)

    def report(self, project: Project) -> dict:
        table = self.table
        shared = Counter(pk for ids in self.overlapping.values() for pk in ids)
        sets = named_sets(project).items() if shared else ()
        return {
            "concepts": len(table.concepts),
            "features": len(table.features),
            "pairs": _count(table.pairs),
            "verified": sum(pair.verdict is True for pair in table.pairs),
            "rejected": sum(pair.verdict is False for pair in table.pairs),
            "new_concepts": len(table.concepts) - len(self.concept_ids),
            "new_features": len(table.features) - len(self.feature_ids),
            "new_pairs": self.new_pairs,
            "is_new": self.same_as is None,
            "overlapping_concepts": len(self.overlapping),
            "overlapping_sets": [
                {"name": name, "concepts": shared[each.pk], "is_file": each.is_file}
                for name, each in sets
                if each.pk in shared
            ],
            "layout": table.outline.layout,
            "sheet": table.outline.sheet,
            "columns": list(table.extra_columns),
            "warnings": table.warnings + self.notes.warnings,
        }

    def ids_of(self, pair: Pair) -> tuple[int, int]:
        return self.concept_ids.get(pair.concept, 0), self.feature_ids.get(pair.feature, 0)


def vote_rule(project: Project | None) -> Rule:
    """Return how the project decides a pair from a file's votes or, for None, how a new project would."""
    needed = (Design.of(project) if project else Design()).answers_needed

    def verdict(votes: VoteCounts) -> bool | None:
        # Nobody else can be asked, so the file's votes are the most that the pair will get.
        state = decide(Tally(*votes), needed=needed, most=sum(votes)).state
        return state == State.ACCEPTED if state in VERDICTS else None

    return verdict


def additions_to(project: Project, table: NormTable, overlap: Overlap = OLDER_STANDS) -> Additions:
    notes = Report()
    concept_ids = _known(table.concepts, project.concepts.values_list("key", "pk", "label"), "concept", notes)
    feature_ids = _known(table.features, project.features.values_list("key", "pk", "label"), "feature", notes)
    additions = Additions(table, concept_ids, feature_ids, new_pairs=_count(table.pairs), notes=notes)
    if not concept_ids:
        return additions
    if same := _set_with_same_rows(project, additions):
        notes.note(f"The project already has exactly these rows, from {quoted(same.name)}")
        additions.same_as, additions.new_pairs = same, 0
        return additions
    withdrawn = dict(project.concepts.filter(withdrawn=True).values_list("pk", "label"))
    additions.restored = [pk for pk in concept_ids.values() if pk in withdrawn]
    restored = sorted(withdrawn[pk] for pk in additions.restored)
    notes.note_any("Withdrawn words that come back with this file", map(quoted, restored))
    _compare_with_norms(project, additions, overlap)
    return additions


@transaction.atomic
def import_to_named_project(
    *, name: str, table: NormTable, provenance: Provenance, by: User | None, overlap: Overlap = OLDER_STANDS
) -> tuple[Project, dict]:
    project = find_project(name) or create_project(name=name, by=by)
    return project, import_table(project=project, table=table, provenance=provenance, by=by, overlap=overlap)


@transaction.atomic
@collector_paused()
def import_table(
    *, project: Project, table: NormTable, provenance: Provenance, by: User | None, overlap: Overlap = OLDER_STANDS
) -> dict:
    """Store the table as a set, all or none, and report. Rows that the project has as a set leave no trace."""
    lock_project(project)
    additions = additions_to(project, table, overlap)
    report = additions.report(project)
    if additions.same_as:
        return report
    if _DEMO_COLUMN in table.extra_columns:
        project.is_demo = True
        project.save(update_fields=["is_demo"])
    if provenance.shareable is None and _is_restricted(table):
        provenance = replace(provenance, shareable=False)
    norm_set = NormSet.objects.create(
        **provenance.source_fields(project, by, {**report, "restored": additions.restored}),
        continues_id=study_continued(get_set(project, overlap.continues)) if overlap.continues else None,
    )
    _store_concepts(project, additions, norm_set, overlap)
    _store_features(project, additions)
    bulk.insert_rows(Observation, _COLUMNS, _rows(project, additions, norm_set))
    is_large = len(table.pairs) > _LARGE_IMPORT
    if is_large:
        bulk.refresh_statistics(Concept, Feature, SetConcept, Observation)
    renew_entries(set(additions.concept_ids.values()))
    if is_large:
        bulk.refresh_statistics(Entry)
    drop_unseen(project.proposals.filter(is_known(), state=State.PAUSED))
    credit_imported(project)
    record(project, by, f"imported {counted(report['pairs'], 'pair')} from {norm_set.name}")
    return {**report, "shareable": norm_set.shareable}


def _is_restricted(table: NormTable) -> bool:
    columns = set(table.extra_columns)
    if any(names <= columns for names in _RESTRICTED_COLUMNS):
        return True
    return "source" in columns and any(table.cell(pair, "source") in _RESTRICTED_FILES for pair in table.pairs)


def _set_with_same_rows(project: Project, additions: Additions) -> NormSet | None:
    pairs = additions.table.pairs
    sizes = Observation.objects.filter(FROM_A_FILE, norm_set__project=project).values_list("norm_set")
    candidates = [pk for pk, size in sizes.annotate(Count("pk")) if size == len(pairs)]
    rows = {(*additions.ids_of(pair), pair.verdict, pair.frequency) for pair in pairs} if candidates else set()
    for pk in candidates:
        stored = Observation.objects.filter(norm_set=pk).values_list(
            "concept", "feature", "origin", "is_true", "frequency"
        )
        theirs = {
            (concept, feature, None if origin == Origin.LISTED else is_true, frequency)
            for concept, feature, origin, is_true, frequency in stored
        }
        if theirs == rows:
            return NormSet.objects.get(pk=pk)
    return None


def _compare_with_norms(project: Project, additions: Additions, overlap: Overlap) -> None:
    table, notes = additions.table, additions.notes
    listed = {additions.concept_ids.get(pair.concept): pair.concept for pair in table.pairs if pair.verdict is None}
    study = study_continued(get_set(project, overlap.continues)) if overlap.continues else None
    standing = SetConcept.objects.filter(norm_set__project=project, stands=True)
    joined = set()
    for concept, norm_set, continued in standing.values_list("concept", "norm_set", "norm_set__continues"):
        if concept in listed:
            additions.overlapping.setdefault(concept, []).append(norm_set)
            if overlap.stands or study == (continued or norm_set):
                joined.add(concept)
    aside = additions.overlapping.keys() - joined
    notes.note_any(
        "Another set lists these concepts too and goes on standing for them; this file’s rows are kept beside it",
        map(quoted, sorted(listed[concept] for concept in aside)),
    )
    kept = dict(project.features.merged().values_list("pk", "merged_into"))
    entries = Entry.objects.filter(concept__project=project)
    rows = entries.values_list("concept", "feature", "origin", "judgement__is_true").iterator(20_000)
    known = {(concept, feature): (origin, verdict) for concept, feature, origin, verdict in rows}
    new = []
    for pair in table.pairs:
        concept, feature = additions.ids_of(pair)
        origin, verdict = known.get((concept, kept.get(feature) or feature), (None, None))
        if pair.verdict is None:
            if origin != Origin.LISTED and concept not in aside:
                new.append(pair)
        elif verdict is None:
            new.append(pair)
            if origin and not pair.verdict:
                notes.note("Judged false though listed; the listed row stands, and the conflict is shown", pair.text)
        elif verdict != pair.verdict and not study:
            heading = "The project has another verdict for these pairs, which stands"
            notes.note(heading, f"{pair.text} on line {pair.line}")
    additions.new_pairs = _count(new)


def _store_concepts(project: Project, additions: Additions, norm_set: NormSet, overlap: Overlap) -> None:
    table, ids = additions.table, additions.concept_ids
    listed = {pair.concept for pair in table.pairs if pair.verdict is None}
    for batch in bulk.batches(additions.restored, _LARGE_IMPORT):
        Concept.objects.filter(pk__in=batch).update(withdrawn=False)
    new = (_concept_row(table, label, added=label not in listed) for label in table.concepts if label not in ids)
    bulk.insert_like(Concept(project=project, source=norm_set), _CONCEPT_COLUMNS, new)
    ids.update(project.concepts.filter(source=norm_set).values_list("label", "pk"))
    for batch in bulk.batches(additions.overlapping if overlap.stands else (), _LARGE_IMPORT):
        SetConcept.objects.filter(concept__in=batch).update(chosen=False)
    listers = STANDARD_LISTERS if mcrae.is_theirs(norm_set) else None
    places = ([ids[label], *table.sizes.get(label, (listers, None))] for label in table.concepts if label in listed)
    bulk.insert_like(SetConcept(norm_set=norm_set, chosen=overlap.stands), ["concept_id", *_SIZE_COLUMNS], places)


def _concept_row(table: NormTable, label: str, *, added: bool) -> tuple:
    info = table.concept_info(label)
    word, sense = (added and split_sense_number(label) and split_sense_number(info.word)) or (info.word, info.sense)
    return label, label_key(label), word or label, sense, info.definition, added


def _store_features(project: Project, additions: Additions) -> None:
    table, ids = additions.table, additions.feature_ids
    infos = [table.feature_info(label) for label in table.features if label not in ids]
    new = ((info.label, label_key(info.label), info.wording, info.type) for info in infos)
    bulk.insert_like(Feature(project=project), ("label", "key", "wording", "type"), new)
    stored = dict(project.features.values_list("label", "pk"))
    ids.update((info.label, stored[info.label]) for info in infos)


def _rows(project: Project, additions: Additions, norm_set: NormSet) -> Iterator[tuple]:
    types = dict(project.features.values_list("pk", "type"))
    names = additions.table.extra_columns
    is_export = "origin" in additions.table.outline.roles
    listed, verified, no_votes = Origin.LISTED.value, Origin.VERIFIED.value, (None,) * len(_VOTE_COLUMNS)
    for pair in additions.table.pairs:
        feature = additions.feature_ids[pair.feature]
        extra = {name: cell for name, cell in zip(names, pair.extra, strict=False) if cell}
        yield (
            additions.concept_ids[pair.concept],
            feature,
            norm_set.pk,
            listed if pair.verdict is None else verified,
            pair.verdict is not False,
            pair.frequency,
            pair.line or None,
            "" if pair.type == types[feature] else pair.type,
            json.dumps(extra, ensure_ascii=False) if extra else None,
            *(_votes(pair, extra) if pair.votes or (is_export and extra) else no_votes),
            *additions.table.estimate(pair),
        )


def _votes(pair: Pair, extra: dict[str, str]) -> list[int | None]:
    """Return the counts that decided the pair, or that Normsmith's own export gives it."""
    if pair.votes:
        return [*pair.votes, None]
    cells = [extra.get(name, "") if pair.verdict is not None else "" for name in _VOTE_COLUMNS]
    return list(map(whole_number, cells))


def _known(labels: list[str], stored: Iterable[tuple[str, int, str]], what: str, report: Report) -> dict[str, int]:
    by_key = {key: (pk, label) for key, pk, label in stored}
    ids = {}
    for label in labels:
        if found := by_key.get(label_key(label)):
            ids[label] = found[0]
            if found[1] != label:
                report.note(
                    f"Read as {what}s that the project spells differently", f"{quoted(label)} as {quoted(found[1])}"
                )
    return ids


def _count(pairs: list[Pair]) -> int:
    """Count the pairs. One that is both listed and verified counts once."""
    verified = {pair[:2] for pair in pairs if pair.verdict is not None}
    return len(pairs) - sum(pair.verdict is None and pair[:2] in verified for pair in pairs) if verified else len(pairs)
