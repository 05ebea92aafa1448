"""Flags on lists, what a design asks for and counts, and leaving one list out."""

import json

import pytest
from django.urls import reverse

from annotation.languages.defaults import TYPING_CONSENT
from annotation.models import Design, FeatureList, ListingWord
from annotation.tasks.listing.flags import flag_misfits, flagged, flags_of, lister_rows
from annotation.work.designs import change_design, set_language
from norms.errors import UserError
from norms.formats.answers import parse_answers
from norms.sources import Provenance
from publishing.exports import ExportOptions
from publishing.releases.facts import ReleaseFacts
from publishing.releases.methods import write_methods
from tests.api.conftest import ApiClient
from tests.exports.exported import by_pair, exported, rows_of
from tests.listers import ask, code_by_text, collect, lister_in
from tests.offline.exported import table
from tests.samples.published import publish
from workflows.importing.answers import import_answers
from workflows.participants import set_left_out

pytestmark = pytest.mark.postgresql

AS_STORED = {"fewest_phrases": 0, "offers_starters": False, "instructs_by_kind": False, "counts_typing": False}


def flags():
    return [[flag.label for flag in flags_of(each)] for each in flagged(FeatureList.objects.order_by("pk"))]


def import_lists(project, rows):
    data = rows if isinstance(rows, bytes) else table(rows)
    import_answers(project=project, table=parse_answers(data), provenance=Provenance.of("lists.csv", data), by=None)


def test_each_way_of_not_trying_has_its_flag(project):
    ask(project, ["wolf", "mango"], 99)
    long = {"wolf": ["a", "b", "c", "d"], "mango": ["e"]}
    lister_in(project, "honest").list_all(lambda word: [word, "is a thing"])
    lister_in(project, "by-chance").list_all(lambda word: [word, "is a thing"])
    lister_in(project, "empty").list_all(lambda word: [])
    lister_in(project, "same-twice").list_all(lambda word: ["is nice", "is big"])
    lister_in(project, "original").list_all(long.get)
    lister_in(project, "copy").list_all(lambda word: ["D", "c", "b", "a"] if word == "wolf" else ["f"])
    for name, texts, counts in [
        ("asdf", ["asdf"], {"list_milliseconds": 3000}),
        ("quick", ["is wild", "has fur"], {"list_milliseconds": 5000}),
        ("prose", ["is a large and highly social carnivore " * 9], {"list_milliseconds": 12_000}),
        ("paster", ["from a web page"], {"pasted": ["true"], "untyped_answers": 1, "tab_leaves": 1}),
        ("dictator", ["was spoken"], {"pasted": ["true"]}),
        ("program", ["was posted"], {"untyped_answers": ""}),
    ]:
        lister = lister_in(project, name)
        lister.hand_in(lister.screen(), texts, **counts)
    rows = {str(row["rater"]): {flag.label: n for flag, n in row["flags"].items()} for row in lister_rows(project)}
    assert {name: found for name, found in rows.items() if found} == {
        "empty": {"empty": 2},
        "same-twice": {"repeated": 2},
        "original": {"repeated": 1},
        "copy": {"repeated": 1},
        "asdf": {"fast": 1},
        "prose": {"fast": 1},
        "paster": {"untyped": 1, "interrupted": 1},
        "program": {"untyped": 1},
    }
    paster = project.raters.filter(user__username="paster")
    assert [each.flags for each in Design.of(project, "list").its_task.progress(project, paster, None).values()] == [
        ["untyped lists"]
    ]


def test_a_design_with_everything_off_offers_and_counts_nothing_and_its_consent_says_so(project):
    assert Design.of(project, "list").consent.endswith(TYPING_CONSENT)
    change_design(project=project, by=None, task="list", **AS_STORED)
    assert "keystrokes" not in Design.of(project, "list").consent
    ask(project, ["sing"], 1)
    lister = lister_in(project, "simulated")
    screen = lister.screen()
    assert (screen["heading"], screen["hint"], screen["starters"]) == ("sing", "", [])
    assert "Write at least 5" not in lister.client.get(lister.base).text
    lister.hand_in(screen, ["is loud"], pasted=["true"], tab_leaves=3)
    assert FeatureList.objects.values_list("milliseconds", "untyped_answers", "tab_leaves").get() == (
        60_000,
        None,
        None,
    )
    assert flags() == [["untyped"]]
    set_language(project=project, language="de", direction="", by=None)
    assert Design.of(project, "list").consent.endswith("zurückziehen.")
    change_design(project=project, by=None, task="list", counts_typing=True)
    assert "Tastenanschläge" in Design.of(project, "list").consent


def test_a_list_about_another_word_or_none_is_flagged_and_the_flag_follows_later_lists(project):
    zebra, fork = "has stripes; lives in Africa; gallops; eats grass", "has prongs; made of steel; for dinner; cutlery"
    rows = [[word, f"p{n}", answers] for n in range(20) for word, answers in [("zebra", zebra), ("fork", fork)]]
    import_lists(
        project, [["concept", "participant", "answers"], *rows, ["zebra", "x", fork], ["fork", "y", "qwx; zzv; kkj"]]
    )
    words = list(project.listing_words.values_list("concept", flat=True))
    flag_misfits(project, words)
    misfits = FeatureList.objects.filter(fits_word=False).order_by("pk")
    assert list(misfits.values_list("rater__imported_id", "better_word")) == [("x", "fork"), ("y", "")]
    import_lists(project, [["concept", "participant", "answers"], *(["fork", f"z{n}", "qwx; zzv"] for n in range(3))])
    flag_misfits(project, words)
    assert list(misfits.values_list("rater__imported_id", flat=True)) == ["x"]


def qualtrics_rows():
    names = ["ResponseId", "Q1_1", "Q1_2", "T1_Page Submit", "Q2_1", "Q2_2", "T2_Page Submit"]
    boxes = [
        [f"List features of a {word} - {n}" for n in (1, 2)] + ["Timing - Page Submit"] for word in ("wolf", "mango")
    ]
    ids = ["_recordId", "QID1_1", "QID1_2", "QID2_PAGE_SUBMIT", "QID3_1", "QID3_2", "QID4_PAGE_SUBMIT"]
    header = [names, ["Response ID", *boxes[0], *boxes[1]], [json.dumps({"ImportId": each}) for each in ids]]
    return [*header, ["R_1", "has fur", "howls", "1.5", "is sweet", "a fruit", "45.25"]]


@pytest.mark.parametrize(
    "rows",
    [
        qualtrics_rows(),
        [
            ["run_id", "trial_type", "trial_index", "rt", "word", "response"],
            ["a1", "survey-text", 0, 1500, "wolf", '{"Q0": "has fur", "Q1": "howls"}'],
            ["a1", "survey-text", 1, 45250.4, "mango", '{"Q0": "is sweet", "Q1": "a fruit"}'],
        ],
        [
            ["WorkerId", "WorkTimeInSeconds", "Input.word", "Answer.features"],
            ["A1", 1.5, "wolf", "has fur; howls"],
            ["A1", 45.25, "mango", "is sweet; a fruit"],
        ],
        [
            ["concept", "participant", "answer", "list_milliseconds"],
            *(["wolf", "p1", text, 1500] for text in ("has fur", "howls")),
            *(["mango", "p1", text, 45250] for text in ("is sweet", "a fruit")),
        ],
    ],
    ids=["Qualtrics", "jsPsych", "Mechanical Turk", "table"],
)
def test_an_imported_list_is_timed_where_its_file_allows(project, rows):
    import_lists(project, rows)
    assert list(FeatureList.objects.order_by("pk").values_list("milliseconds", flat=True)) == [1500, 45250]
    assert flags() == [["fast"], []]
    assert [each.typing.milliseconds for each in parse_answers(exported(project, "answers")).lists] == [45250, 1500]


def test_one_list_leaves_every_count_and_comes_back_while_its_writers_others_stay(project, cast, client_of):
    listers = collect(project, {word: [["is wild", "is big"]] * 2 + [["is wild"]] for word in ("wolf", "gnu")})
    for word in ListingWord.objects.all():
        code_by_text(word.concept)
    publish(project, rule="count")
    chosen = listers[0].record.lists.get(concept__label="wolf")

    def counts():
        pairs = {pair: row["production_frequency"] for pair, row in by_pair(exported(project)).items()}
        wolf = ListingWord.objects.get(concept__label="wolf")
        groups = sorted(wolf.concept.code_groups.values_list("listers", flat=True))
        return wolf.listers, wolf.listings, groups, [pairs.get(("wolf", "is_big")), pairs["gnu", "is_big"]]

    before, client = counts(), client_of(cast.researcher)
    assert before == (3, 5, [2, 3], ["2", "2"])
    for _ in range(2):
        client.post(reverse("leave-out-list", args=[project.slug, chosen.pk]), {"reason": "another word"})
    assert counts() == (2, 3, [1, 2], [None, "2"])
    assert project.events.filter(text__startswith="left out a list").count() == 1
    rows = rows_of(exported(project, "answers"))
    assert [(row["counted"], row["left_out"]) for row in rows if row["left_out"]] == [("false", "another word")] * 2
    methods = write_methods(ReleaseFacts(project, ExportOptions())).text
    assert "We left out 1 single list (about another word or sense: 1)." in methods
    assert "at least 5 short phrases" in methods
    assert "Restore" in client.get(reverse("flagged-lists", args=[project.slug]), {"show": "left-out"}).text
    assert listers[0].next()["status"] == "others"

    api = ApiClient(cast.researcher, project)
    assert [each["left_out"] for each in api.json("GET", "listing/lists?word=Wolf")["items"]] == [
        "another word",
        "",
        "",
    ]
    assert api.json("PUT", f"listing/lists/{chosen.pk}/left-out", {"reason": None})["left_out"] == ""
    assert counts() == before


def test_an_empty_list_cannot_be_left_out(project):
    ask(project, ["wolf"], 1)
    lister_in(project, "simulated").list_all(lambda word: [])
    with pytest.raises(UserError, match="empty"):
        set_left_out(feature_list=FeatureList.objects.get(), reason="other", by=None)
