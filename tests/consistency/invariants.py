"""What must hold after any action. A new page, export or paragraph that shows a count gets a function in INVARIANTS."""

import io
import re
from collections import Counter, defaultdict
from itertools import combinations

import openpyxl
from django.db import connection
from django.urls import reverse

from annotation.coding.groups import word_groups
from annotation.models import OfflineQuestion, Question, Vote
from annotation.tasks.verifying.question_counts import judged_for_a_block
from norms.jobs import job_models
from norms.models import Entry
from norms.sets.entries import derive_entries
from publishing.exports import ExportOptions
from publishing.exports.answers import released_answer_table
from publishing.releases.facts import ReleaseFacts
from publishing.releases.methods import write_methods
from tests.consistency import recomputing
from tests.exports.exported import by_pair, exported, rows_of

KINDS = ("listed", "verified", "rejected")


def kind_of(row):
    return "rejected" if row["origin"] == "verified" and row["verdict"] == "false" else row["origin"]


def is_listed_here(row):
    return row["source"].startswith("sample version")


def numbers(pattern, text):
    found = re.search(pattern, text)
    return [int(number.replace(",", "")) for number in found.groups()] if found else [0] * re.compile(pattern).groups


class Observed:
    """The project as its users see it at one moment. The long table is what everything else is compared with."""

    def __init__(self, lab):
        self.lab, self.project = lab, lab.project
        self._tables = {}
        self.pairs = by_pair(exported(self.project, include_false=True))
        self.kinds = {pair: kind_of(row) for pair, row in self.pairs.items()}
        self.true_pairs = {pair for pair, kind in self.kinds.items() if kind != "rejected"}
        self.totals = self.counts(lambda concept, feature: True)

    def counts(self, is_wanted):
        found = Counter(kind for pair, kind in self.kinds.items() if is_wanted(*pair))
        return [found[kind] for kind in KINDS]

    def of_concept(self, label):
        return self.counts(lambda concept, _: concept == label)

    def of_feature(self, label):
        return self.counts(lambda _, feature: feature == label)

    def page(self, name, *ids):
        response = self.lab.browser.get(reverse(name, args=[self.project.slug, *ids]))
        assert response.status_code == 200
        return response

    def table(self, format, separator=",", **options):
        key = (format, *options.items())
        if key not in self._tables:
            self._tables[key] = rows_of(exported(self.project, format, **options), separator)
        return self._tables[key]

    @property
    def votes(self):
        return self.table("votes")


def overview_agrees(seen):
    text = seen.page("project").text
    shown = numbers(r"Listed pairs</dt><dd>(\d+)", text) + numbers(r"Verified true</dt><dd>(\d+)<small>(\d+)", text)
    assert shown == seen.totals
    sizes = [len(seen.table("concepts")), len(seen.table("features"))]
    assert numbers(r"Concepts</dt><dd>(\d+)<small>(\d+)", text) == sizes
    assert numbers(r"Open questions</dt><dd>(\d+)", text) == [seen.lab.api.json("GET", "verdicts?state=open")["count"]]


def words_page_agrees(seen):
    page = seen.page("words")
    for row in page.context["rows"]:
        assert [getattr(row["counts"], kind) for kind in KINDS] == seen.of_concept(row["concept"].label)
        assert not row["counts"].listed or f">{row['counts'].listed} listed<" in page.text


def tables_agree(seen):
    for name, counts_of in [("concepts", seen.of_concept), ("features", seen.of_feature)]:
        for row in seen.page(name).context["table"].data:
            assert [getattr(row, kind) for kind in KINDS] == counts_of(row.label), row


def concept_pages_agree(seen):
    """Of the concepts whose rows the last action changed, since there is a page for each."""
    before, seen.lab.last_pairs = seen.lab.last_pairs, seen.pairs
    changed = {pair[0] for pair in before.keys() | seen.pairs.keys() if before.get(pair) != seen.pairs.get(pair)}
    for concept in seen.project.concepts.filter(label__in=changed):
        text = seen.page("concept", concept.pk).text
        badges = [numbers(rf'{title} <span class="badge">(\d+)', text)[0] for title in ("Listed", "true", "false")]
        assert badges == seen.of_concept(concept.label), concept


def exports_agree(seen):
    cells = {
        (row["concept"], feature): cell if cell in KINDS else "listed"
        for row in seen.table("matrix", include_false=True)
        for feature, cell in row.items()
        if cell and feature != "concept"
    }
    assert cells == seen.kinds
    for format, separator, *names in [
        ("mcrae", "\t", "Concept", "Feature"),
        ("cslb", "\t", "concept", "feature"),
        ("measures", ",", "concept", "feature"),
    ]:
        assert sorted(tuple(map(row.get, names)) for row in seen.table(format, separator)) == sorted(seen.true_pairs)
    for row in seen.table("concepts"):
        assert int(row["binary_feature_count"] or 0) == sum(seen.of_concept(row["concept"])[:2])
    for row in seen.table("features"):
        assert int(row["binary_concepts_per_feature"] or 0) == sum(seen.of_feature(row["feature"])[:2])


def tables_for_stimuli_agree(seen):
    matrix = seen.table("numeric-matrix", values="binary")
    assert {(row["concept"], name) for row in matrix for name, cell in row.items() if cell == "1"} == seen.true_pairs
    features = defaultdict(set)
    for concept, feature in seen.true_pairs:
        features[concept].add(feature)
    sharing = {
        frozenset(two): both for two in combinations(features, 2) if (both := features[two[0]] & features[two[1]])
    }
    cells = ((row["concept"], *cell) for row in seen.table("rdm", values="binary") for cell in list(row.items())[1:])
    assert {frozenset((one, other)) for one, other, cell in cells if one != other and float(cell) < 1} == sharing.keys()
    pairs = seen.table("pairs", values="binary")
    assert {
        frozenset((row["concept_1"], row["concept_2"])): set(row["shared_features"].split("; ")) for row in pairs
    } == sharing
    for row in seen.table("concepts"):
        if by_type := [int(cell or 0) for name, cell in row.items() if name.startswith("binary_type_")]:
            assert sum(by_type) == len(features[row["concept"]])


def collected_only_holds_no_imported_row(seen):
    own = {pair for pair, row in seen.pairs.items() if not row["source"] or is_listed_here(row)}
    held = by_pair(exported(seen.project, include_false=True, collected_only=True)).keys()
    assert held <= own if seen.project.suggestion_sources.filter(shareable=False) else held == own
    # A check question's expected answer is a row of the norms. Any other vote is people's own, whatever a file says.
    checks = [vote for vote in seen.table("votes", collected_only=True) if vote["expected"]]
    assert {(vote["concept"], vote["kept_feature"]) for vote in checks} & seen.pairs.keys() <= own


def api_agrees(seen):
    counts = seen.lab.api.json("GET", "counts")
    assert [counts["pairs"][kind] for kind in KINDS] == seen.totals
    assert counts["concepts_with_features"] == len({concept for concept, _ in seen.true_pairs})
    assert counts["features_with_concepts"] == len({feature for _, feature in seen.true_pairs})
    verdicts = seen.lab.api.json("GET", "verdicts?limit=1000")["items"]
    verdicts = [one for one in verdicts if not (one["imported"] or one["calibration"])]
    own = [((one["concept"], one["kept_feature"]), one["state"]) for one in verdicts]
    states = {"verified": "accepted", "rejected": "rejected"}
    assert sorted(own) == sorted((pair, states[kind_of(row)]) for pair, row in seen.pairs.items() if not row["source"])


def methods_agree(seen):
    text = write_methods(ReleaseFacts(seen.project, ExportOptions())).text
    sizes = [len({pair[side] for pair in seen.true_pairs}) for side in (0, 1)]
    holds = r"holds (\d+) listed pairs? and (\d+) verified pairs? over (\d+) concepts? and (\d+) feature"
    assert numbers(holds, text) == [*seen.totals[:2], *sizes]
    assert numbers(r"records another (\d+) pair", text) == seen.totals[2:]
    new_words = {row["concept"] for row in seen.table("concepts") if row["added"] == "true"}
    assert numbers(r"We added (\d+) new", text) == [len(new_words & {concept for concept, _ in seen.true_pairs})]
    assert numbers(r"Of (\d+) decided", text) == [seen.lab.api.json("GET", "verdicts")["count"]]
    counted = [vote for vote in seen.votes if vote["counted"] == "true"]
    assert numbers(r"In all, (\d+) raters? gave (\d+)", text) == [
        len({vote["rater"] for vote in counted}),
        len(counted),
    ]
    by_version = Counter(vote["design_version"] for vote in counted)
    if len(by_version) > 1:
        told = re.findall(r"Under version (\d+) of the design, \d+ raters? gave (\d+)", text)
        assert {version: int(answers) for version, answers in told} == by_version


def verdicts_follow_from_the_votes(seen):
    recomputed = defaultdict(dict)  # for each pair of the norms, by the feature that was asked
    for (concept, feature), votes in recomputing.by_question(seen.votes).items():
        counting = recomputing.counting_votes(votes)
        assert [vote["counted"] == "true" for vote in votes] == [any(vote is c for c in counting) for vote in votes]
        if verdict := recomputing.verdict_of(votes):
            recomputed[concept, votes[0]["kept_feature"]][feature] = [verdict, *recomputing.tally_of(votes)]
    assert recomputed.keys() <= {pair for pair, row in seen.pairs.items() if row["verdict"]}
    for (concept, feature), row in seen.pairs.items():
        stated = [row[column] for column in ("verdict", "yes", "no", "unsure")]
        asked = recomputed.get((concept, feature), {})
        if row["ruling"]:
            assert row["verdict"] == row["ruling"]
        elif row["yes"]:  # judged here, not imported
            assert stated in ([asked[feature]] if feature in asked else list(asked.values())), (concept, feature)


def listers_agree(seen):
    """The Listing page counts the people of the exported answers, each of which is stored once."""
    if not seen.lab.listers:
        return
    answers = [row for row in seen.table("answers") if row["counted"] == "true"]
    assert len({(row["concept"], row["participant"], row["answer"], row["part"]) for row in answers}) == len(answers)
    listers = Counter(concept for concept, _ in {(row["concept"], row["participant"]) for row in answers})
    assert {
        word.concept.label: word.listers for word in seen.page("listing").context["page"] if word.listers
    } == listers


def frequencies_follow_from_the_published_answers(seen):
    if not seen.lab.listers:
        return
    table = released_answer_table(seen.project, ExportOptions())
    rows = [dict(zip((column.name for column in table.columns), row, strict=True)) for row in table.rows]
    listers = Counter(concept for concept, _ in {(row["concept"], row["participant"]) for row in rows})
    given = Counter(each[:2] for each in {(row["concept"], row["feature"], row["participant"]) for row in rows})
    words = seen.lab.api.json("GET", "samples/words")["items"]
    assert {word["label"]: word["listers"] for word in words} == listers
    samples = {sample["version"]: sample for sample in seen.lab.api.json("GET", "samples")["items"]}
    rule = {word["label"]: samples[word["version"]] for word in words if word["stands"]}
    own = {pair: row for pair, row in seen.pairs.items() if is_listed_here(row)}

    def enters(concept, feature, count):
        if rule[concept]["rule"] == "count":
            return count >= 2 and count / listers[concept] >= rule[concept]["listers_in_30"] / 30
        row = own.get((concept, feature))
        return row and count <= float(row["estimated_frequency"]) <= count + 30 - listers[concept]

    expected = {
        (concept, feature): [str(count), str(listers[concept])]
        for (concept, feature), count in given.items()
        if feature and concept in rule and enters(concept, feature, count)
    }
    assert {pair: [row["production_frequency"], row["listers"]] for pair, row in own.items()} == expected
    text = write_methods(ReleaseFacts(seen.project, ExportOptions())).text
    assert numbers(r"in (\d+) lists? for (\d+) word", text) == [listers.total(), len(listers)]
    assert numbers(r"gave the norms (\d+) listed", text) == [len(expected)]
    assert seen.page("sample").context["listed"] == seen.lab.api.json("GET", "counts")["listed_here"] == len(expected)


def holds_add_up(seen):
    """A pair is held by the pages that show it and by the exports that wait for it, and by nothing else."""
    held = Counter(Question.objects.filter(state="held").values_list("proposal", flat=True))
    for proposal, places in OfflineQuestion.objects.values_list("proposal", "held"):
        held[proposal] += places
    assert dict(seen.project.proposals.exclude(held=0).values_list("pk", "held")) == +held


def entries_follow_from_the_sets(seen):
    """Deriving them afresh changes nothing, a concept's listed rows are one study's, and no such pair is asked."""
    entries = list(Entry.objects.order_by("pk").values())
    derive_entries(list(seen.project.concepts.values_list("pk", flat=True)))
    assert list(Entry.objects.order_by("pk").values()) == entries
    studies = {(entry.concept_id, entry.norm_set.study_id) for entry in Entry.objects.filter(origin="listed")}
    assert len(studies) == len({concept for concept, _ in studies})
    asked = seen.project.proposals.filter(state="open", concept__drawn_at=None)
    assert not [
        pair for pair in asked.values_list("concept__label", "feature__label") if seen.kinds.get(pair) == "listed"
    ]


def nobody_who_was_stopped_is_under_way(seen):
    everyone = seen.lab.study.participations.select_related("rater")
    assert all(each.has_ended for each in everyone if each.rater.excluded or each.rater.withdrawn)
    assert not Vote.objects.counted().filter(rater__participations__state="screened out").exists()


def fitness_agrees(seen):
    new_words = {row["concept"] for row in seen.table("concepts") if row["added"] == "true"}
    thin = [row for row in seen.table("fitness") if (row["section"], row["measure"]) == ("thin words", "features")]
    of_blocks = set(Entry.objects.filter(judged_for_a_block()).values_list("concept__label", "feature__label"))
    for row in thin:
        if row["concept"] in new_words:
            listed, verified, _ = seen.counts(
                lambda *pair, word=row["concept"]: pair[0] == word and pair not in of_blocks
            )
            assert float(row["value"]) == (listed if row["subset"] == "newly listed" else verified)


def blocks_agree(seen):
    """People's cells are the norms' own, and the rest the model's. A fill that cannot be so is not given out."""
    for block in seen.project.blocks.started():
        assert set(block.questions.values_list("reason", "answers_needed")) <= {("block", block.answers_each)}
        shown = seen.page("block", block.pk).context["progress"]
        if not shown.completed:
            assert not shown.cells or block.updates.filter(state="queued").exists()
            continue
        cells = by_pair(exported(seen.project, "completed", block=block.name))
        by_people = {pair: kind_of(row) for pair, row in cells.items() if row["given_by"] == "person"}
        assert by_people == {pair: kind for pair, kind in seen.kinds.items() if pair in cells}
        assert all(0 < float(row["probability"]) < 1 for pair, row in cells.items() if pair not in by_people)
        assert [shown.listed + shown.judged, shown.cells] == [len(by_people), len(cells)]
        for cell in shown.closing_audit.sample.cells if shown.closing_audit else ():
            assert not shown.completed.fill.learnt[cell.row, cell.column]
            assert shown.completed.fill.verdict[cell.row, cell.column] == cell.verdict


def nothing_is_left_of_the_erased(seen):
    """A wording stays only while it is a feature that others' work rests on."""
    wordings = " ".join(seen.project.features.values_list("wording", flat=True))
    traces = [trace for person in seen.lab.erased for trace in person.traces if trace not in wordings]
    for person in seen.lab.erased:
        assert not any(
            getattr(person.record, rows).exists()
            for rows in ("votes", "questions", "assignments", "write_ins", "lists")
        )
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names() if traces else ():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            contents = repr(cursor.fetchall())
            assert not [trace for trace in traces if trace in contents], table


def stored_groups_are_as_a_fresh_count(seen):
    words = seen.project.coding_words.filter(awaits_recount=False, concept__withdrawn=False)
    for word in words.select_related("concept"):
        fresh = {group.feature_id: group.listers for group in word_groups(word.concept).groups if group.listers}
        assert dict(word.concept.code_groups.filter(listers__gt=0).values_list("feature", "listers")) == fresh
        if not word.awaits_coding and hasattr(word.concept, "listing"):
            assert word.concept.listing.listings == sum(fresh.values())


INVARIANTS = [
    stored_groups_are_as_a_fresh_count,
    overview_agrees,
    words_page_agrees,
    tables_agree,
    concept_pages_agree,
    exports_agree,
    tables_for_stimuli_agree,
    collected_only_holds_no_imported_row,
    api_agrees,
    methods_agree,
    verdicts_follow_from_the_votes,
    listers_agree,
    frequencies_follow_from_the_published_answers,
    holds_add_up,
    entries_follow_from_the_sets,
    nobody_who_was_stopped_is_under_way,
    fitness_agrees,
    blocks_agree,
    nothing_is_left_of_the_erased,
]


def assert_no_job_failed():
    """A job that crashes ends in the same kind of error as a refusal, so this is checked after refusals too."""
    for model in job_models():
        assert not list(model.objects.filter(state="failed").values_list("error", flat=True))


def release_agrees(seen, release, files, **options):
    """Checked when a release is made, with the workbook, since both are slow."""
    assert files.read("norms.csv") == exported(seen.project, **options)
    assert files.read("votes.csv") == exported(seen.project, "votes", **options)
    shareable = {"", *seen.project.sources.filter(shareable=True).values_list("name", flat=True)}
    assert {row["source"] for row in rows_of(files.read("norms.csv"))} <= shareable
    held = Counter(map(kind_of, seen.table("long", include_false=True, **options)))
    assert [release.summary[kind] for kind in KINDS] == [held[kind] for kind in KINDS]
    sheet = openpyxl.load_workbook(io.BytesIO(exported(seen.project, "xlsx")))["norms"]
    assert {row[:2] for row in list(sheet.values)[1:]} == seen.true_pairs
