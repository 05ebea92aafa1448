import subprocess
import sys

import pytest

from modelling.coder import FeatureStyle, clean, detect_language, get_language, split_answer
from modelling.coder.spelling import Speller
from norms.errors import UserError
from norms.matrix import FeatureInfo

ENGLISH = get_language("en")


@pytest.mark.parametrize(
    ("language", "word", "typed", "cleaned"),
    [
        ("en", "dog", "Dogs usually have four legs.", "has 4 legs"),
        ("en", "dog", "it usually has a tail", "has a tail"),
        ("en", "dog", "1. A dog can often be very LOUD", "is loud"),
        ("en", "dog", "doesn’t fly", "does not fly"),
        ("en", "orange", "orange peel", "orange peel"),
        ("en", "dog", "N/A", ""),
        ("en", "dog", "it", ""),
        ("en", "dog", "Dogs have", ""),
        ("en", "dog", "it is a", ""),
        ("en", "rod", "is 1.5 m long", "is 1.5 m long"),
        ("de", "dog", "Er hat meistens vier Beine", "hat 4 beine"),
        ("it", "cane", "il cane può essere molto grande", "è grande"),
        ("it", "pesce", "vive nell'acqua", "vive nell'acqua"),
        ("nl", "hond", "hij heeft vaak vier poten", "heeft 4 poten"),
        ("es", "perro", "suele tener cuatro patas", "tiene 4 patas"),
        ("fr", "chien", "il a souvent quatre pattes", "a 4 pattes"),
        ("sw", "mbwa", "Ana mkia!", "ana mkia"),
        ("zh", "狗", "有尾巴", "有尾巴"),
    ],
)
def test_cleaning(language, word, typed, cleaned):
    assert clean(typed, get_language(language), word) == cleaned
    assert clean(cleaned, get_language(language), word) == cleaned


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("is sweet and juicy", ["is sweet", "is juicy"]),
        ("has fur and a tail", ["has fur", "has a tail"]),
        ("eats mice and rats", ["eats mice", "eats rats"]),
        ("is not big or heavy", ["is not big", "is not heavy"]),
        ("has wings and can fly", ["has wings", "can fly"]),
        ("has black and white stripes", ["has black and white stripes"]),
        ("red  round, costs 1,000; grows on trees. ", ["red", "round", "costs 1,000", "grows on trees"]),
        ("campbell\\'s", ["campbell's"]),
        ("campbell s soup, pilot(s)", ["campbell's soup", "pilots"]),
        ("Here are some features:\n- **Cap:** is rounded\nI hope this helps!", ["is rounded"]),
        ("a tool, which cuts", ["a tool which cuts"]),
    ],
)
def test_splitting(typed, parts):
    assert split_answer(typed, ENGLISH) == parts


def test_spelling_is_mended_but_rare_words_stay():
    texts = ["a mamal", "a mammal", "is dangerus", "inedible", "edible", "has a proboscis", "is a blicket"]
    mended = Speller(ENGLISH, protected={"blicket"}).mend(texts)
    assert {text: new for text, new in mended.items() if text != new} == {
        "a mamal": "a mammal",
        "is dangerus": "is dangerous",
    }


def test_a_rare_form_of_a_known_word_is_no_typing_error():
    assert Speller(ENGLISH).mend(["males"] * 5 + ["males have manes"])["males have manes"] == "males have manes"


def test_a_language_without_frequencies_learns_spelling_from_the_other_listers():
    assert Speller(get_language("sw")).mend(["ana manyoya"] * 3 + ["ana manyoa"])["ana manyoa"] == "ana manyoya"


@pytest.mark.parametrize(
    ("answers", "code"),
    [
        (["ha la coda", "abbaia", "è un animale"], "it"),
        (["hat einen Schwanz", "BELLT"], "de"),
        (["יש לו זנב"], "he"),
        (["has a tail"] * 100_000, "en"),
        (["qqzzxq", "42"], "en"),
        ([], "en"),
    ],
)
def test_the_language_is_told_from_the_answers(answers, code):
    assert detect_language(answers) == code


def test_a_language_is_named_by_its_code():
    assert get_language("pt-BR").code == "pt"
    with pytest.raises(UserError, match="not a language code"):
        get_language("German language")


MCRAE = {"a_bird": "taxonomic", "beh_-_flies": "motion", "has_a_tail": "form", "used_for_cutting": "function"}
CSLB = {"is a bird": "taxonomic", "does fly": "motion", "has a tail": "form", "is used to cut": "function"}


@pytest.mark.parametrize(
    ("inventory", "text", "label", "wording", "kind"),
    [
        (MCRAE, "It is a reptile", "a_reptile", "is a reptile", "taxonomic"),
        (MCRAE, "is used for digging", "used_for_digging", "is used for digging", "function"),
        (MCRAE, "can fly south", "beh_-_flies_south", "flies south", "motion"),
        (MCRAE, "has a very odd horn", "has_an_odd_horn", "has an odd horn", "form"),
        (MCRAE, "spreads butter", "beh_-_spreads_butter", "spreads butter", ""),
        (MCRAE, "used to dig holes", "used_for_digging_holes", "is used for digging holes", "function"),
        (CSLB, "pointy", "is pointy", "is pointy", ""),
        (CSLB, "chases cats", "does chase cats", "does chase cats", "motion"),
        (CSLB, "a reptile", "is a reptile", "is a reptile", "taxonomic"),
        (CSLB, "flies south", "does fly south", "does fly south", "motion"),
        ({}, "used for digging", "is used for digging", "is used for digging", "functional"),
        ({}, "lives in Peru", "lives in Peru", "lives in Peru", "encyclopaedic"),
    ],
)
def test_a_new_feature_takes_the_projects_style(inventory, text, label, wording, kind):
    style = FeatureStyle([FeatureInfo.from_label(*feature) for feature in inventory.items()], ENGLISH)
    assert style.feature(text) == FeatureInfo(label, wording, kind)


def test_the_text_rules_load_no_model_library():
    program = "import sys, modelling.coder; print(*{'torch', 'sklearn', 'django', 'wordfreq'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.strip() == b""
