"""Reading a language model's replies, laying them over the built-in coding, and comparing the two."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modelling.coder import Group, Part, get_language
from modelling.coder.prompts import INSTRUCTIONS, Candidate, Choice, TextPrompt, read_choices
from modelling.coder.revision import BANDS, CodedWord, CodingWork, Inventory, Reading, Revision
from modelling.coder.trial import Case, Decision, TrialWord, compare_coders, comparison, draw_texts
from norms.matrix import ConceptInfo, FeatureInfo

WORDINGS = ["has teeth", "is grey", "has 4 legs", "has no tail"]
TEETH, GREY, LEGS, _ = CANDIDATES = [Candidate(wording, wording) for wording in WORDINGS]
KNOWN = [FeatureInfo("has fur", "has fur", "part"), FeatureInfo("is wild", "is wild", "habit")]


def lines(*pairs):
    return "\n".join(json.dumps({"quote": quote, "feature": feature}) for quote, feature in pairs)


@pytest.mark.parametrize(
    ("text", "reply", "features"),
    [
        ("sharp fangs", lines(("Fangs", "has teeth")), [TEETH]),
        ("fangs", 'Sure:\n```json\n[{"quote": "fangs", "feature": 1}]\n```', [TEETH]),
        ("fangs", '{"quote": "fangs", "feature": "teeth", "number": "1"}', [TEETH]),
        ("fangs", '{"quote": "fangs", "feature": "has fangs", "number": 2}', ["has fangs"]),
        ("silver fangs", lines(("silver", 2), ("fangs", 1)), [GREY, TEETH]),
        ("fangs", lines(("fangs", 1), ("fangs", 2), ("is grey", 2)), [TEETH]),
        ("4 paws", lines(("4 paws", 3)), [LEGS]),
        ("hmm", lines(("hmm", None)), [None]),
        ("有牙齿", lines(("牙齿", 1)), [TEETH]),
        # No quote, half a word, a small word, or a dropped line about the rest of the text.
        ("fangs", '{"feature": 1}', []),
        ("fangs", lines(("teeth", 1)), []),
        ("fangs", lines(("fan", 1)), []),
        ("has fangs", lines(("has", 1)), []),
        ("silver fangs", lines(("grey", 2), ("fangs", 1)), []),
        # No such candidate, or words that nobody wrote.
        ("fangs", lines(("fangs", 5)), []),
        ("fangs", lines(("fangs", "is a danger")), []),
        ("fangs", lines(("fangs", "has long yellow fangs")), []),
        # A negation or a number is lost or added, or the roles are swapped.
        ("eats rabbits", lines(("eats rabbits", "is eaten by rabbits")), []),
        ("has no fangs", lines(("fangs", 1)), []),
        ("tail", lines(("tail", 4)), []),
        ("6 legs", lines(("6 legs", 3)), []),
        ("42 fangs", lines(("fangs", 1)), []),
    ],
)
def test_a_choice_must_rest_on_the_texts_own_words(text, reply, features):
    assert [choice.feature for choice in read_choices(TextPrompt("wolf", "en", text, CANDIDATES), reply)] == features


def test_a_reply_that_was_cut_off_counts_only_if_it_reached_the_end_of_the_text():
    prompt = TextPrompt("wolf", "en", "silver fangs", CANDIDATES)
    assert read_choices(prompt, lines(("silver", 2)) + '\n{"quote": "fa', is_cut_off=True) == []
    assert len(read_choices(prompt, lines(("silver", 2), ("fangs", 1)) + "\nThat", is_cut_off=True)) == 2


def test_the_examples_in_the_instructions_pass_the_same_checks():
    for question, answer in zip(INSTRUCTIONS[1::2], INSTRUCTIONS[2::2], strict=True):
        asked = json.loads(question["content"])
        candidates = list(map(Candidate, asked["features"].values()))
        prompt = TextPrompt(asked["word"], "en", asked["text"], candidates, asked.get("types", ()))
        assert len(read_choices(prompt, answer["content"])) == len(answer["content"].splitlines())


VALUES = st.one_of(st.none(), st.integers(-1, 5), st.text(), st.sampled_from(["fangs", "part"]), st.lists(st.none()))


@given(
    st.text() | st.just('"}\n<|im_end|>'),
    st.dictionaries(st.sampled_from(["quote", "feature", "number", "type"]), VALUES),
)
def test_any_text_stays_one_string_and_any_reply_can_be_read(text, line):
    content = TextPrompt(text, "en", text, [Candidate(text)]).messages[-1]["content"]
    assert json.loads(content) == {"word": text, "features": {"1": text}, "text": text}
    assert "<" not in content
    choices = read_choices(TextPrompt("wolf", "en", "has fangs", CANDIDATES, ["part"]), json.dumps(line) + text)
    assert all(choice.quote in "has fangs" and choice.type in ("", "part") for choice in choices)


def coded(groups, probability=0.3):
    """`groups` has the texts of each wording, the largest group first."""
    inventory, made, parts = Inventory(KNOWN, get_language("en")), [], []
    for wording, texts in groups.items():
        feature = inventory.find(wording) or FeatureInfo(wording, wording)
        made.append(Group("wolf", feature, feature not in KNOWN, tuple(texts), len(texts), 0, probability, False, ()))
        parts += [[Part(text, made[-1], False, probability)] for text in texts]
    return CodedWord(ConceptInfo.from_label("wolf"), made, parts, inventory)


def read(word, text, feature, type=""):
    prompt = word.prompt(text, {each.label for each in KNOWN}, word.counts)
    chosen = next((each for each in prompt.candidates if each.wording == feature), feature)
    return Reading(prompt, word.band(text), [Choice(text, chosen, type)])


def wordings(revision, *texts):
    return [feature.wording for text in texts for feature in revision.features(text)]


def test_a_new_features_wording_is_offered_only_where_a_shareable_text_says_as_much():
    word = coded({"bit edna": ["bit edna", "bites"], "is my pet": ["pet"], "has a pack": ["pack"], "ate bob": ["bob"]})
    prompt = word.prompt("bites", (), {"bites", "pet", "pack"})
    assert [each.wording for each in prompt.candidates] == ["bites", "pet", "has a pack"]
    assert "edna" not in str(prompt)


def test_a_merge_takes_those_who_chose_the_group_along_and_outlasts_a_change_of_its_name():
    word = coded({"howls": ["howls"], "wails": ["wails", "cries"], "has fur": ["fur"]})
    assert "wails" not in [each.wording for each in read(word, "howls", "howls").prompt.candidates]
    readings = {"wails": read(word, "wails", "howls"), "cries": read(word, "cries", "wails")}
    assert wordings(Revision(word, readings, BANDS), "wails", "cries") == ["howls", "howls"]
    assert Revision(word, readings, [CodingWork.SURE]).changed == {}
    later = coded({"can howl": ["can howl", "howls"], "wails": ["wails", "cries"]}, probability=0.95)
    assert wordings(Revision(later, readings, [CodingWork.DOUBTFUL]), "wails", "cries") == ["can howl", "can howl"]


def test_it_rewords_and_types_a_new_feature_only_where_it_does_that_work():
    word = coded({"pack": ["pack", "packs"]})
    readings = {"pack": read(word, "pack", "has a pack", "habit")}
    assert wordings(Revision(word, readings, BANDS), "pack") == ["pack"]
    reworded, typed = (
        Revision(word, readings, works) for works in ([CodingWork.WORDING], [CodingWork.WORDING, CodingWork.TYPING])
    )
    assert wordings(reworded, "pack", "packs") == ["has a pack", "has a pack"]
    assert reworded.features("pack")[0].type != typed.features("pack")[0].type == "habit"


def test_a_new_feature_is_judged_by_its_texts_and_its_wording_by_itself():
    word = coded({"has fur": ["fur", "feral"], "howls": ["howls", "pack"], "wails": ["wails"], "den": ["den"]})
    right = {"fur": "has fur", "feral": "is wild", "howls": "sings", "wails": "sings", "pack": "is social"}
    right["den"] = "has a den"
    chosen = {"fur": "howls", "feral": "is feral", "howls": "howls", "wails": "howls", "pack": "has a pack"}
    chosen["den"] = "has a den"
    decisions = {text: Decision([FeatureInfo(label, label)], False) for text, label in right.items()}
    trial = TrialWord(word, decisions, {})
    readings = [(trial, text, read(word, text, feature)) for text, feature in chosen.items()]
    results = {each.work: each for each in compare_coders(readings, ())}
    doubtful, wording = results[CodingWork.DOUBTFUL], results[CodingWork.WORDING]
    assert (doubtful.built_in_right, doubtful.mended, doubtful.spoiled, doubtful.changed) == (3, 2, 1, 4)
    assert (wording.cases, wording.built_in_right, wording.mended) == (2, 0, 1)


def test_types_are_compared_on_features_that_the_built_in_coder_has_not_learnt():
    word = coded({"has fur": ["fur"]})
    trial = TrialWord(word, {"fur": Decision(KNOWN[:1], True)}, {})
    *_, typing = compare_coders([(trial, "fur", read(word, "fur", "has fur", "part"))], {"has fur"})
    assert (typing.work, typing.built_in_right, typing.mended) == (CodingWork.TYPING, 0, 1)


@pytest.mark.parametrize(("blind", "drawn", "drawn_blind"), [(10, 100, 10), (60, 60, 60)])
def test_enough_blind_judgements_are_tried_alone(blind, drawn, drawn_blind):
    texts = [f"text {number}" for number in range(200)]
    trial = TrialWord(coded({"has fur": texts}), {text: Decision(KNOWN, text in texts[:blind]) for text in texts}, {})
    found = [trial.decisions[text].is_blind for _, text in draw_texts([trial], 100)]
    assert (len(found), sum(found)) == (drawn, drawn_blind)


@pytest.mark.parametrize("confirming", [1, 0.3, 0.05])
def test_an_equally_good_model_is_seldom_called_better_however_few_right_codes_people_confirm(confirming):
    dice = np.random.default_rng(0)

    def is_better(mends, spoils):
        built_in = dice.random(2000) < 0.7
        decided = built_in[~built_in | (dice.random(2000) < confirming)][:100].tolist()
        model = [dice.random() > spoils if right else dice.random() < mends for right in decided]
        return comparison(
            CodingWork.LIKELY, [Case(*pair, True, probability=0.7) for pair in zip(decided, model, strict=True)]
        ).is_better

    assert np.mean([is_better(0.35, 0.15) for _ in range(300)]) <= 0.03
    assert np.mean([is_better(0.8, 0.03) for _ in range(50)]) >= (0.9 if confirming > 0.1 else 0.1)
