import pytest

from norms.formats import ReadError, ReadOptions, Word, parse_words
from norms.formats.words import parse_word_file
from tests.formats.saved import workbook


def labels(found):
    return [word.label for word in found.words]


@pytest.mark.parametrize(
    "text",
    [
        "wolf\nice cream\nkayak",
        "wolf, ice cream, kayak.",
        "Words for study 2\n\nwolf\nice cream\nkayak",
        "wolf; ice cream\nkayak,",
        "Words\r\n\r\n wolf \r\nice_cream\r\nkayak\r\nWolf",
        "Our new words:\n1. wolf\n2. ice cream\n- kayak",
        "wolf\tice cream\tkayak",
        '"x"\n"wolf"\n"ice cream"\n"kayak"',
        ",word\n0,wolf\n1,ice cream\n2,kayak",
    ],
)
def test_words_are_read_however_they_are_typed_or_saved(text):
    assert labels(parse_words(text)) == labels(parse_word_file(text.encode())) == ["wolf", "ice_cream", "kayak"]


@pytest.mark.parametrize(
    "text",
    [
        "bat (animal): flies, at night",
        "bat_(animal) – flies, at night",
        "bat(animal)\tflies, at night",
        'Word,Sense,Definition (ours)\nbat,animal,"flies, at night"',
        "Stimuli for study 2\n\nWort;Lesart;Bedeutung\nbat;animal;flies, at night",
    ],
)
def test_a_word_may_have_a_sense_and_a_definition(text):
    assert parse_words(text).words == [Word("bat_(animal)", "bat", "animal", "flies, at night")]


def test_words_that_could_be_headers_or_missing_values_are_words():
    assert labels(parse_words("object\nword\ntrue\nNA\nnull\ntotal")) == [
        "object",
        "word",
        "true",
        "NA",
        "null",
        "total",
    ]


def test_homonyms_get_labels_of_their_own_and_a_trailing_digit_marks_a_sense():
    found = parse_words("bat: an animal\nbat: a club\nbat: An animal\nbow2: a weapon\nmp3")
    assert [(word.label, word.word, word.sense) for word in found.words] == [
        ("bat_(1)", "bat", "1"),
        ("bat_(2)", "bat", "2"),
        ("bow2", "bow", "2"),
        ("mp3", "mp3", ""),
    ]
    assert len(found.warnings) == 3


def test_a_table_keeps_its_other_columns_and_loses_its_totals():
    found = parse_word_file(workbook(list=[["Word", "animal"], ["wolf", 1], ["kayak", None], ["Total", 1]]))
    assert [(word.label, word.extra) for word in found.words] == [("wolf", {"animal": "1"}), ("kayak", {})]


def test_a_file_with_two_unnamed_columns_of_words_is_a_question():
    content = b"animal,wolf\nfruit,mango\n"
    with pytest.raises(ReadError, match="which column holds the words"):
        parse_word_file(content)
    assert labels(parse_word_file(content, ReadOptions(concept=2))) == ["wolf", "mango"]


def test_a_file_with_no_header_may_have_definitions_beside_its_words():
    assert parse_word_file(b"wolf,a wild dog\nmango,a sweet fruit\n").words[1].definition == "a sweet fruit"


def test_bad_lines_are_listed_together():
    with pytest.raises(ReadError) as caught:
        parse_words(f"wolf, fox: wild dogs\nmango\n{'x' * 400}")
    assert [line for line, _ in caught.value.problems] == [1, 3]


@pytest.mark.parametrize("header", [b"word,sense,definition\n", b"Concept;Definition\r\n", b"word\tsense\n"])
def test_a_table_with_a_header_alone_is_refused_and_not_read_as_words(header):
    with pytest.raises(ReadError, match="a header but no words"):
        parse_word_file(header)


@pytest.mark.parametrize("first", ["oar, sail, target", "object, sail, oar", "word, sail, oar", "oar, item, sail"])
def test_words_typed_in_rows_are_all_words_though_one_could_head_a_column(first):
    text = f"{first}\nmast, keel, life jacket\nrope, deck, hull\n"
    assert len(parse_words(text).words) == len(parse_word_file(text.encode()).words) == 9


def test_such_rows_from_a_spreadsheet_are_a_question():
    content = b"oar,sail,target\nmast,keel,deck\n"
    with pytest.raises(ReadError, match="--split auto"):
        parse_word_file(content)
    assert len(parse_word_file(content, ReadOptions(split="auto")).words) == 6


def test_a_typed_table_is_still_a_table_and_says_so():
    found = parse_words("word, category\nwolf, animal\nmango, fruit\n")
    assert (labels(found), len(found.warnings)) == (["wolf", "mango"], 1)


@pytest.mark.parametrize(
    ("text", "is_doubtful"),
    [
        ("Animals\nwolf\nyak", True),
        ("my stimuli\n\nwolf\nyak", True),
        ("Wolf\nYak\nOwl", False),
        ("wolf\n\nyak\n\nowl", False),
        ("Wolf: a wild dog\nyak\nowl", False),
    ],
)
def test_a_first_line_that_may_be_a_short_title_is_named(text, is_doubtful):
    read = parse_words(text)
    assert len(read.words) == 3
    assert any("may be a title" in warning for warning in read.warnings) == is_doubtful
