"""A scripted language model as coder, and a trial that it has passed."""

import json

from annotation.language_model import actions
from annotation.models import Coder
from modelling.coder.prompts import INSTRUCTIONS_TEXT
from modelling.coder.revision import BANDS
from modelling.coder.trial import Comparison
from norms.jobs import perform_now
from tests.language_model.stand_in import completion


def question_in(request):
    return json.loads(request["messages"][-1]["content"])


def answering(features):
    """`features` has a text's wording, or its quotes' wordings. Other texts get their first candidate."""

    def reply(request):
        question = question_in(request)
        given = features.get(question["text"], question["features"]["1"])
        quoted = given if isinstance(given, dict) else {question["text"]: given}
        return completion("\n".join(json.dumps({"quote": quote, "feature": each}) for quote, each in quoted.items()))

    return reply


def passed_trial(project, works=BANDS):
    coder = project.coders.create(kind=Coder.Kind.LANGUAGE_MODEL, name="tiny", prompt=INSTRUCTIONS_TEXT)
    results = [Comparison(work, 40, 40, 0, 20, 20, 18, 1, True)._asdict() for work in works]
    return project.coder_trials.create(coder=coder, results=results)


def let_it_code(trial):
    perform_now(actions.count_texts(project=trial.project, by=None))
    perform_now(actions.use_model(project=trial.project, most_requests=1000, by=None))
