"""A release's zip: its tables, and everything that a stranger needs to check, read and cite them."""

import hashlib
import json
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import IO, Any, NamedTuple

from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.text import slugify

from modelling.models import SuggestionSource
from norms.formats.writers.delimited import write_delimited
from norms.formats.writers.table import Column
from norms.models import Project, Source
from norms.progress import Progress
from norms.version import VERSION
from publishing.exports import (
    ExportOptions,
    answers,
    fitness,
    measures,
    norms,
    participants,
    published_words,
    records,
    votes,
)
from publishing.exports.credits import DEMO_WARNING, file_stem, marked
from publishing.exports.formats import TableMaker
from publishing.fitness.plots import paper_figure
from publishing.fitness.results import groups_to_print
from publishing.models import Release
from publishing.paper import FIGURE_FILE, joined
from publishing.releases.blocks import ReleasedBlock, released_blocks
from publishing.releases.facts import ReleaseFacts, describe_runs
from publishing.releases.methods import write_methods

FORMAT_VERSION = 1


class Part(NamedTuple):
    name: str
    description: str
    table: TableMaker
    key: tuple[str, ...] = ("concept", "feature")
    # For a part that is left out when it would be empty: the records that it lists.
    records: Callable[[Project, ExportOptions], QuerySet] | None = None

    def belongs_in(self, project: Project, options: ExportOptions) -> bool:
        return self.records is None or self.records(project, options).exists()


NORMS = Part("norms", "Every pair that is listed or verified as true, once.", norms.long_table)
REJECTED = Part(
    "rejected",
    "Every pair that was judged false. A listed one stands all the same, and is in norms.csv too.",
    norms.rejected_table,
)
_PARTS = [
    NORMS,
    REJECTED,
    Part("votes", "Every answer that a rater gave, in the order of arrival.", votes.vote_table, ()),
    Part(
        "participants",
        "Who took part through study links, in sums that identify nobody.",
        participants.summary_table,
        (),
        records=participants.participations,
    ),
    Part(
        "designs",
        "Each version of the design that raters answered under.",
        records.design_table,
        ("design_version",),
        records=records.used_designs,
    ),
    Part(
        "merges",
        "Each feature that was merged into another.",
        records.merge_table,
        ("feature",),
        records=records.selected_merges,
    ),
    Part(
        "listed_words",
        "Each word whose lists were coded here, with its number of listers and its threshold.",
        published_words.published_word_table,
        ("concept",),
        records=published_words.published_words,
    ),
    Part(
        "listed_word_cosines",
        "Each word that was listed here, with every concept whose cosine with it is above 0, nearest first.",
        published_words.cosine_table,
        ("concept", "other_concept"),
        records=published_words.standing_words,
    ),
    Part(
        "new_word_binary_cosines",
        f"Each new word with its nearest {published_words.MOST_NEIGHBOURS:,} concepts at most, by their true features.",
        published_words.binary_cosine_table,
        ("concept", "other_concept"),
        records=published_words.words_beside_withheld,
    ),
    Part(
        "answers",
        "From raw answer to final feature. A pair’s frequency is its number of different participants here, "
        "under the threshold too. A withheld answer has no text.",
        answers.released_answer_table,
        (),
        records=answers.released_answers,
    ),
    Part(
        "concepts",
        "Each concept whose rows are here, with its measures and word variables.",
        measures.concept_table,
        ("concept",),
    ),
    Part(
        "pictures",
        "Each picture that people answered to, with its credit. The pictures themselves are not in the release.",
        records.picture_table,
        ("concept", "picture_sha256"),
        records=records.shown_pictures,
    ),
    Part("features", "Each feature, with its measures.", measures.feature_table, ("feature",)),
    Part("measures", "The measures of each true pair.", measures.pair_table),
    Part("fitness", "How far the new words are comparable with the imported concepts.", fitness.fitness_table, ()),
    Part(
        "calibration",
        "What was collected here for imported concepts, to compare the two sets. It is not in the norms, except for a "
        "word whose `in_norms` is true in listed_words.csv.",
        fitness.calibration_table,
        records=fitness.calibration_entries,
    ),
]


class _Archive(zipfile.ZipFile):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, "w")
        self.checksums: dict[str, str] = {}
        self.made_at = timezone.now()

    def add(self, name: str, chunks: Iterable[bytes]) -> None:
        digest, info = hashlib.sha256(), zipfile.ZipInfo(name, self.made_at.timetuple()[:6])
        info.compress_type, info.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
        with self.open(info, "w", force_zip64=True) as member:
            for chunk in chunks:
                digest.update(chunk)
                member.write(chunk)
        self.checksums[name] = digest.hexdigest()

    def add_json(self, name: str, value: object) -> None:
        self.add(name, [json.dumps(value, ensure_ascii=False, indent=2, sort_keys=True).encode(), b"\n"])


def release_stem(release: Release) -> str:
    name = ".".join(filter(None, map(slugify, release.name.split(".")))) or f"release-{release.pk}"
    return f"{file_stem(release.project)}-{name}"


def release_options(release: Release) -> ExportOptions:
    return ExportOptions(collected_only=release.collected_only, shareable_only=True)


def write_package(release: Release, file: IO[bytes], progress: Progress) -> dict[str, Any]:
    """Write the zip, and return what the release's page shows. Call it inside `snapshot_read`."""
    project = Project.objects.get(pk=release.project_id)
    options = release_options(release)
    blocks = released_blocks(project, release.blocks, options)
    parts = [part for part in _PARTS if part.belongs_in(project, options)]
    parts += [part for block in blocks for part in _block_parts(block)]
    with _Archive(file) as archive:
        resources = []
        for done, part in enumerate(parts):
            progress(f"Writing {part.name}.csv", done, len(parts) + 1)
            table = marked(part.table(project, options), project)
            archive.add(f"{part.name}.csv", write_delimited(table))
            resources.append(_resource(part, table.columns, archive))
        progress("Describing the data", len(parts), len(parts) + 1)
        facts = ReleaseFacts(project, options, blocks)
        summary = _summary(facts)
        _add_documents(archive, release, facts, resources, summary)
        archive.add("SHA256SUMS", [f"{digest}  {name}\n".encode() for name, digest in archive.checksums.items()])
    return {**summary, "files": archive.namelist()}


def _block_parts(block: ReleasedBlock) -> list[Part]:
    of_block = f"the block “{block.name}”"
    parts = [
        Part(
            block.stem,
            f"The cells of {of_block}. Those that the model gave are predictions, and no norms.",
            lambda *_: block.cell_table(),
        ),
        Part(
            f"{block.stem}_cosines",
            f"Every two words of {of_block}, with their cosine.",
            lambda *_: block.cosine_table(),
            ("concept", "other_concept"),
        ),
    ]
    if block.audit:
        parts.append(Part(f"{block.stem}_audit", f"The closing audit of {of_block}.", lambda *_: block.audit_table()))
    return parts


def _summary(facts: ReleaseFacts) -> dict[str, Any]:
    methods = write_methods(facts)
    notices = [f"This release leaves out {joined(facts.left_out)}."] if facts.left_out else []
    notices += filter(None, [answers.unread_notice(facts.project)])
    notices += [notice for block in facts.blocks for notice in block.notices]
    paper = {"methods": methods.text, "blocks": list(map(asdict, methods.blocks)), "references": methods.references}
    return {**facts.summary(), **paper, "notices": notices}


def _resource(part: Part, columns: Iterable[Column], archive: _Archive) -> dict[str, Any]:
    path = f"{part.name}.csv"
    schema: dict[str, Any] = {"fields": [column._asdict() for column in columns], "missingValues": [""]}
    return {
        "profile": "tabular-data-resource",
        "name": part.name,
        "path": path,
        "description": part.description,
        "format": "csv",
        "mediatype": "text/csv",
        "encoding": "utf-8",
        "dialect": {"delimiter": ",", "skipInitialSpace": False},
        "bytes": archive.getinfo(path).file_size,
        "hash": f"sha256:{archive.checksums[path]}",
        "schema": schema | ({"primaryKey": list(part.key)} if part.key else {}),
    }


def _add_documents(
    archive: _Archive, release: Release, facts: ReleaseFacts, resources: list[dict], summary: dict[str, Any]
) -> None:
    project = facts.project
    context = {"release": release, "project": project, "facts": facts, "resources": resources, **summary}
    context |= {"made_at": archive.made_at, "demo_warning": DEMO_WARNING, "binary_warning": measures.BINARY_WARNING}
    for name in ("README.md", "codebook.md", "methods.md"):
        archive.add(name, [render_to_string(f"releases/package/{name}", context).encode()])
    if groups_to_print(facts.fitness):
        archive.add(FIGURE_FILE, [paper_figure(facts.fitness)])
    archive.add_json("runs.json", describe_runs(project))
    descriptor = {
        "profile": "tabular-data-package",
        "name": release_stem(release),
        "title": project.name,
        "version": release.name,
        "description": "\n\n".join(filter(None, [project.description, release.notes, summary["methods"]])),
        "created": f"{archive.made_at:%Y-%m-%dT%H:%M:%SZ}",
        "citation": project.citation,
        "terms": project.terms,
        "sources": [_describe_source(credit.source) for credit in [*facts.credits, *facts.answer_credits]],
        "suggestion_sources": [_describe_suggester(one.source) for one in facts.suggesters],
        "references": summary["references"],
        "resources": resources,
        "normsmith": {
            "format": FORMAT_VERSION,
            "version": VERSION,
            "additions_only": release.collected_only,
            "left_out": facts.left_out,
            "collected_only": release.collected_only,
        },
    }
    archive.add_json("datapackage.json", {key: value for key, value in descriptor.items() if value})


def _describe_source(source: Source) -> dict[str, Any]:
    fields = ("name", "sha256", "citation", "terms", "shareable", "model_written")
    return {"title": source.name} | {field: getattr(source, field) for field in fields}


def _describe_suggester(source: SuggestionSource) -> dict[str, Any]:
    fields = ("kind", "files", "citations", "terms", "shareable", "model_written")
    return {"title": str(source)} | {field: getattr(source, field) for field in fields}
