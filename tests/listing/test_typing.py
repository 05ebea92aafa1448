"""The reminder, the starters and the counts of typing, in Chromium. The site and both exports share their script."""

import pytest
from playwright.sync_api import expect

from annotation.models import FeatureList
from annotation.tasks.listing.flags import flagged
from tests.browser import PHONE, assert_accessible, sign_in
from tests.listers import ask

PHRASES = ["is wild", "has fur", "hunts in packs", "lives in forests", "is grey"]
PASTE = """([line, text]) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    if (line.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}))) {
        line.value += text;
        line.dispatchEvent(new InputEvent("input", {inputType: "insertFromPaste", bubbles: true}));
    }
}"""
# The tests move the page's clock on instead of waiting.
CLOCK = (
    "{ const now = performance.now.bind(performance); window.skipped = 0; performance.now = () => now() + skipped; }"
)
LEAVE = """(milliseconds) => {
    dispatchEvent(new Event("blur"));
    for (const hidden of [true, false]) {
        Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
        skipped += hidden ? milliseconds : 0;
    }
}"""


def wait(page, seconds):
    page.evaluate(f"skipped += {seconds * 1000}")


def line(page, number):
    return page.get_by_label(f"Feature {number}", exact=True)


def paste(page, number, text):
    line(page, number).focus()
    page.evaluate(PASTE, [line(page, number).element_handle(), text])


def by_keyboard(page):
    page.keyboard.type("\n".join(PHRASES))
    page.evaluate(LEAVE, 1000)


def by_dictation_with_a_screen_reader(page):
    """Neither sends a key or a touch."""
    for number, phrase in enumerate(PHRASES, start=1):
        line(page, number).focus()
        wait(page, 2)
        page.keyboard.insert_text(phrase)


def by_dictation_that_pastes(page):
    for number, phrase in enumerate(PHRASES, start=1):
        wait(page, 3)
        paste(page, number, phrase)


def by_input_method(page):
    session = page.context.new_cdp_session(page)
    for number, phrase in enumerate(["野生的", "有毛", "群居", "吃肉", "会嚎叫"], start=1):
        line(page, number).focus()
        session.send("Input.imeSetComposition", {"text": "ye", "selectionStart": 2, "selectionEnd": 2})
        session.send("Input.insertText", {"text": phrase})


def by_program(page):
    fill = "(lines, texts) => texts.forEach((text, at) => (lines[at].value = text))"
    page.locator(".lines input").evaluate_all(fill, PHRASES)


def by_chatbot(page):
    page.evaluate(LEAVE, 20_000)
    wait(page, 5)
    paste(page, 1, "It is a canine, is grey, is social, is fierce, and runs fast")


def by_pasting_a_list(page):
    paste(page, 1, "\n".join(PHRASES))


# Each with the answers that are counted as untyped, and the times that the tab was left.
WAYS = {
    by_keyboard: (0, 0),
    by_dictation_with_a_screen_reader: (0, 0),
    by_dictation_that_pastes: (0, 0),
    by_input_method: (0, 0),
    by_program: (5, 0),
    by_chatbot: (1, 1),
    by_pasting_a_list: (5, 0),
}


@pytest.fixture
def listing(page, site, live_project, live_cast):
    ask(live_project, ["wolf", "mango", "kayak", "elbow", "tulip", "anvil", "otter", "violin"], 1)
    sign_in(page, site, live_cast.researcher)
    page.add_init_script(CLOCK)
    page.set_viewport_size(PHONE)
    page.goto(f"{site}/p/{live_project.slug}/list/")
    expect(line(page, 1)).to_be_focused()
    return page


def hand_in(page):
    word = page.locator("#heading").inner_text()
    page.get_by_role("button", name="Next word").click()
    expect(page.locator("#heading")).not_to_have_text(word)


def test_only_text_from_elsewhere_is_counted_as_untyped_and_no_full_list_gets_a_reminder(listing):
    for way in WAYS:
        way(listing)
        wait(listing, 0 if way is by_program else 20)
        hand_in(listing)
    expect(listing.locator("#saving")).to_have_text("All saved")
    lists = flagged(FeatureList.objects.order_by("pk"))
    assert dict(zip(WAYS, lists.values_list("untyped_answers", "tab_leaves"), strict=True)) == WAYS
    assert [way for way, each in zip(WAYS, lists, strict=True) if each.fast] == [by_program]


def test_a_short_or_bare_list_gets_one_reminder_and_a_starter_alone_is_no_answer(listing):
    page = listing
    page.get_by_role("button", name="has …").click()
    page.keyboard.type("fur")
    page.get_by_role("button", name="is …").click()
    page.get_by_role("button", name="made of …").click()
    expect(line(page, 2)).to_have_value("made of ")
    page.get_by_role("button", name="Next word").click()
    expect(page.get_by_text("Can you think of more?")).to_be_in_viewport()
    assert_accessible(page)
    page.reload()
    expect(line(page, 1)).to_have_value("has fur")
    hand_in(page)
    page.keyboard.type("wild\nfur\npacks\nforests\nis grey")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("a single word can mean many things")).to_be_visible()
    hand_in(page)
    expect(page.locator("#saving")).to_have_text("All saved")
    first = FeatureList.objects.earliest("pk")
    assert ([answer.text for answer in first.answers.all()], first.untyped_answers) == (["has fur"], 0)
