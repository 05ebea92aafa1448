import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from annotation.models import Vote
from modelling.models import Run
from modelling.runs.actions import predictor_of
from modelling.spaces import open_space
from norms.people.accounts import ensure_site_admin, password_path
from tests.reference import MCRAE_ZIP

TRAINING = 400_000  # milliseconds


def go(page, section):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=section).click()


def train(page, number):
    go(page, "Proposals")
    page.get_by_label("Features to ask per word").fill("6")
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_text(f"Round {number} is ready")).to_be_visible(timeout=TRAINING)


def scores(run, votes):
    predictor = predictor_of(run)
    concepts = [vote.proposal.concept.info for vote in votes]
    table = predictor.score(concepts, open_space().embed(concepts)[0])
    columns = [[f.label for f in predictor.features].index(vote.proposal.feature.label) for vote in votes]
    return table[np.arange(len(votes)), columns]


@pytest.mark.reference
def test_a_lab_grows_mcrae_s_norms_by_three_words(page, site):
    page.goto(site + password_path(ensure_site_admin()))
    for field in page.get_by_label("New password").all():
        field.fill("tiger has stripes")
    page.get_by_role("button", name="Set password and sign in").click()

    page.get_by_label("File of norms").set_input_files(MCRAE_ZIP)
    page.get_by_role("button", name="Upload and preview").click()
    page.get_by_role("button", name="Import 7,257 pairs").click()
    page.get_by_role("link", name="Add new words").click()
    page.locator("textarea").fill("wolf\nmango\nkayak")
    page.get_by_role("button", name="Add words").click()

    go(page, "Proposals")
    page.get_by_role("navigation", name="Proposals").get_by_role("link", name="Model settings").click()
    page.get_by_text("Other models, epochs").click()
    page.locator("[name=model][value=feature2vec]").check()
    page.get_by_label("Epochs").fill("15")
    page.get_by_role("button", name="Save").click()
    train(page, 1)

    page.get_by_role("link", name="Start verifying").click()
    for word in ("wolf", "mango", "kayak"):
        expect(page.get_by_role("heading", name=f"A {word} …")).to_be_visible()
        page.keyboard.type("nzyyynnn")  # a slip, undone; then three accepted and three rejected
        page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="All done")).to_be_visible()
    votes = list(Vote.objects.in_force().order_by("proposal"))
    assert [vote.answer for vote in votes] == (["yes"] * 3 + ["no"] * 3) * 3
    train(page, 2)

    go(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download Long table").click()
    rows = pd.read_csv(download.value.path())
    verified = rows[rows.origin == "verified"]
    accepted = {(v.proposal.concept.label, v.proposal.feature.label) for v in votes if v.answer == "yes"}
    assert set(zip(verified.concept, verified.feature, strict=True)) == accepted
    assert verified.production_frequency.isna().all()
    assert len(rows) == 7257 + 9

    first, second = Run.objects.order_by("number")
    change = scores(second, votes) - scores(first, votes)
    said_yes = np.array([vote.answer == "yes" for vote in votes])
    assert change[said_yes].mean() > 0 > change[~said_yes].mean()
    assert not set(second.rounds.get().proposals.values_list("pk", flat=True)) & {vote.proposal_id for vote in votes}
