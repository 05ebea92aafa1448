"""Tries a language model on texts that people have decided, beside the built-in coder. Neither sees the decisions."""

from collections import defaultdict

from django.db.models import QuerySet

from annotation.audits.results import audited_codes
from annotation.coding.proposing import run_coder
from annotation.coding.revising import kept_readings
from annotation.coding.storing import WordProposal
from annotation.language_model.asking import WordPrompts, delete_unsent, public_labels, send_prompts
from annotation.models import Audit, AuditedCode, Code, Coder, LanguageModelCoding
from modelling.coder.revision import BANDS
from modelling.coder.trial import (
    TEXTS_A_BAND,
    Comparison,
    Decision,
    TrialWord,
    compare_coders,
    draw_texts,
    lasting_draw,
)
from norms import jobs
from norms.errors import UserError
from norms.matrix import FeatureInfo
from norms.models import Concept, FeatureOrigin, Project
from norms.progress import Progress

#: With fewer decided texts, hardly any lead could be told from chance.
FEWEST_TEXTS = 30
MOST_WORDS = 300
#: The words are coded in so many parts, each with the decisions on the other parts as precedents.
FOLDS = 4


def trial_size(project: Project) -> int:
    """Return the most requests that a trial would now send."""
    judged = _judged(project).values_list("answer__feature_list__concept", "text")
    return len(_confirmed(project).values_list("concept", "text").union(judged)[: TEXTS_A_BAND * len(BANDS)])


def run_trial(attempt: jobs.Attempt[LanguageModelCoding], coder: Coder) -> list[Comparison]:
    job, project = attempt.job, attempt.job.project
    words: dict[TrialWord, WordPrompts] = {}
    if not job.has_prompts:
        words, public = _code_blind(project, attempt.progress), public_labels(project)
        delete_unsent(coder, is_blind=True)
        for word, texts in _drawn(words, job.most_requests).items():
            words[word].store(coder, texts, public, is_blind=True)
        attempt.save(has_prompts=True)
    send_prompts(attempt, coder, is_blind=True)
    words = words or _code_blind(project, attempt.progress)
    read = []
    for word, texts in _drawn(words, job.most_requests).items():
        readings = kept_readings(coder, words[word].concept, is_blind=True)
        read += [(word, text, readings[text]) for text in texts if text in readings]
    if not read:
        raise UserError("No decided text could be tried: confirm more codes, or judge an audit, and try again.")
    imported = project.features.filter(origin=FeatureOrigin.IMPORTED).values_list("label", flat=True)
    return compare_coders(read, set(imported))


def _confirmed(project: Project) -> QuerySet[Code]:
    """Return the confirmed codes, but for those that a language model proposed: accepting them would flatter it."""
    codes = Code.objects.of_counted_lists().filter(concept__project=project, concept__withdrawn=False)
    return codes.filter(confirmed_at__isnull=False).exclude(coder__kind=Coder.Kind.LANGUAGE_MODEL)


def _judged(project: Project) -> QuerySet[AuditedCode]:
    return audited_codes(project).filter(audit__kind=Audit.Kind.MACHINE, judged_at__isnull=False)


def _drawn(words: dict[TrialWord, WordPrompts], most: int) -> dict[TrialWord, list[str]]:
    """Return each word's texts for the trial."""
    texts = defaultdict(list)
    for word, text in draw_texts(words, TEXTS_A_BAND)[:most]:
        texts[word].append(text)
    return texts


def _code_blind(project: Project, progress: Progress) -> dict[TrialWord, WordPrompts]:
    concepts, words = _decided_words(project), {}
    stored = {feature.pk: feature for feature in project.features.select_related("merged_into")}
    features = {pk: (feature.merged_into or feature).info for pk, feature in stored.items()}
    for fold in filter(None, (concepts[start::FOLDS] for start in range(FOLDS))):
        proposed = run_coder(project, fold, progress, blind=True)
        for concept in fold:
            proposal = proposed.words[concept.label]
            prompts = WordPrompts(concept, proposal, proposed.inventory)
            decisions, coded = _decisions(concept, proposal, features)
            shareable = {text: decision for text, decision in decisions.items() if text in prompts.shareable}
            words[TrialWord(prompts.word, shareable, coded)] = prompts
    return words


def _decided_words(project: Project) -> list[Concept]:
    """Return some words with decisions, those with blind judgements first."""
    judged = set(_judged(project).values_list("answer__feature_list__concept", flat=True))
    confirmed = set(_confirmed(project).values_list("concept", flat=True).distinct())
    ids = sorted(judged | confirmed, key=lambda pk: (pk not in judged, lasting_draw(str(pk))))[:MOST_WORDS]
    return list(project.concepts.filter(pk__in=ids).select_related("project").defer("extra").order_by("key"))


def _decisions(
    concept: Concept, proposal: WordProposal, features: dict[int, FeatureInfo]
) -> tuple[dict[str, Decision], dict[str, list[FeatureInfo]]]:
    """Return by text what people decided, and the features that every text has now."""

    def infos(codes: list[Code]) -> list[FeatureInfo]:
        return list(dict.fromkeys(features[code.feature_id] for code in codes if code.feature_id in features))

    by_text, by_answer = defaultdict(list), defaultdict(list)
    for code in Code.objects.of_counted_lists().filter(concept=concept).order_by("pk"):
        by_text[code.text].append(code)
        by_answer[code.answer_id].append(code)
    confirmed = set(_confirmed(concept.project).filter(concept=concept).values_list("text", flat=True))
    decisions = {text: Decision(infos(by_text[text]), is_blind=False) for text in confirmed}
    # An answer that the built-in coder leaves whole, and that a person has divided.
    for line, parts in proposal.parts.items():
        codes, texts = by_answer.get(line.answer_id, []), {part.text for part in parts}
        if len(texts) == 1 and len(codes) > 1 and confirmed.issuperset(code.text for code in codes):
            decisions.setdefault(texts.pop(), Decision(infos(codes), is_blind=False))
    judged = _judged(concept.project).filter(answer__feature_list__concept=concept).order_by("pk")
    for text, pk in judged.values_list("text", "judgement"):
        decisions[text] = Decision([features[pk]] if pk in features else [], is_blind=True)
    return decisions, {text: infos(codes) for text, codes in by_text.items()}
