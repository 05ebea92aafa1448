import numpy as np
import pytest

from modelling.spaces.base import Coverage
from norms.errors import UserError
from norms.matrix import ConceptInfo


def embedded(space, label):
    vectors, found = space.embed([ConceptInfo.from_label(label)])
    return vectors[0].tolist() if found[0] else None


TABLE = {
    "bat": [2, 0],
    "animal": [0, 4],
    "ice": [6, 0],
    "cream": [0, 2],
    "yoyo": [5, 5],
    "bird_of_paradise": [7, 7],
    "Paris": [1, 9],
    "café": [3, 3],
    "nothing": [0, 0],
}


@pytest.mark.parametrize(
    ("label", "vector"),
    [
        ("bat_(animal)", [1, 2]),
        ("BAT (Animal)", [1, 2]),
        ("bat_(unheard)", [2, 0]),
        ("unheard_(animal)", None),
        ("ice cream", [3, 1]),
        ("ice-cream", [3, 1]),
        ("ice & cream", [3, 1]),
        ("unheard cream", None),
        ("yo-yo", [5, 5]),
        ("yo yo", [5, 5]),
        ("bat’s", [2, 0]),
        ("bird of paradise", [7, 7]),
        ("paris", [1, 9]),
        ("cafe\u0301", [3, 3]),
        ("nothing", None),
        ("?", None),
    ],
)
def test_a_label_is_the_mean_of_its_words(space_of, label, vector):
    assert embedded(space_of(TABLE), label) == vector


def test_a_capital_counts_only_where_the_lower_case_form_is_a_rare_slip(space_of):
    filler = {f"w{number}": [1, 1] for number in range(40)}
    space = space_of({"Hund": [1, 0], "Turkey": [2, 0], "turkey": [0, 2], **filler, "hund": [0, 1]})
    assert [embedded(space, word) for word in ("Hund", "hund", "Turkey")] == [[1, 0], [1, 0], [0, 2]]
    english = space_of({"the": [1, 1], "Bush": [1, 0], **filler, "bush": [0, 1]})
    assert [embedded(english, word) for word in ("Bush", "bush", "BUSH")] == [[1, 0], [0, 1], [0, 1]]


def test_nearest_words_are_ranked_by_cosine(space_of):
    space = space_of({"east": [10, 0], "north": [0, 1], "slope": [4, 3], "west": [-1, 0]})
    # |(3, 4)| = 5, so the cosines are (12 + 12) / 25, 4 / 5, 30 / 50 and -3 / 5.
    words, cosines = zip(*space.nearest_words(np.array([3, 4]), 10), strict=True)
    assert words == ("slope", "north", "east", "west")
    assert cosines == pytest.approx((0.96, 0.8, 0.6, -0.6))
    assert space.nearest_words(np.zeros(2)) == []


def test_nearest_words_leave_out_case_variants_plurals_and_junk(space_of):
    alike = ["the", "pony", "Pony", "PONY", "ponies", "mouse", "mice", "pooony", "pony.com", "p0ny", "Pegasus", "new"]
    space = space_of({word: [1, 0] for word in alike} | {"news": [0, 1]})
    assert {word for word, _ in space.nearest_words(np.ones(2), 20)} == {
        "the",
        "pony",
        "mouse",
        "Pegasus",
        "new",
        "news",
    }


def test_near_spellings_put_close_and_common_words_first(space_of):
    space = space_of({word: [1, 1] for word in ("house", "horse", "Horse", "hoarse", "zebra")})
    assert space.near_spellings("Hourse") == ["house", "horse", "hoarse"]
    assert space.near_spellings("hosre", 1) == ["horse"]


def test_a_space_that_covers_too_few_concepts_says_so(space_of):
    concepts = [ConceptInfo.from_label(word) for word in ("bat", "hond", "paard")]
    coverage = Coverage.of(concepts, space_of(TABLE).embed(concepts)[1])
    with pytest.raises(
        UserError, match=r"GloVe has vectors for only 1 of 3 concepts \(missing: hond, paard\).*language"
    ):
        coverage.require_enough("GloVe")
