"""Where the norms, the words and the questions came from."""

from collections.abc import Iterator
from statistics import median

from annotation.models import DemoFilling, Round
from modelling.models import Run
from modelling.models.spaces import ProjectSpace
from modelling.predictors.settings import DEFAULT_TEXT_ENCODER
from modelling.spaces import DEFAULT_SPACE
from norms.formats.report import counted
from norms.labels import public_name
from norms.version import VERSION
from publishing.exports.credits import DEMO_WARNING, Credit
from publishing.paper import joined, span
from publishing.releases.facts import ReleaseFacts
from publishing.releases.references import FEATURE2VEC, Bibliography, typed_reference, vector_references

MODEL_NAMES = {
    "feature2vec": "Feature2Vec",
    "ensemble": "an ensemble built on Feature2Vec",
    "frequency": "a baseline that offers the commonest features",
    "plsr-50": "partial least squares regression with 50 components",
    "plsr-120": "partial least squares regression with 120 components",
    "mlp": "a feed-forward network",
}


def sources(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if facts.project.is_demo:
        yield DEMO_WARNING
        if DemoFilling.objects.filter(project=facts.project).exists():
            yield "The people who gave the demo’s lists, and those who judged its block, were simulated."
    norms = [_named(credit, bibliography) for credit in facts.credits if credit.has_listed]
    judgements = [_named(credit, bibliography) for credit in facts.credits if not credit.has_listed]
    start = f", starting from the feature norms in {joined(norms)}" if norms else ""
    yield f"The norms were compiled with Normsmith {VERSION}{start}."
    if judgements:
        yield f"True-or-false judgements made elsewhere were imported from {joined(judgements)}."
    if written := [credit.source.name for credit in facts.credits if credit.source.model_written]:
        yield f"A language model wrote {joined(written)}."
    if added := facts.norms.new_words_with_features:
        lists = [typed_reference(source.citation) for source in facts.word_lists if source.citation]
        yield f"We added {counted(added, 'new word')}{bibliography.cite(*lists)}."
    if waiting := facts.norms.new_words - added:
        entered = f"Another {waiting:,}" if added else f"A total of {counted(waiting, 'new word')}"
        yield f"{entered} had been entered, with no true feature in this release."


def _named(credit: Credit, bibliography: Bibliography) -> str:
    """Name and cite a source. Its further citations, such as of its downloaded files, go into the reference list."""
    for citation in credit.citations[1:]:
        bibliography.add(citation)
    return credit.source.name + bibliography.cite(*map(typed_reference, credit.citations[:1]))


def proposals(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if not facts.rounds:
        return
    method = bibliography.cite(FEATURE2VEC)
    yield f"A model trained on the norms proposed candidate features for people to judge{method}."
    by_model: dict[str, list[Round]] = {}
    for round in facts.rounds:
        by_model.setdefault(_model(round.run, bibliography), []).append(round)
    for model, rounds in by_model.items():
        numbers = joined(str(round.number) for round in rounds)
        which = f"rounds {numbers}" if len(rounds) > 1 else f"round {numbers}"
        yield f"In {which if len(facts.rounds) > 1 else 'a single round'}, features were proposed by {model}."
    if (runs := len({round.run_id for round in facts.rounds})) > 1:
        yield f"The {len(facts.rounds)} rounds came from {runs} trainings, each on the norms as they then stood."


def _model(run: Run, bibliography: Bibliography) -> str:
    model = MODEL_NAMES.get(run.model, run.model)
    if run.model == "frequency":  # it reads no vectors
        return model
    model += f", using {vectors_name(run.project_id, run.space)}{bibliography.cite(*vector_references(run.space))}"
    encoder = run.settings.get("text_encoder", DEFAULT_TEXT_ENCODER) if run.model == "ensemble" else ""
    if encoder:
        model += f" and the text encoder {public_name(encoder)}{bibliography.cite(*vector_references(encoder))}"
    return model


def vectors_name(project_id: int, space: str) -> str:
    if space == DEFAULT_SPACE:
        return f"the GloVe word vectors of spaCy’s {DEFAULT_SPACE}"
    own = ProjectSpace.objects.filter(project=project_id, name=space).first()
    if own and own.kind in (ProjectSpace.Kind.FILE, ProjectSpace.Kind.CORPUS):
        return f"our own word vectors, “{own.title}”"
    return f"the word vectors {public_name(space)}"


def questions(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if not facts.rounds:
        return
    if limits := [round.per_word for round in facts.rounds if not round.feature_id]:
        yield f"The limit on questions per word was {span(limits)} in a round."
    if chosen := sum(round.scope == Round.Scope.CHOSEN for round in facts.rounds):
        yield f"In {counted(chosen, 'round')}, the words were chosen by the researchers."
    if favouring := sum(round.order == Round.Order.DISTINGUISHING and not round.feature_id for round in facts.rounds):
        yield f"In {counted(favouring, 'round')}, features that tell a word from its nearest neighbours were favoured."
    if goals := [round.until_true for round in facts.rounds if round.until_true]:
        yield f"In {counted(len(goals), 'round')}, only words with under {span(goals)} true features were asked about."
    numbered = Round.objects.filter(project=facts.project, number__isnull=False)  # the last may have asked nothing
    if stopping := [round for round in numbered if round.report.get("given_up")]:
        words = counted(len({label for round in stopping for label in round.report["given_up"]}), "word")
        limit = span([round.give_up_after for round in stopping])
        yield f"Asking stopped for {words} after {limit} rejections in a row."
    asked_about = facts.project.proposals.values("concept")
    if passed := {label for round in numbered for label in round.report.get("other_kinds", ())}:
        labels = facts.project.concepts.active().exclude(pk__in=asked_about).values_list("label", flat=True)
        if count := len(passed.intersection(labels)):
            yield f"No features were proposed for {counted(count, 'word')} of a kind that the norms lacked."
    if by_feature := sum(1 for round in facts.rounds if round.feature_id):
        yield f"In {counted(by_feature, 'round')}, one feature was asked about for its likeliest words."
    asked = facts.questions_per_word
    spread = f" (median {median(asked):g})" if len(set(asked)) > 1 else ""
    each = f"each of {counted(len(asked), 'word')}" if len(asked) > 1 else "1 word"
    yield f"The number of proposals judged was {span(asked)}{spread} for {each}."
