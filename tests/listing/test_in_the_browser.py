import zipfile

import pytest
from playwright.sync_api import expect

from annotation.coding.groups import word_groups
from annotation.coding.proposing import start_coding
from annotation.models import CodingJob, RawAnswer
from norms.models import Feature, Role
from tests.browser import PHONE, assert_accessible, sign_in
from tests.cast import make_user
from tests.coding.test_decisions import frequencies
from tests.coding.test_queue import press
from tests.exports.exported import by_pair, imported, rows_of
from tests.listers import LISTS, ask
from tests.reference import MCRAE


def start(page, link):
    page.goto(link)
    page.get_by_label("What is your native language?").fill("Welsh")
    page.get_by_label("I have read this").check()
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("Feature 1").press_sequentially("is warm\nhas a door")
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("link", name="Start").click()


def type_list(page, number, place):
    expect(page.locator("#place")).to_have_text(f"Word {place} of 2")
    page.keyboard.type("\n".join(LISTS[page.locator("#heading").inner_text()][number]))


def hand_in_short_list(page):
    page.get_by_role("button", name="Next word").click()
    expect(page.get_by_text("Can you think of more?")).to_be_visible()
    page.get_by_role("button", name="Next word").click()


def take_part(page, link, number):
    start(page, link)
    for place in (1, 2):
        type_list(page, number, place)
        for _ in ("reminded", "handed in"):
            page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()


def take_part_with_mishaps(page, link, number):
    """On a phone, with a reload in the middle of a list, and no connection for both answers."""
    page.set_viewport_size(PHONE)
    start(page, link)
    type_list(page, number, 1)
    with page.expect_response(lambda response: "have=" in (response.request.post_data or "")):
        page.reload()
    expect(page.get_by_label("Feature 2", exact=True)).not_to_have_value("")
    assert_accessible(page)
    page.context.set_offline(True)
    hand_in_short_list(page)
    type_list(page, number, 2)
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


@pytest.mark.reference
def test_new_words_go_from_a_link_through_coding_by_keyboard_to_a_release_beside_mcrae_s(page, site):
    project = imported(MCRAE.read_bytes())
    wolf, _ = ask(project, LISTS, 4)
    # Stopped, so that the worker waits to be asked and does not code each list as it comes.
    start_coding(project=project, by=None, queue=False)
    CodingJob.objects.update(state="cancelled")
    study = project.studies.create(name="Lists", task="list", words_each=2)
    page.on("dialog", lambda dialog: dialog.accept())
    for number, simulated in enumerate([take_part, take_part, take_part, take_part_with_mishaps]):
        simulated(page, f"{site}/s/{study.token}/?PROLIFIC_PID=simulated{number}", number)
    typed = sorted(text for lists in LISTS.values() for answers in lists for text in answers)
    assert sorted(RawAnswer.objects.values_list("text", flat=True)) == typed

    page.set_viewport_size({"width": 1280, "height": 1400})
    sign_in(page, site, make_user("lead", project, Role.ADMIN))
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
    page.get_by_role("link", name="Publish", exact=True).click()
    page.get_by_label("Pairs under the threshold").select_option("Verify them all")
    page.get_by_role("button", name="Publish 2 words").click()
    expect(page.get_by_role("heading", name="Versions")).to_be_visible(timeout=60_000)
    page.get_by_role("link", name="Releases").click()
    page.get_by_label("Name").fill("1.0")
    page.get_by_role("button", name="Make the release").click()
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("link", name="Download the zip").click(timeout=120_000)
    with zipfile.ZipFile(download.value.path()) as release:
        assert_wolf_stands_beside_mcrae_s(release)
        assert sorted(set(typed)) == sorted({row["answer"] for row in rows_of(release.read("answers.csv"))})


def assert_wolf_stands_beside_mcrae_s(release):
    wolf = {pair[1]: row for pair, row in by_pair(release.read("measures.csv")).items() if pair[0] == "wolf"}
    figures = {feature: (row["production_frequency"], row["distinguishing"]) for feature, row in wolf.items()}
    assert (figures["has_fur"], figures["beh_-_howls"]) == (("4", "false"), ("3", "true"))
    assert [row["concepts_per_feature"] for feature, row in wolf.items() if "pack" in feature] == ["1"]
    nearest = next(row for row in rows_of(release.read("listed_word_cosines.csv")) if row["concept"] == "wolf")
    assert (nearest["other_concept"], "an_animal") in by_pair(release.read("norms.csv"))
    assert float(nearest["cosine"]) > 0.4
