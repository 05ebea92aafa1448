import re

import pandas as pd
from playwright.sync_api import expect

from annotation.models import Block, Proposal, Vote
from norms.models import Entry
from tests.blocks.asking import WORDS, is_true, without_text_encoder
from tests.browser import DESK, PHONE, assert_accessible, expect_settled, sign_in
from tests.rating import over_http
from tests.servers import wait_for


def label_in(text):
    return re.sub(r"^An? | …$", "", text).replace(" ", "_")


def truthfully(heading, text):
    word, feature = (heading, text) if heading.endswith("…") else (text, heading.removeprefix("… "))
    return "yes" if is_true(label_in(word), feature) else "no"


def answer_by_key(page):
    """Answer the screen in view, and say whether it was about one feature."""
    heading = page.locator("#heading").inner_text()
    for text in page.locator("#questions .text").all_inner_texts():
        page.keyboard.press(truthfully(heading, text)[0])
    page.keyboard.press("Enter")
    return heading.startswith("…")


def test_from_a_word_list_through_simulated_raters_to_the_export(page, site, live_project, live_cast):
    without_text_encoder(live_project)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    sign_in(page, site, live_cast.admin)
    page.set_viewport_size(DESK)
    page.goto(site + live_project.get_absolute_url())
    page.get_by_role("navigation", name="Project").get_by_role("link", name="Blocks").click()
    page.get_by_role("textbox", name="Words").fill("\n".join(WORDS).replace("mango", "mangoo"))
    page.get_by_role("button", name="See what it will cost").click()
    assert_accessible(page)
    page.get_by_role("button", name="Change to “mango”").click()
    page.get_by_label("Most questions").fill("120")
    expect(page.locator("#cost")).to_contain_text("8 minutes")
    page.get_by_role("button", name="Start asking").click()
    expect_settled(page, "of this round’s answers to change a verdict")
    block = Block.objects.get()

    page.get_by_role("link", name="Answer questions").click()
    for _ in range(3):
        expect(page.locator("#questions [aria-current]")).to_be_visible()
        answer_by_key(page)
    expect(page.locator("#saving")).to_have_text("All saved")
    page.goto(site + block.get_absolute_url())
    live_project.raters.get().assignments.update(expires_at="2000-01-01T00:00Z")
    raters = [over_http(site, live_project, f"simulated-{number}") for number in range(2)]
    wait_for(lambda: [rater.answer_all(truthfully) for rater in raters] == ["done", "done"])
    assert block.rounds.count() >= 2 and Vote.objects.count() <= 120

    page.reload()
    expect(page.get_by_role("heading", name="The block is complete")).to_be_visible()
    expect_settled(page, "By the closing audit of 40 random cells")
    assert_accessible(page)
    page.get_by_role("link", name="Export it").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download Completed block", exact=True).click()
    cells = pd.read_csv(download.value.path())
    assert len(cells) == len(WORDS) * live_project.features.count()
    assert (cells.given_by == "person").sum() == Entry.objects.count()
    assert (cells.verdict == [is_true(*pair) for pair in zip(cells.concept, cells.feature, strict=True)]).mean() > 0.9

    filled = cells[(cells.given_by == "model") & (cells.concept == "wolf")].iloc[0]
    wording = live_project.features.get(label=filled.feature).wording
    page.goto(site + block.get_absolute_url() + "map/")
    reading = page.locator("#reading")
    expect(reading).to_contain_text("15 words by")
    page.get_by_label("Find a word").fill("wolf")
    page.get_by_label("Find a feature").fill(wording)
    page.keyboard.press("Enter")
    expect(reading).to_contain_text(f"wolf … {wording}: filled as {str(filled.verdict).lower()}")
    page.keyboard.press("Enter")
    expect(reading).to_contain_text("being asked")
    assert Proposal.objects.get(state="open").feature.label == filled.feature
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(reading).to_contain_text("filled as")
    assert not Proposal.objects.filter(state="open").exists()

    page.keyboard.press("Home")
    page.keyboard.press("Shift+ArrowUp")
    page.keyboard.press("Shift+ArrowUp")
    column = 0
    while "filled as" not in reading.inner_text() and column < 30:
        page.keyboard.press("ArrowRight")
        column += 1
    pair = reading.locator("strong").inner_text()
    page.locator("#canvas").click(position={"x": 120 + 24 * column + 12, "y": 150 + 12})
    expect(reading).to_contain_text(f"{pair}: being asked")
    page.set_viewport_size(PHONE)
    assert_accessible(page)
    assert errors == []
