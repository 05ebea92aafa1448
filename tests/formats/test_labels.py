import pytest

from norms.labels import wording_of


@pytest.mark.parametrize(
    ("label", "wording"),
    [
        ("beh_-_flies", "flies"),
        ("made_of_wood", "is made of wood"),
        ("is big_large", "is big / large"),
        ("eg_-_robin", "has the example: robin"),
        ("symbol_of_peace", "is a symbol of peace"),
        ("king_of_the_jungle", "is the king of the jungle"),
        ("a_baby_is_a_lamb", "has a baby that is a lamb"),
    ],
)
def test_a_label_s_wording_can_follow_a_word(label, wording):
    assert wording_of(label) == wording
