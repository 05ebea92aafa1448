"""From raw listing answers to norms."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from modelling.coder.language_detection import detect_other_language
from modelling.coder.records import Coding, ConfirmedCode, Expectations, expectations_from
from modelling.coder.similarity import MULTILINGUAL_ENCODER
from modelling.coder.tables import CodedRow, answer_lists, code_table, parse_examples, what_was_left
from modelling.evaluation.embedding import some_of
from modelling.evaluation.expectations import FEWEST_CONCEPTS_FOR_A_MODEL, expect_features
from modelling.predictors import ModelSettings
from modelling.spaces import DEFAULT_SPACE, open_space
from norms.errors import UserError
from norms.formats import NormTable, ReadError, ReadOptions, answers
from norms.formats.files import read_bytes
from norms.matrix import ConceptInfo
from norms.measures.coverage import TARGET_COVERAGE, Coverage
from norms.measures.threshold import LOWEST_THRESHOLD, MCRAE_LISTERS, MCRAE_THRESHOLD, production_threshold
from norms.progress import Progress, silent
from normsmith._frames import Norms, as_csv, table_of, warn

_NEEDED = ["concept", "participant", "feature"]


def read_answers(source: Norms, **options: Any) -> pd.DataFrame:
    """Return one row an answer, from a file or a frame in any layout that the site imports, with the same `options`."""
    table = _answer_table(source, ReadOptions(**options))
    warn(table.warnings)
    rows = [(one.concept.label, one.lister, answer) for one in answer_lists(table) for answer in one.answers]
    return pd.DataFrame(rows, columns=list(CodedRow._fields[:-1]))


def code_answers(
    source: Norms, inventory: Norms | None = None, *, examples: Norms | None = None, language: str = "", **options: Any
) -> pd.DataFrame:
    """Code answers as the `code` command does, with a row for each answer and feature.

    An answer that names no feature has none. `examples` has the columns concept, answer and feature.
    """
    table = _answer_table(source, ReadOptions(**options))
    warn(table.warnings)
    norms = NormTable([]) if inventory is None else table_of(inventory)
    _, rows, notes = code_with_model(table, norms, [] if examples is None else read_examples(examples), language)
    warn(notes)
    frame = pd.DataFrame(rows, columns=list(CodedRow._fields))
    return frame.assign(feature=frame.feature.mask(frame.feature == ""))


def read_examples(source: Norms) -> list[ConfirmedCode]:
    try:
        is_frame = isinstance(source, pd.DataFrame)
        return parse_examples(as_csv(source) if is_frame else read_bytes(Path(source).expanduser()))
    except ReadError as error:
        raise UserError(f"The examples cannot be read: {error}") from error


def code_with_model(
    table: answers.AnswerTable,
    inventory: NormTable,
    examples: Sequence[ConfirmedCode] = (),
    language: str = "",
    progress: Progress = silent,
) -> tuple[Coding, list[CodedRow], list[str]]:
    """Fit the model on the inventory and code the answers. Return the coding, its rows, and notes for the user."""
    expectations, notes = fit_expectations(inventory, list(map(ConceptInfo.from_label, table.concepts)), progress)
    coding, rows = code_table(table, inventory, language, progress, examples=examples, expectations=expectations)
    return coding, rows, notes + what_was_left(table, coding)


def fit_expectations(
    inventory: NormTable, concepts: Sequence[ConceptInfo], progress: Progress = silent
) -> tuple[Expectations, list[str]]:
    """Return the default model's confidence in each feature for each concept, and a note on any it cannot read."""
    if len(inventory.concepts) < FEWEST_CONCEPTS_FOR_A_MODEL or not concepts:
        return {}, []
    norms = inventory.to_matrix()
    is_english = not any(detect_other_language(one.word for one in some) for some in (norms.concepts, concepts))
    space = open_space(DEFAULT_SPACE if is_english else MULTILINGUAL_ENCODER, progress)
    settings = ModelSettings() if is_english else ModelSettings(text_encoder="")
    found: dict[str, Mapping[str, float]] = {}
    try:
        for known, features, confidences in expect_features(norms, concepts, space, settings, progress):
            found |= expectations_from([one.label for one in known], [one.label for one in features], confidences)
    except UserError:
        return {}, ["Too few of the inventory's concepts have a word vector, so the answers were coded with no model."]
    missing = [concept.label for concept in concepts if concept.label not in found]
    return found, [f"Coded with no model, for having no word vector: {some_of(missing)}."] if missing else []


def production_frequencies(
    coded: pd.DataFrame, *, listers_in_30: int = MCRAE_THRESHOLD, least_listers: int = LOWEST_THRESHOLD
) -> pd.DataFrame:
    """Return the pairs that reach the threshold, with the number of different people who gave each."""
    if not 0 <= listers_in_30 <= MCRAE_LISTERS or least_listers < 1:
        raise UserError(f"Give listers_in_30 from 0 to {MCRAE_LISTERS}, and least_listers of 1 or more.")
    pairs, listers = _count(coded)
    frame = pairs.rename("production_frequency").reset_index()
    frame["listers"] = frame.concept.map(listers)
    thresholds = [production_threshold(count, listers_in_30, least_listers) for count in frame.listers]
    kept = frame[frame.production_frequency >= thresholds]
    return kept.sort_values(["concept", "production_frequency"], ascending=[True, False], ignore_index=True)


def coverage(coded: pd.DataFrame, *, target: float = TARGET_COVERAGE) -> pd.DataFrame:
    """Return for each concept Chao's coverage, and about how many more listers would bring it to `target`."""
    if not 0 < target < 1:
        raise UserError("Give a target between 0 and 1, such as 0.8.")
    pairs, listers = _count(coded)
    counts = {concept: own.tolist() for concept, own in pairs.groupby("concept")}
    found = [Coverage.from_counts(counts.get(concept, []), count) for concept, count in listers.items()]
    columns = {
        "listers": listers.to_numpy(),
        "features": [each.features for each in found],
        "coverage": [each.value for each in found],
        "listers_needed": pd.array([each.listers_needed(target) for each in found], dtype="Int64"),
    }
    return pd.DataFrame(columns, index=listers.index)


def _answer_table(source: Norms, options: ReadOptions) -> answers.AnswerTable:
    if isinstance(source, pd.DataFrame):
        return answers.parse_answers(as_csv(source), options)
    return answers.read_answers(Path(source).expanduser(), options)


def _count(coded: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Count the different people for each pair and each concept. The site's export marks those who were excluded."""
    if missing := [name for name in _NEEDED if name not in coded.columns]:
        raise UserError(f"Coded answers need the columns {', '.join(_NEEDED)}; these have no {' or '.join(missing)}.")
    if "counted" in coded.columns:
        coded = coded[coded.counted.astype(str).str.lower() != "false"]
    with_feature = coded[coded.feature.notna() & (coded.feature != "")]
    return (
        with_feature.groupby(["concept", "feature"]).participant.nunique(),
        coded.groupby("concept").participant.nunique(),
    )
