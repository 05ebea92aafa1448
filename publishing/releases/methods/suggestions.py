"""The sources of suggestions, how they were used, and how many were accepted."""

from collections.abc import Iterator

from django.db.models import Count, Max

from annotation.models import Reason
from annotation.rule import VERDICTS
from annotation.tasks.verifying.question_counts import asked_pairs
from annotation.tasks.verifying.suggested.acceptance import MODEL_ALONE, acceptance_by_source
from modelling.models import SuggestionSource
from modelling.predictors.suggestions import DEFINITION
from norms.formats.report import counted
from norms.labels import public_name
from norms.models import FeatureOrigin
from publishing.exports.options import selected_pairs
from publishing.paper import joined, span, were
from publishing.releases.facts import ReleaseFacts
from publishing.releases.references import Bibliography, typed_reference

Kind = SuggestionSource.Kind


def sources(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if not (names := _names(facts)):
        return
    citations = {one.source.key: map(typed_reference, one.source.citations) for one in facts.suggesters}
    cited = [name + bibliography.cite(*citations.get(key, ())) for key, name in names.items()]
    yield f"Candidate features were also suggested by {joined(cited)}."
    if written := [names[one.source.key] for one in facts.suggesters if one.source.model_written]:
        yield f"A language model wrote {joined(written)}."
    yield from (_prompting(one.source) for one in facts.suggesters if one.source.kind == Kind.LANGUAGE_MODEL)


def acceptance(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if not (names := _names(facts)):
        return
    shares = [
        f"{row.accepted:,} of {row.decided:,} from {'the model alone' if row.key == MODEL_ALONE else names[row.key]}"
        for row in acceptance_by_source(facts.project)
    ]
    if shares:
        yield f"Of the decided pairs, counting each for every source that suggested it, {joined(shares)} were accepted."
    true = selected_pairs(facts.project, facts.options).filter(is_true=True)
    suggested = facts.project.features.filter(origin=FeatureOrigin.SUGGESTED, pk__in=true.values("feature"))
    if count := suggested.count():
        yield f"In this release, {were(count, 'feature')} first put forward as a suggestion."


def _names(facts: ReleaseFacts) -> dict[str, str]:
    """Return what to call each source that was used, by its key."""
    names = {one.source.key: _name(one.source) for one in facts.suggesters}
    if any(row.key == DEFINITION for row in acceptance_by_source(facts.project)):
        names[DEFINITION] = "the words’ definitions"
    return names


def _name(source: SuggestionSource) -> str:
    return {
        Kind.FILE: f"“{source}”",
        Kind.PROJECT: f"the norms “{source}”",
        Kind.LANGUAGE_MODEL: f"the language model {source}",
        Kind.BY_HAND: "the researchers",
    }[Kind(source.kind)]


def _prompting(source: SuggestionSource) -> str:
    asked = source.replies.aggregate(words=Count("title", distinct=True), lists=Max("sample", default=0))
    served = sorted(map(public_name, set(source.replies.values_list("model", flat=True)) - {source.name}))
    model = str(source) + (f", served as {joined(served)}," if served else "")
    return (
        f"The language model {model} was asked for up to {counted(asked['lists'], 'list')} for each of "
        f"{counted(asked['words'], 'word')}, at temperature 1, with the word’s sense and definition and with up to "
        "three other concepts of the norms as examples."
    )


def uses(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    if not _names(facts):
        return
    decided = asked_pairs(facts.project).filter(state__in=VERDICTS)
    if any(round.run.model == "ensemble" and round.report.get("suggestion_sources") for round in facts.rounds):
        yield "Suggestions were weighed as evidence when known features were ranked."
    if shares := set(decided.filter(reason=Reason.NEW).values_list("round__new_percent", flat=True)):
        yield f"Suggested features that the norms lacked were given about {span(shares)}% of a word’s questions."
    if straight := decided.filter(reason=Reason.SUGGESTED).count():
        yield f"{were(straight, 'decided pair')} sent to verification as suggested, without being ranked."
    yield "No suggestion entered the norms without a person’s verdict, and raters were not shown its source."
