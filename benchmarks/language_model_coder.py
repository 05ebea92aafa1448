"""A language model as coder, beside the built-in one, against real people's codes.

python -m benchmarks.language_model_coder --address URL --model NAME [--replies FILE] spanish|english

The prompt was written on the tuning half of `benchmarks.coding`, and these words are of the other half.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import click

from benchmarks import english_lists
from benchmarks.coded_answers import GoldLists, read_coded
from benchmarks.coding import CPN, halves
from benchmarks.scratch import scratch_site
from modelling.coder import AnswerList, Coding, get_language
from modelling.coder.coding import code_answers
from modelling.coder.prompts import REPLY_TOKENS, read_choices
from modelling.coder.revision import BANDS, CodedWord, CodingWork, Inventory, Reading, Revision
from modelling.coder.tables import examples_from
from modelling.coder.trial import (
    Comparison,
    Decision,
    TrialWord,
    compare_coders,
    comparison,
    draw_texts,
    lasting_draw,
    typing_cases,
)
from norms.matrix import ConceptInfo, FeatureInfo
from normsmith._coding import fit_expectations


class Model:
    """Asks through the site's client, and keeps the replies in a file if one is named."""

    def __init__(self, address: str, name: str, path: Path | None) -> None:
        from modelling.language_model.endpoint import Endpoint
        from modelling.models import LanguageModel

        settings = LanguageModel(address=address, model=name, max_tokens=REPLY_TOKENS, timeout=600)
        self._endpoint, self._name, self._path = Endpoint(settings, temperature=0), name, path
        self._replies = json.loads(path.read_text()) if path and path.exists() else {}

    def read(self, word: CodedWord, text: str) -> Reading:
        from modelling.language_model.batches import digest
        from modelling.language_model.endpoint import answer_in
        from modelling.models import Reply

        prompt = word.prompt(text, {feature.label for feature in word.inventory.features}, word.counts)
        if (key := digest([self._name, prompt.messages])) not in self._replies:
            completion = self._endpoint.complete(prompt.messages)
            self._replies[key] = completion.text, completion.outcome == Reply.Outcome.CUT_OFF
            if self._path:
                self._path.write_text(json.dumps(self._replies))
        reply, is_cut_off = self._replies[key]
        choices = read_choices(prompt, answer_in(reply, is_cut_off=is_cut_off), is_cut_off=is_cut_off)
        return Reading(prompt, word.band(text), choices)


def coded_words(lists: Sequence[AnswerList], coding: Coding, features: Iterable[FeatureInfo]) -> dict[str, CodedWord]:
    inventory, answers = Inventory(list(features), get_language(coding.language)), defaultdict(list)
    for one, parts in zip(lists, coding.parts, strict=True):
        answers[one.concept] += parts
    return {word.label: CodedWord(word, coding.groups[word.label], own, inventory) for word, own in answers.items()}


def show(comparisons: Iterable[Comparison]) -> None:
    for each in comparisons:
        built_in, model = (f"{one.value:.0%} ({one.low:.0%} to {one.high:.0%})" for one in (each.built_in, each.model))
        print(
            f"  {each.work}, {each.cases} cases: built-in {built_in}, model {model}; mended {each.mended}, "
            f"spoiled {each.spoiled}, dropped {each.unusable}; {'used' if each.is_better else 'not used'}"
        )


@click.group()
@click.option("--address", required=True, help="Such as http://localhost:11434/v1.")
@click.option("--model", required=True)
@click.option("--replies", type=Path, help="A file in which to keep the replies for another run.")
@click.pass_context
def main(context: click.Context, address: str, model: str, replies: Path | None) -> None:
    context.with_resource(scratch_site())
    context.obj = Model(address, model, replies)


@main.command()
@click.option("--texts", default=20, help="For each band of the built-in coder's confidence.")
@click.pass_obj
def spanish(model: Model, texts: int) -> None:
    """Run the site's trial on the Spanish answers, with the authors' codes as blind judgements."""
    rows = read_coded(CPN)
    coded = set(halves({row[1] for row in rows})["other half"])
    gold = GoldLists.from_rows(row for row in rows if row[1] in coded)
    examples = examples_from(row[1:] for row in rows if row[1] not in coded)
    coding = code_answers(gold.lists, examples=examples)
    labels = sorted({label for example in examples for label in example.features})
    words, tried = coded_words(gold.lists, coding, map(FeatureInfo.from_label, labels)), []
    for label, answers in gold.by_concept(coding).items():
        given: dict[str, Counter[str]] = defaultdict(Counter)
        for answer in (one for one in answers if len({part.text for part in one.parts}) == 1):
            given[answer.parts[0].text].update(answer.gold)
        usual = {text: FeatureInfo.from_label(max(own, key=own.get)) for text, own in given.items()}
        decisions = {text: Decision([feature], is_blind=True) for text, feature in usual.items()}
        tried.append(TrialWord(words[label], decisions, {}))
    read = [(word, text, model.read(word.word, text)) for word, text in draw_texts(tried, texts)]
    show(compare_coders(read, ()))
    for band in BANDS:
        own = [(word.decisions[text].features[0], each.prompt) for word, text, each in read if each.band == band]
        offered = sum(right.label in {one.label for one in prompt.candidates} for right, prompt in own)
        print(f"  {band}: the authors' label is among the candidates for {offered} of {len(own)}")


@main.command()
@click.option("--words", "count", default=2)
@click.pass_obj
def english(model: Model, count: int) -> None:
    """Let it code the doubtful texts of Buchanan's lists, with no trial, and compare with McRae's rows."""
    task = english_lists.read_task()
    cues = sorted(halves(task.lists)["other half"], key=lasting_draw)[:count]
    expectations, _ = fit_expectations(task.inventory, list(map(ConceptInfo.from_label, cues)))
    features, word_features = list(map(task.inventory.feature_info, task.inventory.features)), defaultdict(set)
    for pair in task.inventory.true_pairs:
        word_features[pair.concept].add(pair.feature)
    lists = [
        AnswerList(ConceptInfo.from_label(cue), number, [text])
        for cue in cues
        for number, text in enumerate(task.lists[cue])
    ]
    coding = code_answers(lists, features, word_features=word_features, expectations=expectations)
    words = coded_words(lists, coding, features)
    readings = {
        cue: {text: model.read(word, text) for text in word.open_texts if word.band(text) == CodingWork.DOUBTFUL}
        for cue, word in words.items()
    }
    asked = [reading for own in readings.values() for reading in own.values()]
    print(f"{', '.join(cues)}: {len(asked)} requests, {sum(not each.choices for each in asked)} replies dropped")
    for title, works in (("built-in", []), ("with the model", [CodingWork.DOUBTFUL])):
        revisions = {cue: Revision(word, readings[cue], works) for cue, word in words.items()}
        changed = sum(len(revision.changed) for revision in revisions.values())
        agreement = english_lists.agreement(task, frequencies(lists, coding, revisions), cues)
        print(f"  {title}: {changed} texts changed; {agreement}")
    if cases := typing_cases(asked, words[cues[0]].inventory, task.inventory.features):
        show([comparison(CodingWork.TYPING, cases)])


def frequencies(
    lists: Sequence[AnswerList], coding: Coding, revisions: Mapping[str, Revision]
) -> english_lists.Frequencies:
    return english_lists.count_listers(
        (one.concept.label, str(one.lister), part.text, feature.label)
        for one, answers in zip(lists, coding.parts, strict=True)
        for parts in answers
        for part in parts
        for feature in revisions[one.concept.label].features(part.text)
    )


if __name__ == "__main__":
    main()
