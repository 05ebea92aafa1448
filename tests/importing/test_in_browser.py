from playwright.sync_api import expect

from modelling.spaces import DEFAULT_SPACE, open_space
from norms.models import Entry
from tests.browser import PHONE, assert_accessible, sign_in
from tests.formats.saved import workbook


def test_a_researcher_corrects_and_imports_a_workbook_then_adds_words_on_a_phone(site, page, cast):
    open_space(DEFAULT_SPACE)
    sign_in(page, site, cast.researcher)
    page.set_viewport_size(PHONE)
    page.goto(site)
    book = workbook(data=[["sõna", "tunnus", "arv"], ["dog", "barks", 9], ["dog", "has_fur", 4], ["bat", "flies", 7]])
    page.get_by_label("File of norms").set_input_files({"name": "Tartu.xlsx", "mimeType": "", "buffer": book})
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("alert")).to_contain_text("Cannot tell which columns")
    for column, role in {"sõna": "Concepts", "tunnus": "Features", "arv": "Frequencies"}.items():
        page.get_by_role("combobox", name=column).select_option(label=role)
    page.get_by_role("button", name="Read it again").click()
    expect(page.get_by_text("Nothing has been imported yet")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Yes: it is our own work").check()
    page.get_by_role("button", name="Import 3 pairs").click()
    page.get_by_role("link", name="Add new words").click()
    assert Entry.objects.get(concept__project__name="Tartu", feature__label="flies").frequency == 7

    page.get_by_label("New words").fill("aligatorr\nbat: a club for games")
    page.get_by_role("button", name="Add words").click()
    expect(page.get_by_text("Check the spelling of 1 word")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Change to “alligator”").click()
    page.get_by_role("link", name="Confirm it").click()
    assert_accessible(page)
    page.get_by_label("Another sense").check()
    page.get_by_role("button", name="Confirm the choices").click()
    expect(page.get_by_role("rowheader")).to_have_text(["bat (2)", "alligator"])
