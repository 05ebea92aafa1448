"""Lays a language model's kept replies over the built-in coder's proposal. It sends nothing, and so never waits."""

from dataclasses import replace

from annotation.coding.storing import Line, WordProposal
from annotation.models import Coder, CoderTrial, CodingPrompt
from modelling.coder import Part
from modelling.coder.prompts import Choice, TextPrompt, read_choices
from modelling.coder.revision import CodedWord, CodingWork, Inventory, Reading, Revision, readings_of_quotes
from modelling.coder.trial import Comparison
from modelling.language_model.batches import answer_of
from modelling.models import Reply
from norms.models import Concept


def comparisons(trial: CoderTrial) -> list[Comparison]:
    return [Comparison(**result | {"work": CodingWork(result["work"])}) for result in trial.results]


def better_at(trial: CoderTrial) -> dict[CodingWork, float]:
    """Return the work that the model does better, each with the chance that one of its changes is right."""
    return {each.work: each.chance_of_a_right_change for each in comparisons(trial) if each.is_better}


def trial_in_use(project_id: int) -> CoderTrial | None:
    return CoderTrial.objects.filter(project=project_id, is_in_use=True).select_related("coder").first()


def choices_in(prompt: TextPrompt, reply: Reply) -> list[Choice]:
    return read_choices(prompt, answer_of(reply), is_cut_off=reply.is_cut_off)


def kept_readings(coder: Coder, concept: Concept, *, is_blind: bool) -> dict[str, Reading]:
    """Return by text what the model made of a word's texts."""
    stored = coder.prompts.filter(concept=concept, is_blind=is_blind).order_by("pk")
    replies = CodingPrompt.replies_to(coder).filter(subject__in=stored.values("subject")).defer("prompt")
    reply_to = {reply.subject: reply for reply in replies}
    readings = {}
    for row in (row for row in stored if row.subject in reply_to):
        prompt = TextPrompt.from_json(row.fields)
        readings[prompt.text] = Reading(prompt, CodingWork(row.band), choices_in(prompt, reply_to[row.subject]))
    return readings


def coded_word(concept: Concept, proposal: WordProposal, inventory: Inventory) -> CodedWord:
    return CodedWord(concept.info, proposal.groups, proposal.parts.values(), inventory)


def revised(concept: Concept, proposal: WordProposal, inventory: Inventory) -> WordProposal:
    """Return the proposal with the codes of the language model in use, where its trial found it better."""
    trial = trial_in_use(concept.project_id)
    if trial is None or not (readings := kept_readings(trial.coder, concept, is_blind=False)):
        return proposal
    word, chances = coded_word(concept, proposal, inventory), better_at(trial)
    # Once a person has worked on an answer, its parts are settled: those that the model split off come by themselves.
    settled = {line.text for line in proposal.parts if line.is_part}
    readings |= {text: reading for text, reading in readings_of_quotes(word, readings).items() if text in settled}
    revision = Revision(word, readings, chances)
    groups = revision.groups(chances)
    parts_of = {text: revision.parts(text, groups) for text in word.groups_of if text not in word.confirmed}

    def parts(line: Line, proposed: tuple[Part, ...]) -> tuple[Part, ...]:
        if line.is_part:
            instead = parts_of.get(line.text)
            return tuple(instead) if instead and instead[0].text == line.text else proposed
        return tuple(dict.fromkeys(each for part in proposed for each in parts_of.get(part.text, [part])))

    lines = {line: parts(line, proposed) for line, proposed in proposal.parts.items()}
    coders = {part: trial.coder for text in revision.changed for part in parts_of[text]}
    return replace(proposal, groups=list(groups.values()), parts=lines, coders=coders)
