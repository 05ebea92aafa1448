import csv
import json
import random

import numpy as np
import pytest
from click.testing import CliRunner

import normsmith
from modelling.coder import AnswerList, ConfirmedCode
from modelling.coder.clustering import clusters_at, merge_order
from modelling.coder.coding import code_answers
from norms.matrix import ConceptInfo, FeatureInfo
from norms_site.cli import main

INVENTORY = [
    FeatureInfo.from_label(label, kind)
    for label, kind in [
        ("an_animal", "taxonomic"),
        ("beh_-_barks", "sound"),
        ("has_4_legs", "form"),
        ("has_a_tail", "form"),
        ("is_black_and_white", "colour"),
        ("is_large", "form"),
        ("used_for_riding", "function"),
    ]
]


def lists_of(word, *lists):
    return [AnswerList(ConceptInfo.from_label(word), lister, answers) for lister, answers in enumerate(lists)]


def labels(coding, number=0):
    return [[part.group and part.group.feature.label for part in parts] for parts in coding.parts[number]]


def test_a_group_is_not_sure_if_its_feature_adds_a_verb_that_nobody_wrote():
    inventory = [*INVENTORY, FeatureInfo.from_label("used_for_the_rain")]
    lists = lists_of("storm", *[["rain", "large"]] * 5) + lists_of("coat", *[["rain"], ["used for rain"]] * 3)
    groups = code_answers(lists, inventory, language="en").groups
    sure = {word: {group.feature.label: group.sure for group in own} for word, own in groups.items()}
    assert sure["storm"] == {"used_for_the_rain": False, "is_large": True}
    assert sure["coat"] == {"used_for_the_rain": True}


def test_answers_take_the_inventorys_features_and_new_ones_are_shared():
    lists = lists_of("dog", ["It usually barks", "four legs", "has fur and a tail", "dog", "idk"], ["big", "furry"])
    lists += lists_of("zebra", ["black and white", "fur", "an anmial"], ["animal"])
    coding = code_answers(lists, INVENTORY, language="en")
    assert labels(coding) == [["beh_-_barks"], ["has_4_legs"], ["has_fur", "has_a_tail"], [None], []]
    assert labels(coding, 1)[0] == ["is_large"]
    assert labels(coding, 2) == [["is_black_and_white"], ["has_fur"], ["an_animal"]]
    assert ("has_fur", "has fur") in [(feature.label, feature.wording) for feature in coding.new_features]
    assert [(group.feature.label, group.listers, group.sure) for group in coding.groups["zebra"][:1]] == [
        ("an_animal", 2, True)
    ]


def test_negations_numbers_and_opposites_never_merge():
    texts = ["has 4 legs", "has 6 legs", "is big", "is small", "can fly", "cannot fly", "is edible", "is inedible"]
    coding = code_answers(lists_of("blicket", *([text] for text in texts)), INVENTORY, language="en")
    assert len(coding.groups["blicket"]) == len(texts)


def test_a_conjunction_that_several_listers_give_stays_whole():
    lists = lists_of("shaker", ["salt and pepper", "small and shiny"], ["salt and pepper"], ["small"])
    assert labels(code_answers(lists, language="en")) == [
        ["is associated with salt and pepper"],
        ["is small", "is shiny"],
    ]


def test_a_list_that_nothing_parts_is_split_as_the_others_were():
    parted = [["wings  has an engine  pilot"], ["flies very high, pilot, wings"], ["has an engine, tail"]] * 3
    coding = code_answers(lists_of("plane", ["pilot has an engine wings tail"], *parted), language="en")
    assert [part.text for part in coding.parts[0][0]] == ["pilot", "has an engine", "wings", "tail"]


def test_confirmed_codes_are_reused_and_draw_similar_texts():
    lists = lists_of("horse", ["Goes neigh", "my aunt has one", "giant steed", "pulls a cart"], ["goes neigh loudly"])
    lists += lists_of("pony", ["goes neigh"])
    confirmed = [
        ConfirmedCode("horse", "goes neigh", ["beh_-_whinnies"]),
        ConfirmedCode("horse", "my aunt has one", []),
        ConfirmedCode("horse", "giant steed", ["used_for_riding", "is_large"]),
    ]
    coding = code_answers(lists, INVENTORY, language="en", confirmed=confirmed)
    assert labels(coding)[:3] == [["beh_-_whinnies"], [None], ["used_for_riding", "is_large"]]
    assert [parts[0].confirmed for parts in coding.parts[0]] == [True, True, True, False]
    assert labels(coding, 1) == labels(coding, 2) == [["beh_-_whinnies"]]
    assert not coding.parts[2][0][0].confirmed


def test_later_answers_join_the_features_made_before():
    first = code_answers(lists_of("cat", ["has whiskers"]), INVENTORY, language="en")
    later = code_answers(lists_of("seal", ["whiskers"]), [*INVENTORY, *first.new_features], language="en")
    assert (labels(later), later.new_features) == ([["has_whiskers"]], [])


@pytest.mark.parametrize("seed", range(5))
def test_any_answers_are_coded_consistently(seed):
    chosen = random.Random(seed)
    pieces = [
        "a",
        "is",
        "has",
        "not",
        "and",
        ",",
        "  ",
        "4",
        "fur",
        "cat",
        "Big",
        "=",
        "😀",
        "尾",
        "it",
        "'",
        "/",
        "_",
        "",
    ]
    typed = [
        [" ".join(chosen.choices(pieces, k=chosen.randint(0, 5))) for _ in range(chosen.randint(0, 4))]
        for _ in range(25)
    ]
    lists = lists_of("cat", *typed)
    coding = code_answers(lists, INVENTORY, language="en")
    assert [len(one) for one in coding.parts] == [len(one.answers) for one in lists]
    groups = coding.groups["cat"]
    assert len({group.feature.label for group in groups}) == len(groups)
    for group in groups:
        assert group.feature.label.strip()
        assert group.listers == sum(any(part.group is group for parts in one for part in parts) for one in coding.parts)
    again = code_answers(lists[::-1], INVENTORY, language="en")
    assert [labels(again, number) for number in range(25)][::-1] == [labels(coding, number) for number in range(25)]


def test_places_are_told_apart_by_more_than_their_verb():
    coding = code_answers(lists_of("zebra", ["lives in groups"], ["lives in zoos"], ["found in a zoo"]), language="en")
    assert [group.listers for group in coding.groups["zebra"]] == [2, 1]


def test_a_wording_with_a_number_word_is_matched():
    inventory = [FeatureInfo.from_label(label) for label in ("has four legs", "has six legs", "has legs")]
    coding = code_answers(lists_of("cow", ["4 legs"], ["has four legs"], ["legs"]), inventory, language="en")
    assert [labels(coding, number) for number in range(3)] == [[["has four legs"]], [["has four legs"]], [["has legs"]]]


def test_a_word_with_too_many_answers_is_named_and_the_rest_go_on(monkeypatch):
    monkeypatch.setattr("modelling.coder.coding.MOST_TEXTS_A_WORD", 3)
    lists = lists_of("cat", [f"{number} legs" for number in range(4)]) + lists_of("dog", ["barks"])
    coding = code_answers(lists, INVENTORY, language="en")
    assert "“cat” has 4 different answers" in coding.failed["cat"]
    assert (list(coding.groups), labels(coding, 0), labels(coding, 1)) == (["dog"], [[]] * 4, [["beh_-_barks"]])


@pytest.mark.parametrize("separator", [", ", " "])
def test_only_the_first_parts_of_a_pasted_word_list_are_coded(separator, monkeypatch):
    monkeypatch.setattr("modelling.coder.parts.MOST_PARTS_A_LIST", 4)
    pasted = separator.join(["fur", "tail", "claws", "whiskers", *(f"word{chr(97 + n % 26)}" for n in range(6000))])
    coding = code_answers(lists_of("cat", ["purrs"], [pasted]), language="en")
    assert [part.text for part in coding.parts[1][0]] == ["fur", "tail", "claws", "whiskers"]
    assert (coding.overlong, coding.failed) == ([1], {})


def test_no_answers():
    assert code_answers([], language="en").groups == {}
    assert code_answers(lists_of("cat", ["?"]), language="en").groups == {"cat": []}


def test_texts_that_share_their_listers_stay_apart():
    similarity = np.array([[1, 0.7, 0], [0.7, 1, 0], [0, 0, 1]], dtype=np.float32)
    same_people = np.array([[1, 1, 0, 0], [1, 1, 0, 0], [1, 1, 1, 1]], dtype=np.float32)
    other_people = np.array([[1, 1, 0, 0], [0, 0, 1, 1], [1, 1, 1, 1]], dtype=np.float32)
    assert clusters_at(merge_order(similarity, same_people), 3, 0.6) == [[0], [1], [2]]
    assert clusters_at(merge_order(similarity, other_people), 3, 0.6) == [[0, 1], [2]]


def run_code(tmp_path, answers, *arguments):
    (tmp_path / "answers.csv").write_text(answers, encoding="utf-8")
    return CliRunner().invoke(main, ["code", *map(str, [tmp_path / "answers.csv", *arguments])], catch_exceptions=False)


def saved_rows(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_the_command_keeps_the_inventorys_labels(tmp_path):
    inventory, output = tmp_path / "norms.csv", tmp_path / "coded.csv"
    inventory.write_text("concept,feature\nwhale,is big_large\nwhale,does swim\ncat,has a tail\n")
    answers = "participant,concept,answer\np1,seal,Large\np1,seal,swims and has a tail\np2,seal,no idea\n"
    result = run_code(tmp_path, answers, "--inventory", inventory, "--output", output, "--json")
    assert saved_rows(output) == [
        ["concept", "participant", "answer", "feature"],
        ["seal", "p1", "Large", "is big_large"],
        ["seal", "p1", "swims and has a tail", "does swim"],
        ["seal", "p1", "swims and has a tail", "has a tail"],
        ["seal", "p2", "no idea", ""],
    ]
    assert (
        json.loads(result.stdout).items() >= {"answers": 3, "features": 3, "new_features": 0, "language": "en"}.items()
    )
    assert "read as English" in result.stderr


def test_the_command_codes_german_answers_about_english_words(tmp_path):
    answers = "participant,concept,answer\n1,dog,hat ein Fell\n1,dog,vier Beine\n2,dog,Fell\n2,dog,hat 4 Beine\n"
    result = run_code(tmp_path, answers, "--output", tmp_path / "coded.csv")
    assert [row[3] for row in saved_rows(tmp_path / "coded.csv")[1:]] == ["hat ein Fell", "hat 4 Beine"] * 2
    assert "read as German" in result.stderr


@pytest.mark.parametrize(
    ("output", "more", "message"),
    [
        ("answers.csv", [], "would replace answers.csv"),
        ("missing/coded.csv", [], "There is no folder"),
        ("coded.csv", ["--language", "Klingon!"], "not a language code"),
    ],
)
def test_the_command_refuses_a_mistake_and_writes_nothing(tmp_path, output, more, message):
    answers = "participant,concept,answer\np1,seal,swims\n"
    result = run_code(tmp_path, answers, "--output", tmp_path / output, *more)
    assert result.exit_code == 1
    assert message in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [answers]


def test_the_command_follows_examples_and_the_python_api_agrees(tmp_path):
    examples = tmp_path / "earlier.csv"
    examples.write_text("Concept;Answer;Feature\nfox;Bushy tail;TAIL\nfox;cunning;CLEVER\nfox;lol;\nowl;lol;\n")
    answers = "participant,concept,answer\np1,wolf,bushy tails\np1,wolf,cunning\np2,wolf,lol\n"
    run_code(tmp_path, answers, "--examples", examples, "--output", tmp_path / "coded.csv")
    assert [row[3] for row in saved_rows(tmp_path / "coded.csv")[1:]] == ["TAIL", "CLEVER", ""]
    frame = normsmith.code_answers(tmp_path / "answers.csv", examples=examples)
    assert frame.feature.fillna("").tolist() == ["TAIL", "CLEVER", ""]


@pytest.mark.parametrize("header", ["concept,answer", "answer,feature", "concept,feature"])
def test_examples_that_lack_a_column_are_refused(tmp_path, header):
    (tmp_path / "earlier.csv").write_text(f"{header}\nfox,cunning\n")
    answers = "participant,concept,answer\np1,seal,swims\n"
    result = run_code(tmp_path, answers, "--examples", tmp_path / "earlier.csv", "--output", tmp_path / "coded.csv")
    assert result.exit_code == 1
    assert "examples" in result.stderr
    assert not (tmp_path / "coded.csv").exists()
