"""The exported experiment under the pinned release of jsPsych, from export to verdicts."""

import requests
from playwright.sync_api import expect

from annotation.models import FeatureList
from annotation.models.designs import DEFAULT_PRACTICE
from annotation.presentation.actions import set_display
from annotation.studies.recruiters import checked_address
from annotation.tasks.verifying.checks import approve_checks, draw_checks
from annotation.work.designs import set_language
from tests.browser import PHONE, assert_accessible
from tests.exports.exported import by_pair, released, rows_of
from tests.exports.exported import exported as export_file
from tests.local_servers import file_server
from tests.offline.exported import exported, files_of, php_host, read, unpack
from tests.pictures.drawn import give_pictures
from tests.rating import set_design
from tests.studies.recruiter_sites import recruiter_site

TRUE = {"wolf": ("is an animal", "has fur"), "mango": ("is a fruit",)}


def verify(page, link, look):
    page.goto(link)
    page.get_by_label("I have read this").check()
    look(page)
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("Age").fill("30")
    look(page)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("heading", name="A little practice")).to_be_visible()
    for choice in page.get_by_label("Yes").all():
        choice.check()
    look(page)
    page.get_by_role("button", name="Check my answers").click()
    look(page)
    page.get_by_role("button", name="Start").click()
    for place in (1, 2, 3):
        if place == 2:
            page.get_by_label("Strongly disagree").check()
            page.get_by_role("button", name="Continue").click()
            page.reload()
        expect(page.get_by_text(f"Word {place} of 3")).to_be_visible()
        word = page.locator("h1").inner_text().split()[1]
        for row in page.locator("fieldset").all():
            row.get_by_label("Yes" if row.locator("legend").inner_text() in TRUE.get(word, ()) else "No").check()
        look(page)
        page.get_by_role("button", name="Next word").click()
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
    look(page)


def test_a_blind_round_runs_on_a_lab_s_own_web_space_and_comes_back_as_verdicts(
    page, php, verifying, cast, cli, tmp_path
):
    project = verifying.project
    set_design(project, practice=DEFAULT_PRACTICE, background_questions="Age | number")
    draw_checks(project=project, by=cast.admin)
    checks = project.proposals.filter(reason="check").values_list("pk", flat=True)
    approve_checks(project=project, approved=list(checks), by=cast.admin)
    verifying.words_each, verifying.attention_checks = 3, 1
    verifying.save()
    unpack(exported(verifying), "web", tmp_path)
    with php_host(php, tmp_path) as address:
        for number, look in enumerate([assert_accessible, id, id]):
            verify(page, f"{address}?PROLIFIC_PID=simulated{number}", look)
        expect(page.get_by_text(verifying.completion_code, exact=True)).to_be_visible()
        odd = requests.post(f"{address}save.php", json={"session": "../index", "step": 1, "data": ""}, timeout=10)
        assert odd.status_code == 400

    command = ("import-results", tmp_path / "results", "--project", project.name)
    assert "of 3 participants, which decided 8 pairs" in cli(*command).output
    assert "nothing changed" in cli(*command).output
    verified = by_pair(export_file(project, collected_only=True))
    assert set(verified) == {("wolf", "an_animal"), ("wolf", "has_fur"), ("mango", "a_fruit")}
    people = rows_of(export_file(project, "participants"))
    assert {(row["state"], row["background: Age"], row["attention_checks"]) for row in people} == {
        ("finished", "30", "1")
    }
    assert all(int(row["checks"]) > 0 for row in people)
    assert "3 participants answered in a jsPsych experiment" in released(project, "1.0").summary["methods"]


def test_a_german_listing_study_with_pictures_runs_on_a_lab_computer_and_grants_credit(page, listing, tmp_path):
    project = listing.project
    give_pictures(project, "wolf", "mango")
    set_language(project=project, language="de", direction="", by=None)
    set_display(project=project, task="list", stimulus="picture", show_definitions=True, by=None)
    page.set_viewport_size(PHONE)
    with recruiter_site() as sona, file_server(tmp_path) as address:
        listing.recruiter, listing.return_url = "sona", checked_address(sona.sona_url, "sona")
        listing.save()
        unpack(exported(listing), "computer", tmp_path)
        assert "wolf" not in (tmp_path / "experiment.js").read_text()
        page.goto(f"{address}/?id=30039")
        page.get_by_label("Ich habe dies gelesen").check()
        page.get_by_role("button", name="Weiter").click()
        page.get_by_label("Merkmal 1").fill("ist aus Glas")
        assert_accessible(page)
        page.get_by_role("button", name="Weiter").click()
        page.get_by_role("button", name="Beginnen").click()
        with page.expect_download() as download:
            for place in (1, 2):
                expect(page.get_by_text(f"Bild {place} von 2")).to_be_visible()
                assert_accessible(page)
                page.get_by_role("button", name="ist …").click()
                page.keyboard.type('"groß", sehr\n=süß')
                page.get_by_role("button", name="Nächstes Bild").click()
                expect(page.get_by_text("Fällt Ihnen noch mehr ein?")).to_be_in_viewport()
                page.get_by_role("button", name="Nächstes Bild").click()
        page.get_by_role("link", name="Teilnahme gutschreiben lassen").click()
        assert sona.completed == ["30039"]
    assert read(project, download.value.path().read_bytes())["answers"] == 4
    for each in FeatureList.objects.all():
        assert [answer.text for answer in each.answers.order_by("position")] == ['ist "groß", sehr', "=süß"]
        assert (each.assignment.picture.concept, each.assignment.design.language) == (each.concept, "de")
        assert (each.milliseconds > 0, each.untyped_answers, each.tab_leaves) == (True, 0, 0)


# Qualtrics itself is not run. This stands in for its pages, which it turns without loading a new document.
QUALTRICS = """<div id="page"></div><input type="button" id="NextButton" value="Next"><script>
    const fields = {}, pages = ["w2 p1", "w1 p2"];
    const Qualtrics = {SurveyEngine: {setEmbeddedData: (name, value) => (fields[name] = value)}};
    const boxes = [1, 2, 3, 4, 5].map((number) => `<input type="text" aria-label="Feature ${number}">`).join("");
    const word = () => `<div class="normsmith-list ${pages.shift()}"></div>${boxes}`;
    const turn = () => (page.innerHTML = pages.length ? word() : "End");
    NextButton.onclick = turn;
    turn();
</script>"""


def test_the_script_for_a_qualtrics_header_reminds_once_and_saves_each_pages_counts(page, listing):
    header = files_of(exported(listing), "qualtrics")["header.html"].decode()
    assert "${" not in header  # which Qualtrics would read as piped text
    page.set_content(QUALTRICS + header + header)
    page.get_by_label("Feature 1").press_sequentially("is wild")
    page.get_by_role("button").click()
    expect(page.get_by_role("alert")).to_contain_text("Please aim for 5")
    page.get_by_role("button").click()
    page.locator("[type=text]").evaluate_all("(boxes) => boxes.forEach((box) => (box.value = 'is sweet'))")
    page.get_by_role("button").click()
    expect(page.get_by_text("End")).to_be_visible()
    saved = {name: value.split() for name, value in page.evaluate("fields").items()}
    assert {name: [word, *counts] for name, (word, _, *counts) in saved.items()} == {
        "normsmith_typing_1": ["w2", "0", "0"],
        "normsmith_typing_2": ["w1", "5", "0"],
    }
