"""Headings, a lab's own strings, and the pages that set them."""

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation import wording
from annotation.languages.catalogue import SHIPPED, catalogue_for
from annotation.languages.defaults import default_texts
from annotation.models import Design
from annotation.presentation.actions import set_display, set_strings
from annotation.presentation.strings import field_name
from annotation.tasks.listing.instructions import usable_examples
from annotation.words.actions import add_words
from annotation.work.designs import set_language
from norms.formats import parse_words
from tests.exports.exported import exported, released, rows_of
from tests.studies.links import from_prolific, make_link


@pytest.mark.parametrize(
    ("subject", "heading"),
    [
        (("wolf",), "A wolf …"),
        (("hour",), "An hour …"),
        (("unicorn",), "A unicorn …"),
        (("boxer shorts",), "Boxer shorts …"),
        (("anger",), "Anger …"),
        (("kick", "verb"), "To kick …"),
        (("kick", "", "", "verb"), "To kick …"),
        (("happy", "", "", "adjective"), "Being happy …"),
        (("idea", "", "", "abstract noun"), "An idea …"),
        (("maturity", "", "", "abstract noun"), "Maturity …"),
        (("marble", "", "", "mass noun"), "Marble …"),
        (("coffee", "", "", "count noun"), "A coffee …"),
        (("bat", "animal"), "A bat (animal) …"),
        (("boxer shorts", "", "a pair of {feature} shorts"), "A pair of {feature} shorts …"),
    ],
)
def test_a_heading_reads_as_english(subject, heading):
    assert wording.heading(Design(), wording.Subject(*subject)) == heading


def test_the_feature_may_stand_anywhere_and_a_definition_can_be_hidden(project):
    study = make_link(project, words_each=1)
    project.concepts.update(definition="Gives it away.")
    template = "Is “{feature}” true of {a} {word}?"
    set_display(project=project, task="verify", stimulus="word", show_definitions=False, wording=template, by=None)
    screen = from_prolific(study, "p1").consent().task.answer_screen("yes")
    assert (screen["definition"], screen["questions"][1]["text"]) == ("", "Is “has fur” true of a wolf?")
    assert "Is “has fur” true of a wolf?" in [row["wording"] for row in rows_of(exported(project, "votes"))]


def test_phrases_come_from_a_word_list_and_can_be_changed_in_the_preview(project, cast, client_of):
    add_words(project=project, words=parse_words("Word,Phrase\nscissors,a pair of scissors\nrage,\n"), by=None)
    client, address = client_of(cast.researcher), reverse("headings", args=[project.slug])

    def previews():
        return {row.concept.label: row.text for row in client.get(address).context["rows"]}

    assert previews()["scissors"] == "A pair of scissors … [feature]"
    rage = project.concepts.get(label="rage")
    client.post(reverse("save-phrases", args=[project.slug]), {f"phrase-{rage.pk}": "a fit of  rage"})
    assert previews()["rage"] == "A fit of rage … [feature]"
    assert previews()["scissors"] == "A pair of scissors … [feature]"


@pytest.mark.parametrize("language", SHIPPED)
def test_a_shipped_language_has_practice_and_examples_that_can_be_read(project, language):
    texts = default_texts("verify", language, "word")
    assert [item.is_true for item in wording.practice_items(texts["practice"])] == [True, False, True, False]
    examples = usable_examples(Design.of(project, "list"), default_texts("list", language, "word")["examples"])
    assert [len(example.features) for example in examples] == [5, 6, 6, 5]


def test_a_language_brings_its_texts_unless_the_lab_wrote_its_own_and_stays_with_participants(project, cast, client_of):
    study = make_link(project, people_a_word=1, words_each=1, design={"instructions": "Ours."})
    admin = client_of(cast.admin)
    admin.post(reverse("language", args=[project.slug]), {"language": "deutsch"})
    design = Design.of(project)
    assert (design.language, design.instructions, design.wording) == ("de", "Ours.", "{word} … {feature}")
    visitor = from_prolific(study, "p1")
    assert 'lang="de"' in visitor.page and "Die Teilnahme ist freiwillig" in visitor.page
    assert catalogue_for("de")["This field is required."] in visitor.send("", nothing="1").page
    assert "Vielen Dank" in visitor.finish().page
    assert "Is a feature missing?" in admin.get(reverse("verify", args=[project.slug]), follow=True).text
    methods = released(project, "1.0").summary["methods"]
    assert "run in German. Its buttons and messages were Normsmith’s model-translated" in methods


def test_a_lab_s_own_string_stays_text_and_keeps_its_placeholders(project, cast, client_of):
    study, admin = make_link(project), client_of(cast.admin)
    address, place = reverse("strings", args=[project.slug]), field_name("Word %(place)s of %(total)s")
    assert "Keep {total} in it" in admin.post(address, {place: "Nr. {place}"}).text
    admin.post(address, {place: "{place}/{total}", field_name("Before you start"): '<b onclick="x">100% ready</b>'})
    visitor = from_prolific(study, "p1")
    assert "<h1>‹b onclick=”x”›100％ ready‹/b›</h1>" in visitor.page
    assert '"place": "%(place)s/%(total)s"' in visitor.consent().page


def test_strings_go_to_a_translator_and_come_back_as_a_table(project, cast, client_of):
    set_language(project=project, language="he", direction="", by=None)
    set_strings(project=project, strings={"Yes": "כן"}, by=None)
    admin, address = client_of(cast.admin), reverse("string-file", args=[project.slug])
    assert {row["english"]: row["own"] for row in rows_of(admin.get(address).content)}["Yes"] == "כן"
    table = "Our strings\n\nEnglish;Own\nNo;לא\nNot ours;x\n".encode("utf-16")
    page = admin.post(address, {"file": SimpleUploadedFile("strings.csv", table)}, follow=True).text
    assert "Not ours" in page and "still in English" in page
    assert [Design.of(project, task).texts for task in settings.TASKS] == [{"Yes": "כן", "No": "לא"}] * 2
