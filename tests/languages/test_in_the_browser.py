"""Whole studies in other languages, with axe on every page that a participant can meet."""

import re

from playwright.sync_api import expect

from annotation.languages.catalogue import PLACEHOLDER, catalogue_for
from annotation.models import RawAnswer, Vote, WriteIn
from annotation.presentation.actions import set_display, set_strings
from annotation.studies.recruiters import checked_address
from annotation.work.designs import change_design, set_language
from tests.browser import PHONE, assert_accessible
from tests.listers import ask
from tests.pictures.drawn import give_pictures
from tests.rating import propose, set_design
from tests.studies.recruiter_sites import recruiter_site

GERMAN = catalogue_for("de")
_UNTRANSLATED = [english for english, german in GERMAN.items() if english != german and not PLACEHOLDER.search(english)]


def assert_german(page):
    assert_accessible(page)
    assert page.locator("html").get_attribute("lang") == "de"
    text = page.locator("body").inner_text()
    assert [english for english in _UNTRANSLATED if re.search(rf"\b{re.escape(english)}(?!\w)", text)] == []


def press(page, english, role="button"):
    page.get_by_role(role, name=GERMAN[english]).click()


def consent(page, age):
    page.get_by_label("Alter").fill(age)
    page.get_by_label(GERMAN["I have read this, and I agree to take part"]).check()
    press(page, "Continue")


def test_a_german_listing_study_with_pictures_goes_from_a_sona_link_to_its_credit_address(page, site, live_project):
    project = live_project
    ask(project, ["Wolf", "Mango"], 2)
    give_pictures(project, "Wolf", "Mango")
    set_language(project=project, language="de", direction="", by=None)
    set_display(project=project, task="list", stimulus="both", show_definitions=True, by=None)
    texts = {"debriefing": "Es ging um Wortbedeutungen.", "background_questions": "Alter | number | at least 18"}
    change_design(project=project, by=None, task="list", **texts)
    page.set_viewport_size(PHONE)
    with recruiter_site() as sona:
        link = {"recruiter": "sona", "return_url": checked_address(sona.sona_url, "sona"), "attention_checks": 1}
        study = project.studies.create(name="Pool", task="list", words_each=2, **link)
        page.goto(f"{site}/s/{study.token}/?id=1001")
        assert_german(page)
        press(page, "I do not consent")
        assert_german(page)
        page.goto(f"{site}/s/{study.token}/?id=1002")
        consent(page, "17")
        expect(page.get_by_role("heading", name="Vielen Dank")).to_be_visible()
        assert_german(page)

        page.goto(f"{site}/s/{study.token}/?id=30039")
        consent(page, "21")
        expect(page.get_by_text("Gewächshaus").first).to_be_visible()
        assert_german(page)
        page.get_by_label("Merkmal 1").fill("ist aus Glas")
        press(page, "Continue")
        assert_german(page)
        press(page, "Start", "link")
        for place in (1, 2):
            expect(page.locator("#place")).to_have_text(f"Wort {place} von 2")
            assert page.locator("#picture img").evaluate("image => image.naturalWidth") == 60
            assert page.locator("#heading").get_attribute("translate") == "no"
            assert_german(page)
            page.keyboard.type("ist groß\nist süß")
            press(page, "Next word")
            assert_german(page)
            press(page, "Next word")
            if place == 1:
                page.get_by_label(GERMAN["Strongly disagree"]).check()
                assert_german(page)
                press(page, "Continue")
        expect(page.get_by_text("Es ging um Wortbedeutungen.")).to_be_visible()
        assert_german(page)
        press(page, "Continue", "link")
        page.get_by_text("Bildnachweise").click()
        expect(page.get_by_text("Drawn for the tests, CC0")).to_be_visible()
        assert_german(page)
        press(page, "Get my credit", "link")
        assert sona.completed == ["30039"]
    given = RawAnswer.objects.values_list("text", "feature_list__assignment__picture__uploaded_name")
    assert sorted(given) == [(text, name) for text in ("ist groß", "ist süß") for name in ("Mango.png", "Wolf.png")]

    page.goto(f"{site}/s/{study.token}/withdraw/")
    assert_german(page)
    press(page, "Erase my data")
    assert_german(page)
    project.studies.update(state="closed")
    page.goto(f"{site}/s/{study.token}/?id=1003")
    assert_german(page)


def compose(page, unfinished, finished):
    """As an input method does: Enter ends the composition, and is not meant for the page."""
    browser = page.context.new_cdp_session(page)
    caret = len(unfinished)
    browser.send("Input.imeSetComposition", {"text": unfinished, "selectionStart": caret, "selectionEnd": caret})
    browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    browser.send("Input.insertText", {"text": finished})
    browser.send("Input.dispatchKeyEvent", {"type": "keyUp", "key": "Enter", "windowsVirtualKeyCode": 13})


def start(page, link):
    page.goto(link)
    assert_accessible(page)
    page.get_by_label("I have read this").check()
    page.get_by_role("button", name="המשך").click()


def test_a_hebrew_study_runs_right_to_left_and_an_input_method_s_enter_submits_nothing(page, site, live_project):
    project = live_project
    set_design(project, check_every=0, practice="כלב … נובח | yes")
    change_design(project=project, by=None, task="list", practice="", background_questions="")
    set_language(project=project, language="he", direction="", by=None)
    set_strings(project=project, strings={"Continue": "המשך", "Yes": "כן", "No": "לא"}, by=None)
    propose(project, ["זאב"], ["מיילל", "צף"])
    ask(project, ["שועל"], 1)
    verifying, listing = (project.studies.create(name=task, task=task, words_each=1) for task in ("verify", "list"))

    start(page, f"{site}/s/{verifying.token}/?PROLIFIC_PID=1")
    page.get_by_label("כן").check()
    assert_accessible(page)
    page.get_by_role("button", name="Check my answers").click()
    assert_accessible(page)
    page.get_by_role("link", name="Start").click()
    expect(page.locator("#heading")).to_have_text("זאב …")
    assert [page.locator("html").get_attribute(name) for name in ("lang", "dir")] == ["he", "rtl"]
    row = page.locator("#questions li").first
    assert row.locator(".text").bounding_box()["x"] > row.get_by_role("button", name="כן").bounding_box()["x"]
    assert_accessible(page)
    page.locator("#write-in-text").focus()
    compose(page, "ほえ", "吠える")
    expect(page.locator("#write-in-text")).to_have_value("吠える")
    assert not WriteIn.objects.exists()
    page.keyboard.press("Enter")
    expect(page.locator("#added")).to_contain_text(re.compile("A researcher will look at .*吠える"))
    for row in page.locator("#questions li").all():
        row.get_by_role("button", name="כן").click()
    expect(page.locator("#saving")).to_have_text("All saved")
    assert set(Vote.objects.values_list("wording", flat=True)) == {"זאב … מיילל", "זאב … צף"}

    start(page, f"{site}/s/{listing.token}/?PROLIFIC_PID=2")
    if "list-practice" in page.url:
        page.get_by_role("button", name=re.compile("המשך|Start")).click()
    first_line = page.get_by_label("Feature 1", exact=True)
    expect(first_line).to_be_focused()
    compose(page, "あか", "赤い")
    expect(first_line).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.insert_text("ערמומי")
    assert_accessible(page)
    for _ in ("reminded", "handed in"):
        page.get_by_role("button", name="Next word").click()
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
    assert list(RawAnswer.objects.order_by("position").values_list("text", flat=True)) == ["赤い", "ערמומי"]
