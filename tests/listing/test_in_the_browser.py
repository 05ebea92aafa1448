import re
import zipfile

import pytest
from playwright.sync_api import expect

from annotation.coding.groups import word_groups
from annotation.coding.queue import queued_groups
from annotation.models import RawAnswer
from norms.models import Feature, Role
from tests.browser import PHONE, assert_accessible, sign_in
from tests.cast import make_user
from tests.coding.test_decisions import frequencies
from tests.coding.test_queue import press
from tests.exports.exported import by_pair, imported, rows_of
from tests.listers import LISTS, lister_in, pause_coding
from tests.reference import MCRAE

# Model-written. The accuracy of estimates is measured from five words up.
ALL_LISTS = LISTS | {
    "kayak": [
        ["a boat", "has paddles"],
        ["is a boat", "floats"],
        ["uses a paddle", "a small boat"],
        ["floats", "a boat"],
    ],
    "tulip": [
        ["a flower", "has petals"],
        ["is a flower", "is red"],
        ["grows in spring", "a flower"],
        ["flower", "red"],
    ],
    "igloo": [["made of ice", "is cold"], ["made of snow", "a house"], ["cold", "built of ice"], ["is cold", "a home"]],
}


def start(page, link):
    page.goto(link)
    page.get_by_label("What is your native language?").fill("Welsh")
    page.get_by_label("I have read this").check()
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("Feature 1").press_sequentially("is warm\nhas a door")
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("link", name="Start").click()


def type_list(page, lists, place):
    expect(page.locator("#place")).to_have_text(f"Word {place} of 2")
    page.keyboard.type("\n".join(next(lists[page.locator("#heading").inner_text()])))


def hand_in_short_list(page):
    page.get_by_role("button", name="Next word").click()
    expect(page.get_by_text("Can you think of more?")).to_be_visible()
    page.get_by_role("button", name="Next word").click()


def take_part(page, link, lists):
    start(page, link)
    for place in (1, 2):
        type_list(page, lists, place)
        for _ in ("reminded", "handed in"):
            page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()


def take_part_with_mishaps(page, link, lists):
    """On a phone, with a reload in the middle of a list, and no connection for both answers."""
    page.set_viewport_size(PHONE)
    start(page, link)
    type_list(page, lists, 1)
    with page.expect_response(lambda response: "have=" in (response.request.post_data or "")):
        page.reload()
    expect(page.get_by_label("Feature 2", exact=True)).not_to_have_value("")
    assert_accessible(page)
    page.context.set_offline(True)
    hand_in_short_list(page)
    type_list(page, lists, 2)
    hand_in_short_list(page)
    expect(page.get_by_text("The site cannot be reached")).to_be_visible()
    page.context.set_offline(False)
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()


def go_to(page, text):
    """Puts the cursor on the group that holds this answer."""
    page.locator("details.fold").evaluate_all("(folds) => folds.forEach((fold) => (fold.open = true))")
    place = page.locator(".group").evaluate_all(
        "(groups, text) => groups.findIndex(group => group.querySelector(`[data-text='${text}']`))", text
    )
    for key in ["ArrowUp"] * page.locator(".group").count() + ["ArrowDown"] * place:
        page.keyboard.press(key)


def plan_and_add_words(page, address):
    page.goto(f"{address}/plan/")
    page.get_by_label("New words", exact=True).fill("5")
    page.get_by_text("More choices").click()
    page.get_by_label("Words for each person").fill("2")
    page.get_by_label("Bridge words").fill("0")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("heading", name="Routes for 5 new words")).to_be_visible()
    page.get_by_text("Every size of every route").click()
    page.get_by_role("link", name="4 lists and estimates", exact=True).click()
    expect(page.get_by_text("Make a study link with 10 places")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Set it up").click()
    link = page.get_by_label("Study link for the recruiter").input_value().partition("?")[0]
    page.get_by_role("link", name="New words").click()
    page.locator("textarea[name=words]").fill("\n".join(ALL_LISTS))
    page.get_by_role("button", name="Add words").click()
    expect(page.get_by_text("The plan takes 5 words")).to_be_visible()
    return link


@pytest.mark.reference
def test_new_words_go_from_the_plan_through_listing_and_the_coding_queue_to_a_release_of_estimates(page, site):
    project = imported(MCRAE.read_bytes())
    lead = make_user("lead", project, Role.ADMIN)
    pause_coding(project)
    page.on("dialog", lambda dialog: dialog.accept())
    sign_in(page, site, lead)
    link = plan_and_add_words(page, f"{site}/p/{project.slug}")
    wolf = project.concepts.get(label="wolf")
    project.studies.update(attention_checks=0)  # they have a browser test of their own

    page.context.clear_cookies()
    lists = {word: iter(own) for word, own in ALL_LISTS.items()}
    for number, simulated in enumerate([take_part, take_part_with_mishaps]):
        simulated(page, f"{link}?PROLIFIC_PID=simulated{number}", lists)
    for number in range(4):
        lister_in(project, f"simulated-lister-{number}").list_all(lambda word: next(lists[word]))
    typed = sorted(text for own in ALL_LISTS.values() for answers in own for text in answers)
    assert sorted(RawAnswer.objects.values_list("text", flat=True)) == typed

    page.set_viewport_size({"width": 1280, "height": 1400})
    sign_in(page, site, lead)
    page.goto(f"{site}/p/{project.slug}/coding/")
    page.get_by_role("button", name="Propose a coding").click()
    expect(page.get_by_text("new lists")).to_have_count(0, timeout=240_000)
    page.get_by_role("link", name="wolf").click()
    expect(page.locator(".group[data-current]")).to_be_focused()
    assert_accessible(page)
    proposed = frequencies(wolf)
    press(page, "Enter")
    expect(page.locator("[data-status='confirmed']")).to_have_count(1)

    go_to(page, "is grey")
    press(page, "d")
    assert "is grey" not in frequencies(wolf)
    press(page, "z")
    assert frequencies(wolf) == proposed

    go_to(page, "hunts in packs")
    page.keyboard.press("m")
    page.get_by_role("combobox", name="Feature").fill("hunts as one")
    press(page, "Enter")
    go_to(page, "hunts in packs")
    page.keyboard.press("r")
    page.get_by_label("Wording").fill("hunts as a pack")
    press(page, "Enter")
    go_to(page, "howls at the moon")
    page.keyboard.press("m")
    page.get_by_role("combobox", name="Feature").fill("howls")
    press(page, "Enter")
    page.locator("label", has=page.locator("[data-text='is grey']")).drag_to(page.locator("[data-wording='has fur']"))
    expect(page.locator("[data-wording='has fur'] [data-text='is grey']")).to_have_count(1)
    assert [frequencies(wolf)[wording] for wording in ("hunts as a pack", "is an animal")] == [2, 3]
    (howling,) = [group for group in word_groups(wolf).groups if group.texts[0].text == "howls"]
    assert (howling.listers, Feature.objects.get(pk=howling.feature_id).label) == (3, "beh_-_howls")

    page.goto(f"{site}/p/{project.slug}/coding/")
    page.get_by_role("link", name="Start checking").click()
    expect(page.locator(".group[data-current]")).to_be_focused()
    while queued_groups(project).exists():
        press(page, "Enter")

    page.goto(f"{site}/p/{project.slug}/coding/")
    page.get_by_role("link", name="Publish", exact=True).click()
    page.get_by_text("Rule and threshold").click()
    page.get_by_label("Pairs that stay out").select_option("Verify them all")
    page.get_by_role("button", name="Publish 5 words").click()
    expect(page.get_by_role("heading", name="Versions")).to_be_visible(timeout=60_000)
    page.get_by_role("link", name="Releases").click()
    page.get_by_label("Name").fill("1.0")
    page.get_by_role("button", name="Make the release").click()
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("link", name="Download the zip").click(timeout=120_000)
    with zipfile.ZipFile(download.value.path()) as release:
        assert_wolf_stands_beside_mcrae_s(release)
        assert sorted(set(typed)) == sorted({row["answer"] for row in rows_of(release.read("answers.csv"))})
        methods = " ".join(release.read("methods.md").decode().split())
    assert "For the 5 words with fewer than 30 listers, we also estimated how many of 30 people" in methods
    assert re.search(r"hidden \(5 words\), the estimates matched their counts at a mean cosine of \.\d\d", methods)


def assert_wolf_stands_beside_mcrae_s(release):
    wolf = {pair[1]: row for pair, row in by_pair(release.read("measures.csv")).items() if pair[0] == "wolf"}
    figures = {feature: (row["production_frequency"], row["distinguishing"]) for feature, row in wolf.items()}
    assert (figures["has_fur"], figures["beh_-_howls"]) == (
        ("3", "false"),
        ("3", "true"),
    )  # “furry” is McRae’s is_furry
    assert float(wolf["has_fur"]["estimated_frequency"]) > 15
    assert [row["concepts_per_feature"] for feature, row in wolf.items() if "as_a_pack" in feature] == ["1"]
    nearest = next(row for row in rows_of(release.read("listed_word_cosines.csv")) if row["concept"] == "wolf")
    assert nearest["other_concept"] in ("coyote", "dog", "fox", "hyena")
    assert (nearest["other_concept"], "an_animal") not in by_pair(release.read("norms.csv"))  # McRae's terms
    assert float(nearest["cosine"]) > 0.4
