"""Stores what the model expects of each listed word, so that coding its next list needs no model."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np
from django.db import transaction
from django.db.models.functions import Coalesce

from annotation.models import Expectation, ExpectationFit
from annotation.tasks.listing.words import listing_words
from annotation.word_kinds import described_concepts, guess_missing_kinds, lacking_kinds
from modelling.coder.records import Expectations, expectations_from
from modelling.evaluation.expectations import FEWEST_CONCEPTS_FOR_A_MODEL, Expected, expect_features
from modelling.models import Setup
from modelling.predictors import ModelSettings
from modelling.project_spaces.opening import worker_space
from norms import bulk
from norms.errors import UserError
from norms.models import Concept, NormSet, Project, Source
from norms.progress import Progress
from norms.snapshot import project_matrix

# A byte holds −log(confidence) in sixteenths: down to 1 in 8 million, to within 3%.
_STEPS = 16
_WORDS_A_WRITE = 200


def fit_expectations(project: Project, needed: Collection[int], progress: Progress) -> None:
    """If any `needed` word lacks expectations, make them for all the listing words that do."""
    setup = Setup.of(project)
    files = NormSet.objects.filter(project=project, kind=Source.Kind.FILE).order_by("pk").values_list("pk", flat=True)
    basis = f"{setup.space} {list(files)}"
    project.expectation_fits.exclude(basis=basis, words__isnull=False).delete()
    lacking = Concept.objects.filter(pk__in=listing_words(project).values("concept"), expectation=None)
    described = described_concepts(project)
    if set(needed).isdisjoint(lacking.values_list("pk", flat=True)) or described.count() < FEWEST_CONCEPTS_FOR_A_MODEL:
        return
    concepts = {concept.info: concept.pk for concept in lacking.defer("extra").order_by("key")}
    feature_ids = dict(project.features.values_list("label", "pk"))
    norms, space = project_matrix(project, for_training=True), worker_space(setup.space, progress)
    guess_missing_kinds(project)
    # A model of objects would expect "happy" to taste good, and the coder would read "good" so.
    unknown_kinds = lacking_kinds(described.exclude(pk__in=lacking))
    unserved = set(lacking.filter(kind__in=unknown_kinds).values_list("pk", flat=True))
    served = [concept for concept, pk in concepts.items() if pk not in unserved]
    try:
        fits = list(expect_features(norms, served, space, ModelSettings(**setup.settings), progress)) if served else []
    except UserError as error:
        logging.getLogger(__name__).warning("%s is coded with no model: %s", project, error)
        fits = []
    expected = {concept for fit in fits for concept in fit.concepts}
    others = [concept for concept in concepts if concept not in expected]
    for fit in [*fits, Expected(others, (), np.ones((len(others), 0)))]:
        features = [feature_ids.get(feature.label) for feature in fit.features]
        stored = project.expectation_fits.create(basis=basis, features=features)
        _store(stored, [concepts[concept] for concept in fit.concepts], fit.confidences)


def stored_expectations(project: Project, concepts: Collection[Concept]) -> Expectations:
    """Return the words' expectations under today's labels. Merged features have the higher of their confidences."""
    label_of = {concept.pk: concept.label for concept in concepts}
    rows: dict[int, dict[str, np.ndarray]] = defaultdict(dict)
    for batch in bulk.batches(label_of, 2000):
        for word in Expectation.objects.filter(concept__in=batch):
            rows[word.fit_id][label_of[word.concept_id]] = np.frombuffer(word.confidences, dtype=np.uint8)
    found: dict[str, Mapping[str, float]] = {}
    for fit in ExpectationFit.objects.filter(pk__in=rows):
        features = project.features.filter(pk__in=fit.features)
        kept = dict(features.values_list("pk", Coalesce("merged_into__label", "label")))
        if not kept:
            continue
        is_there = [pk in kept for pk in fit.features]
        labels, columns = np.unique([kept[pk] for pk in fit.features if pk in kept], return_inverse=True)
        steps = np.full((len(labels), len(rows[fit.pk])), 255, dtype=np.uint8)
        np.minimum.at(steps, columns, np.stack(list(rows[fit.pk].values())).T[is_there])
        found |= expectations_from(list(rows[fit.pk]), labels.tolist(), np.exp(steps.T / np.float32(-_STEPS)))
    return found


def _store(fit: ExpectationFit, concept_ids: list[int], confidences: np.ndarray) -> None:
    steps = np.rint(-_STEPS * np.log(np.maximum(confidences, np.exp(-255 / _STEPS)))).astype(np.uint8)
    for batch in bulk.batches(zip(concept_ids, steps, strict=True), _WORDS_A_WRITE):
        with transaction.atomic():
            # An import may have been taken back meanwhile.
            still_there = set(Concept.objects.filter(pk__in=[pk for pk, _ in batch]).values_list("pk", flat=True))
            words = [Expectation(fit=fit, concept_id=pk, confidences=row.tobytes()) for pk, row in batch]
            Expectation.objects.bulk_create(
                (word for word in words if word.concept_id in still_there), ignore_conflicts=True
            )
