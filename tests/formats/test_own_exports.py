"""Whatever Normsmith exports, it reads again."""

from uuid import uuid4

import pytest

from annotation.tasks.verifying.verdicts import recount
from norms.formats.answers import parse_answers
from norms.formats.judgements import parse_judgements
from norms.formats.reading import parse_norms
from norms.formats.variables import parse_variables
from norms.formats.word_pairs import parse_word_pairs
from norms.formats.words import parse_word_file
from tests.exports.exported import exported, rows_of
from tests.formats.saved import frequencies, majority, read
from tests.samples.published import coded

ANSWERS = (
    "concept,participant,position,answer,part,feature,in_norms,chosen_by,counted,pasted\n"
    'crow,p1,1,"big, black",big,is_big,true,model,true,false\n'
    'crow,p1,1,"big, black",black,is_black,true,person,true,false\n'
    "crow,p1,2,'=NA,,,false,,true,true\ncrow,p2,1,NA,,,false,,true,false\ncrow,p2,2,black,black,is_black,true,model,true,false\n"
    "crow,p3,1,spam,spam,is_spam,false,model,false,false\n"
)


def test_answers_come_back_once_each_as_typed_and_without_excluded_people():
    found = [each[1:3] for each in parse_answers(ANSWERS.encode()).lists]
    assert found == [("p1", ("big, black", "=NA")), ("p2", ("NA", "black"))]
    assert frequencies(read(ANSWERS)) == {("crow", "is_big"): 1, ("crow", "is_black"): 2}


def test_the_export_of_answers_is_that_table(project):
    coded(project)
    data = exported(project, "answers")
    rows = rows_of(data)
    table = parse_answers(data)
    assert table.counts["answers"] == len({(row["concept"], row["participant"], row["position"]) for row in rows}) > 0
    assert set(frequencies(parse_norms(data))) == {(row["concept"], row["feature"]) for row in rows if row["feature"]}


def test_votes_come_back_as_they_counted(studied):
    def verdicts():
        pairs = parse_judgements(exported(studied, "votes"), rule=majority).pairs
        return {pair[:2]: (pair.verdict, pair.votes) for pair in pairs}

    assert verdicts()["wolf", "is_wild"] == (True, (2, 1, 0))
    vote = studied.proposals.get(concept__label="wolf", feature__label="has_fur").votes.earliest("pk")
    vote.rater.votes.filter(pk=vote.pk).update(current=False)
    vote.rater.votes.create(proposal=vote.proposal, answer="undo", wording=vote.wording, token=uuid4())
    studied.raters.filter(study=None).update(excluded=True, exclusion_reason="Too fast")
    studied.proposals.filter(feature__label="floats").update(ruling=True)
    recount(studied.proposals.all())
    assert verdicts()["wolf", "has_fur"] == (True, (1, 0, 0))
    assert verdicts()["wolf", "floats"][0] is True


@pytest.mark.parametrize("format", ["numeric-matrix", "matrix", "long", "mcrae", "cslb"])
def test_each_table_of_norms_gives_the_same_frequencies(studied, format):
    def counted(format):
        return {pair: count for pair, count in frequencies(parse_norms(exported(studied, format))).items() if count}

    assert counted(format) == counted("long") != {}


def test_the_binary_matrix_comes_back_as_judgements(studied):
    data = exported(studied, "numeric-matrix", values="binary", include_false=True)
    verdicts = {pair[:2]: pair.verdict for pair in parse_judgements(data).pairs}
    assert (verdicts["wolf", "has_fur"], verdicts["wolf", "floats"]) == (True, False)
    assert ("wolf", "is_red") not in verdicts


def test_the_tables_of_concepts_and_of_pairs_come_back(studied):
    labels = set(studied.concepts.values_list("label", flat=True))
    concepts, pairs = exported(studied, "concepts"), exported(studied, "pairs")
    assert {row.label for row in parse_variables(concepts).rows} == labels
    assert {word.label for word in parse_word_file(concepts).words} == labels
    assert len(parse_word_pairs(pairs).pairs) == len(rows_of(pairs)) > 0
