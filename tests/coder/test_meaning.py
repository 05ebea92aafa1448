import pytest

from modelling.coder import AnswerList
from modelling.coder.coding import code_answers
from norms.matrix import ConceptInfo, FeatureInfo


def features_of(answers, language="", inventory=()):
    lists = [AnswerList(ConceptInfo.from_label("blicket"), lister, [text]) for lister, text in enumerate(answers)]
    coding = code_answers(lists, [FeatureInfo.from_label(label) for label in inventory], language=language)
    return [parts[0].group.feature.label if parts and parts[0].group else None for (parts,) in coding.parts]


@pytest.mark.parametrize(
    ("language", "answers"),
    [
        ("en", "has legs|legless|has 4 legs|has six legs|has one leg|is toxic|is seldom toxic|non-toxic"),
        ("en", "chases cats|cats chase it|hunts|is hunted|lives in water|lives near water|is big|is medium|is small"),
        ("de", "gefährlich|ungefährlich|selten gefährlich|hat Zähne|zahnlos|frisst Mäuse|wird von Mäusen gefressen"),
        ("it", "vola|non vola|gradevole|sgradevole|velenoso|poco velenoso|mangia mosche|è mangiato dalle mosche"),
        ("es", "es lógico|es ilógico|es útil|es poco útil|orden|lo contrario del orden"),
        ("pt", "tem dentes|não tem dentes|sem dentes|tem cauda longa|tem cauda curta|tem três olhos|tem seis olhos"),
        ("pl", "lata|nie lata|jadalny|niejadalny|ma cztery nogi|ma dwie nogi"),
        ("tr", "uçar|uçmaz|zehirli|zehirsiz|dişleri var|dişleri yok"),
        ("zh", "会飞|不会飞|有四条腿|有两条腿|吃鱼|被鱼吃"),
        ("sw", "ana meno|hana meno|ni hatari|si hatari"),
    ],
)
def test_different_meanings_stay_apart(language, answers):
    features = features_of(answers.split("|"), language)
    assert None not in features
    assert len(set(features)) == len(features), features


@pytest.mark.parametrize(
    ("language", "answers"),
    [
        ("en", ["has four legs", "4-legged"]),
        ("en", ["cannot fly", "does not fly"]),
        ("en", ["grows on trees", "grown on trees"]),
        ("pt", ["tem duas patas", "tem 2 patas"]),
        ("pl", ["duży", "jest duży"]),
    ],
)
def test_one_meaning_is_one_feature(language, answers):
    assert len(set(features_of(answers, language))) == 1


def test_a_majority_does_not_swallow_its_negation():
    features = features_of(["não tem dentes"] * 8 + ["tem dentes"] * 2)
    assert (features.count("não tem dentes"), features.count("tem dentes")) == (8, 2)


def test_an_inventory_does_not_turn_an_answer_round():
    inventory = ["eaten_by_rabbits", "has_teeth", "is_poisonous", "is_red", "has_long_legs"]
    answers = ["eats rabbits", "has no teeth", "is rarely poisonous", "colour", "has legs"]
    assert set(features_of(answers, "en", inventory)).isdisjoint(inventory)


def test_an_english_inventory_keeps_a_portuguese_negation():
    inventory = ["has teeth", "is dangerous", *(f"has the number {number}" for number in range(30))]
    affirmed, negated = features_of(["tem dentes", "não tem dentes"], "pt", inventory)
    assert (affirmed, negated) == ("has teeth", "não tem dentes")


@pytest.mark.parametrize(
    ("language", "answer"),
    [
        ("en", "I don't know what this is"),
        ("en", "Certainly! Here is a list of features:"),
        ("en", "Let me know if you need anything else."),
        ("pt", "não sei"),
        ("ru", "не знаю"),
        ("fr", "je ne connais pas ce mot"),
    ],
)
def test_what_is_no_feature(language, answer):
    assert features_of([answer], language) == [None]
