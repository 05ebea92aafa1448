"""The definitions are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.models import Reason
from modelling.predictors.suggestions.definitions import definition_phrases
from tests.cast import make_concept
from tests.suggestions.suggested import asked


@pytest.mark.parametrize(
    ("word", "definition", "phrases"),
    [
        (
            "trowel",
            "A small hand tool with a flat blade; used for spreading plaster",
            ["is a hand tool", "is a tool", "is small", "has a flat blade", "used for spreading plaster"],
        ),
        ("beer", "an alcoholic drink made from barley", ["is a drink", "is alcoholic", "made of barley"]),
        ("glaze", "a red or brown coating", ["is a coating"]),
        ("main", "a pipe through which gas travels", ["is a pipe"]),
        ("trophy", "something given as a token of victory", []),
        ("coyote", "small wolf native to western North America", ["is a wolf", "is small"]),
        ("caterpillar", "a wormlike and hairy larva", []),
        ("shoehorn", "a shoehorn", []),
    ],
)
def test_a_definition_gives_the_phrases_that_it_states_of_the_word(word, definition, phrases):
    assert list(definition_phrases(definition, word)) == phrases


WORDS = "a an the of or and , ; with that which used for to made by red tool tools cutting cut has (x) É 4 from having"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join) | st.text(max_size=40))
def test_any_definition_can_be_read(definition):
    assert all(phrase and phrase == phrase.strip() for phrase in definition_phrases(definition, "a+b"))


def test_a_round_asks_what_a_definition_says_with_no_source_set_up(lab, play):
    make_concept(lab, "beer", added=True, definition="an alcoholic drink that is sweet")
    play(model="ensemble", per_word=8)
    assert {("beer", "is_alcoholic"), ("beer", "a_drink")} == asked(lab, reason=Reason.NEW)
    assert ("beer", "is_sweet") in asked(lab, reason=Reason.LIKELY)
