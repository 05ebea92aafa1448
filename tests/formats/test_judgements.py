import pytest

from norms.formats import ReadError, ReadOptions
from norms.formats.judgements import parse_feature_map, parse_judgements
from tests.formats.saved import majority


def verdicts(content, feature_map=None):
    table = parse_judgements(content.encode(), feature_map=feature_map)
    assert {pair.frequency for pair in table.pairs} == {None}
    return {pair[:2]: pair.verdict for pair in table.pairs}


@pytest.mark.parametrize(
    "content",
    [
        "objectUID,flies,is_hot\nowl,1,0\nsun,-2,1\n",
        "concept;flies;is_hot\nowl;TRUE;FALSE\nsun;;TRUE\n",
        "concept,feature,judgement\nowl,flies,yes\nowl,is_hot,no\nsun,flies,unsure\nsun,is_hot,1\n",
    ],
)
def test_only_true_and_false_are_judgements(content):
    assert verdicts(content) == {("owl", "flies"): True, ("owl", "is_hot"): False, ("sun", "is_hot"): True}


def test_a_feature_table_renames_the_features_that_it_knows():
    feature_map = parse_feature_map(b"theirs\tours\nFlies\tbeh_-_flies\nhot\tn/a\n")
    assert verdicts("concept,flies,hot\nowl,1,0\n", feature_map) == {
        ("owl", "beh_-_flies"): True,
        ("owl", "hot"): False,
    }


@pytest.mark.parametrize(
    ("content", "feature_map", "cause"),
    [
        ("concept,flies,hot\nowl,3,0\n", None, "'3' is neither true"),
        ("concept,big,large\nowl,1,0\n", {"big": "is_large", "large": "is_large"}, "opposite verdict"),
        ("concept,flies,hot\nowl,1,0\n", {"swims": "beh_-_swims"}, "names none"),
        ("concept,feature,frequency\nowl,flies,1\n", None, "which column holds the judgements"),
    ],
)
def test_counts_and_contradictions_are_refused(content, feature_map, cause):
    with pytest.raises(ReadError, match=cause):
        verdicts(content, feature_map)


def decided(content, **options):
    table = parse_judgements(content.encode(), ReadOptions(**options), rule=majority)
    return {pair[:2]: (pair.verdict, pair.votes) for pair in table.pairs}


ONE_VOTE_A_ROW = (
    "a,owl,flies,no\nb,owl,flies,no\nc,owl,flies,yes\na,owl,flies,yes\na,sun,flies,no\nb,sun,flies,unsure\n"
)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (f"rater,concept,feature,answer\n{ONE_VOTE_A_ROW}", {}),
        (f"who,concept,feature,said\n{ONE_VOTE_A_ROW}", {"participant": "who", "frequency": "said"}),
        (
            "concept,feature,label\nowl,flies,1\nowl,flies,0\nowl,flies,1\nsun,flies,0\nsun,flies,?\n",
            {"count_rows": True},
        ),
        ("word,feature,rater1,rater2,rater3\nowl,flies,1,0,1\nsun,flies,0,,unsure\nsun,hums,1,0,\n", {}),
        ("7\towl\tflies\tall\tsome\tmost\n9\tsun\tflies\tnone\tunsure\t\n", {"concept": 2, "feature": 3}),
    ],
)
def test_the_rule_decides_each_pair_from_one_vote_a_person(content, options):
    assert decided(content, **options) == {("owl", "flies"): (True, (2, 1, 0)), ("sun", "flies"): (False, (0, 1, 1))}


def test_votes_with_no_raters_named_are_a_question():
    with pytest.raises(ReadError, match=r"--participant.*--count-rows"):
        decided(f"who,concept,feature,answer\n{ONE_VOTE_A_ROW}")


def test_a_matrix_may_hold_quantifiers():
    found = verdicts("concept,flies,is_hot\nowl,most,None\nsun,few,all\n")
    assert list(found.values()) == [True, False, False, True]


AGREEMENT = {("owl", "flies"): (True, (2, 0, 1)), ("owl", "boils"): (False, (0, 3, 0))}
IN_OTHER_WORDS = {
    "a vote a row": "subject,concept,feature,opinion\n"
    "a,owl,flies,agree\nb,owl,flies,Agree\nc,owl,flies,so-so\n" + "".join(f"{x},owl,boils,disagree\n" for x in "abc"),
    "a row a person": "subject,age,concept,flies,boils\na,20,owl,agree,disagree\nb,31,owl,Agree,disagree\n"
    "c,25,owl,so-so,disagree\n",
}


@pytest.mark.parametrize("content", IN_OTHER_WORDS.values(), ids=IN_OTHER_WORDS)
def test_other_words_are_listed_once_and_then_mapped_and_any_other_abstains(content):
    with pytest.raises(ReadError, match=r"--true.*--false") as caught:
        decided(content + content.splitlines()[-1].replace("so-so", "disagree").replace("c,", "d,"))
    assert [str(caught.value).count(f"'{value}'") for value in ("agree", "disagree", "so-so")] == [1, 1, 1]
    assert not caught.value.problems
    assert decided(content, true="AGREE", false=["disagree", "never"]) == AGREEMENT


@pytest.mark.parametrize(
    ("true", "false", "other"), [("pos", "neg", "meh"), (1, -1, ""), (2, 1, 3), ("all", "none", "most")]
)
def test_the_given_values_replace_the_known_ones_in_a_matrix_too(true, false, other):
    content = f"concept,flies,boils\nowl,{true},{false}\npot,{other},{true}\n"
    found = decided(content, true=true, false=false)
    assert found == {("owl", "flies"): (True, None), ("owl", "boils"): (False, None), ("pot", "boils"): (True, None)}


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"true": "agree", "false": "disagre"}, "No judgement is 'disagre'"), ({"true": 1, "false": "1.0"}, "both")],
)
def test_a_slip_in_the_given_values_is_refused(options, cause):
    with pytest.raises(ReadError, match=cause):
        decided(IN_OTHER_WORDS["a vote a row"], **options)


def test_minus_one_beside_nothing_but_ones_may_mean_false():
    with pytest.raises(ReadError, match="'-1' is neither"):
        decided("concept,flies,boils\nowl,1,-1\npot,-1,1\n")


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("rater,word,rt,flies,boils\na,owl,700,1,0\nb,owl,910,1,0\nc,owl,820,?,0\nTotal,,2430,2,0\n", {}),
        (
            "rater,feature,owl,pot\na,flies,1,\nb,flies,1,\nc,flies,?,\na,boils,0,NA\nb,boils,0,\nc,boils,0,\n",
            {"frequency": "3,4"},
        ),
        ("rater,flies,boils\na,yes,no\nb,yes,no\nc,unsure,no\n", {"word": "owl"}),
        ("word,flies,boils\nowl,1,0\nowl,1,0\nowl,?,0\n", {"count_rows": True}),
        # The header has fewer filled cells than a later row has.
        (
            ",who,target,remarks,flies,boils\n1,a,owl,,Y,N\n2,b,owl,fun,Y,N\n3,c,owl,,?,N\n",
            {"concept": "target", "participant": "who"},
        ),
    ],
)
def test_a_row_may_be_one_person_s_judgements_of_every_feature(content, options):
    assert decided(content, **options) == AGREEMENT


def test_columns_of_judgements_that_share_no_value_can_be_named():
    with pytest.raises(ReadError, match="--frequency FIRST-LAST"):
        decided(IN_OTHER_WORDS["a row a person"])
    assert decided(IN_OTHER_WORDS["a row a person"], frequency="4-5", true="agree", false="disagree") == AGREEMENT


def test_a_matrix_whose_words_come_again_and_again_asks_who_voted():
    with pytest.raises(ReadError, match=r"come again and again, as votes do.*--participant.*--count-rows"):
        decided("word,flies,boils\nowl,1,0\nowl,1,0\nowl,0,0\n")
