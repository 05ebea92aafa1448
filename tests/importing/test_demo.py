import pytest
from django.urls import reverse

from annotation.blocks.fills import standing_of
from annotation.coding.queue import queued_groups
from annotation.models import DemoFilling, Vote
from norms.errors import UserError
from norms.jobs import perform_now
from norms.models import Entry, Project
from publishing.fitness.reports import current_fitness


def test_the_demo_has_lists_a_queue_estimates_a_block_and_a_report_even_if_filling_it_failed_once(
    cast, client_of, monkeypatch
):
    client = client_of(cast.researcher)
    for _ in ("a click", "a second click"):
        client.post(reverse("start-demo"))
    demo = Project.objects.get(is_demo=True)
    assert "being filled" in client.get(demo.get_absolute_url()).text

    def refuse(*_):
        raise UserError("The word vectors could not be fetched.")

    with monkeypatch.context() as broken, pytest.raises(UserError):
        broken.setattr("workflows.demo.actions._answer_block", refuse)
        perform_now(DemoFilling.objects.get())
    assert "could not be fetched" in client.get(demo.get_absolute_url()).text
    client.post(reverse("fill-demo", args=[demo.slug]))
    perform_now(DemoFilling.objects.get())

    page = client.get(demo.get_absolute_url()).text
    assert "What to look at" in page and "model-written demo" in page
    assert not demo.runs.exists() and demo.samples.count() == 1
    assert queued_groups(demo).count() > 10
    assert Entry.objects.get(concept__project=demo, concept__label="zebra", feature__label="has_stripes").estimate > 5
    block = demo.blocks.get()
    assert block.closing_round and standing_of(block).completed.filled.mean() > 0.4
    assert all(str(vote.rater).startswith("simulated") for vote in Vote.objects.select_related("rater__user"))
    assert current_fitness(demo).classification
