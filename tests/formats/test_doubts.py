"""Tables that cannot be read without the user's word, and the options that give it."""

import pytest

from norms.formats import ReadError, ReadOptions
from norms.formats.report import without_flags
from norms.formats.words import parse_word_file
from tests.formats.saved import frequencies, notes, read

RATINGS = "Word,POS,Mean RT,Taste,Smell,SYL\nfig,1,610,4.1,2.0,1\nhum,2,580,0,0.4,1\nlemon,1,555,4.9,4.2,2\n"
SAMPLES = "age group,concept,feature,pf\nyoung,owl,hoots,9\nyoung,pot,boils,4\nold,owl,hoots,14\nold,pot,is_black,6\n"


def test_measures_beside_a_matrix_are_named_as_doubtful_until_they_are_ignored():
    assert "ignore them (--ignore) (3): 'POS'; 'Mean RT'; 'SYL'" in notes(read(RATINGS))
    table = read(RATINGS, ignore=["pos", "Mean RT", 6])
    assert (table.features, len(table.pairs)) == (["Taste", "Smell"], 5)
    assert "Doubtful" not in notes(table)


def test_ignoring_a_column_settles_which_of_two_plays_a_role():
    assert read("Concept(EN),Concept(DE),Feature\ndog,Hund,barks\n", ignore="Concept(EN)").concepts == ["Hund"]


def test_homonyms_in_a_matrix_stay_apart_and_a_copied_row_does_not():
    table = read(
        "concept,flies,is_long\nbat,5,0\nbat,1,7\nowl,3,0\nowl,3,0\n" + "".join(f"w{n},1,0\n" for n in range(9))
    )
    assert list(frequencies(table).items())[:4] == [
        (("bat", "flies"), 5),
        (("bat_(2)", "flies"), 1),
        (("bat_(2)", "is_long"), 7),
        (("owl", "flies"), 3),
    ]
    assert len(table.concepts) == 12


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("code,word,domain\nseal_a,seal,animal\nseal_b,seal,office\n", ["seal_(1)", "seal_(2)"]),
        ("id,word,domain\n1,seal,animal\n2,seal,Animal\n", ["seal"]),
        ("word,list\nseal,A\nseal,B\n", ["seal"]),
    ],
)
def test_rows_of_one_word_are_homonyms_if_more_than_bookkeeping_differs(content, labels):
    assert [word.label for word in parse_word_file(content.encode(), ReadOptions()).words] == labels


def test_joined_files_may_have_their_columns_in_another_order():
    table = read(
        "subject,cue,feature\na,owl,hoots\nFeature,Subject,Cue\nhoots,b,owl\nsubject,cue,feature\nc,owl,hoots\n"
    )
    assert frequencies(table) == {("owl", "hoots"): 3}


def test_two_samples_are_read_one_at_a_time():
    assert frequencies(read(SAMPLES, where="Age Group=OLD")) == {("owl", "hoots"): 14, ("pot", "is_black"): 6}
    assert frequencies(read(SAMPLES, where={"age group": "young", "pf": "9.0"})) == {("owl", "hoots"): 9}
    assert len(read(SAMPLES, where=["pf=4", "pf=6"]).pairs) == 2


def test_a_concept_that_is_named_once_survives_the_loss_of_its_first_row():
    content = "concept,feature,pf,kept\nowl,hoots,3,y\n,hunts,2,y\npot,sings,1,n\n,boils,4,y\n"
    assert frequencies(read(content, where="kept=y"))["pot", "boils"] == 4


@pytest.mark.parametrize(
    ("content", "options", "question"),
    [
        (SAMPLES, {}, "'age group' parts the table into samples.*--where 'age group=young'"),
        (SAMPLES, {"where": "age group=teen"}, "No row has 'teen'.*it holds 'young' and 'old'"),
        (SAMPLES, {"where": "old"}, "COLUMN=VALUE"),
        (SAMPLES, {"ignore": "sex"}, "no column 'sex'"),
        (SAMPLES, {"ignore": "pf", "frequency": 4}, "both ignored and the frequency"),
        (SAMPLES, {"count_rows": True, "frequency": 4}, "--count-rows"),
        ("subject,cue,feature\na,owl,hoots\nvp,feature,cue\nb,hoots,owl\n", {}, "line 3: it is a second header"),
        ("concept,feature,label\nowl,hoots,1\nowl,boils,0\n", {"frequency": "none"}, "import-judgements"),
        ("concept,feature,holds\nowl,hoots,1\nowl,boils,0\n", {}, "import-judgements"),
        ("owl\thoots\tall\tmost\nowl\tboils\tno\tfew\n", {"concept": 1, "feature": 2}, "import-judgements"),
        ("concept,hoots,boils\nowl,all,none\npot,few,most\n", {}, "import-judgements"),
        (
            "said,cue,pass,feature\nit hoots,owl,1,hoots\nthey hoot,owl,2,hoots\nit boils,pot,1,boils\n",
            {},
            "'pass' may",
        ),
        ("concept,feature,freq_a,freq_b\ndog,barks,1,2\n", {}, "--frequency"),
        ("concept,a,b\ndog,-1,2\n", {}, "import-judgements"),
        ("wolf,7,howls\nwolf,3,hunts\n", {}, "--concept"),
    ],
)
def test_a_doubt_is_a_question_that_names_its_flags_only_on_the_command_line(content, options, question):
    with pytest.raises(ReadError, match=question) as caught:
        read(content, **options)
    on_a_page = without_flags(caught.value.args[0])
    assert "--" not in on_a_page and "import-judgements" not in on_a_page


def test_a_user_s_text_that_looks_like_a_flag_stays_in_a_page_s_message():
    with pytest.raises(ReadError) as caught:
        read(SAMPLES, ignore="x (--y)")
    assert "no column 'x (--y)'; the table" in without_flags(caught.value.summary)
