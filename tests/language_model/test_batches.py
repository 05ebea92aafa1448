"""A batch with another purpose than suggestions."""

from modelling.language_model.batches import Batch, answer_of, run_batch
from modelling.models import LanguageModel, Reply
from norms.jobs import Attempt
from tests.language_model.stand_in import completion


class Judgements(Batch[str]):
    purpose = "judging"
    max_tokens = 500

    def items(self):
        return ["Do dogs bark?", "Do pears bark?", "Do dogs bark?", "Do cats purr?"]

    def prompt(self, item):
        return [{"role": "user", "content": item}]

    def use(self, item, reply):
        return answer_of(reply) in ("yes", "no")


def test_a_batch_asks_each_prompt_once_and_again_only_where_the_reply_was_empty(project, server):
    def run(number):
        run_batch(Attempt(project.runs.create(number=number, state="running")), batch)
        project.runs.update(state="done")
        return [(item, answer_of(reply)) for item, reply in batch.answered()]

    batch = Judgements(project, "tiny")
    assert batch.cost(batch.unanswered(), LanguageModel.of_site()) == (3, 21, 1500)
    server.script = [completion("<think>They do.</think>yes"), completion("perhaps"), completion("")]
    first = run(1)
    assert first == [("Do dogs bark?", "yes"), ("Do pears bark?", "perhaps"), ("Do dogs bark?", "yes")]
    server.usual = completion("yes")
    assert run(2) == run(3) == [*first, ("Do cats purr?", "yes")]
    outcomes = Reply.objects.order_by("pk").values_list("outcome", flat=True)
    assert list(outcomes) == ["complete", "unusable", "empty", "complete"]
    assert {(request["temperature"], request["max_tokens"]) for request in server.requests} == {(0, 500)}
    assert len(Judgements(project, "another model").unanswered()) == 3
