"""The layouts of McRae's and CSLB's norms, for the scripts that labs have written for them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from norms.formats.writers.table import Column, Row, Table, plain_number, rounded, truth
from norms.labels import split_label
from norms.measures import ConceptMeasures, PairMeasures
from norms.models import Entry, Project
from norms.project_measures import remembered_measures
from norms.stimuli.concepts import TypeCount
from norms.stimuli.lexical import word_length
from publishing.exports.measures import type_counts
from publishing.exports.norms import ESTIMATE, ORIGIN, VERDICT, AddedColumn, sample_columns
from publishing.exports.options import ExportOptions
from publishing.exports.pairs import Pair, Pairs

_MCRAE = """Concept Feature WB_Label WB_Maj WB_Min BR_Label Prod_Freq Rank_PF Sum_PF_No_Tax CPF Disting Distinct
    CV_No_Tax Intercorr_Str_Tax Intercorr_Str_No_Tax Feat_Length_Including_Spaces Phon_1st KF ln(KF) BNC ln(BNC)
    Familiarity Length_Letters Length_Phonemes Length_Syllables Bigram Trigram ColtheartN Num_Feats_Tax Num_Feats_No_Tax
    Num_Disting_Feats_No_Tax Disting_Feats_%_No_Tax Mean_Distinct_No_Tax Mean_CV_No_Tax Density_No_Tax
    Num_Corred_Pairs_No_Tax %_Corred_Pairs_No_Tax Num_Func Num_Vis_Mot Num_VisF&S Num_Vis_Col Num_Sound Num_Taste
    Num_Smell Num_Tact Num_Ency Num_Tax""".split()  # noqa: SIM905
# In the order of the fields of `PairMeasures` and then `ConceptMeasures`.
_MEASURES = """Rank_PF CPF Distinct Disting Sum_PF_No_Tax CV_No_Tax Intercorr_Str_No_Tax
    Num_Feats_Tax Num_Feats_No_Tax Num_Disting_Feats_No_Tax Disting_Feats_%_No_Tax Mean_Distinct_No_Tax Mean_CV_No_Tax
    Density_No_Tax Num_Corred_Pairs_No_Tax %_Corred_Pairs_No_Tax""".split()  # noqa: SIM905
# The column that counts each of McRae's feature types.
_TYPE_COUNTS = {
    "function": "Num_Func",
    "visual-motion": "Num_Vis_Mot",
    "visual-form_and_surface": "Num_VisF&S",
    "visual-colour": "Num_Vis_Col",
    "sound": "Num_Sound",
    "taste": "Num_Taste",
    "smell": "Num_Smell",
    "tactile": "Num_Tact",
    "encyclopaedic": "Num_Ency",
    "taxonomic": "Num_Tax",
}
_CSLB = ["domain", "feature type", "concept", "feature", "pf", "feature alternatives", "participant list"]
_LISTED_BY = Column("listed_by", "number", "How many of its listers gave the feature.")
_LaidOut = tuple[int, Pair, dict[str, Any]]  # a concept's id, one of its pairs, and that pair's cells


def mcrae_table(project: Project, options: ExportOptions) -> Table:
    """Work the measures out afresh. McRae's other columns appear if an imported file had them."""
    pairs = Pairs(project, options, imported=True)
    own = ["Concept", "Feature", "BR_Label", "Prod_Freq"]
    names = [name for name in _MCRAE if name in {*own, *_MEASURES, *pairs.imported_columns}]

    def rows() -> Iterator[_LaidOut]:
        measures = remembered_measures(project).listed
        by_concept = defaultdict(list)
        for count in type_counts(project):
            by_concept[count.concept].append(count)
        for concept, its_pairs in pairs:
            of_pairs, of_concept = measures.of_pairs(concept.id), measures.of_concept(concept.id)
            counts = _counts(concept.label, by_concept[concept.label])
            for pair in its_pairs:
                length = {"Feat_Length_Including_Spaces": str(len(pair.feature.label))}
                cells = counts | length | _cells(pair, concept, own)  # a file's own cells stand
                yield concept.id, pair, cells | _measure_cells(of_pairs.get(pair.feature.id), of_concept)

    return _table(pairs, names, {"Prod_Freq", *_MEASURES}, rows())


def _counts(label: str, counts: list[TypeCount]) -> dict[str, str]:
    """Count a word's letters, and its features by type: the listed ones or, if it has none, the verified."""
    types = Counter[str]()
    for count in [each for each in counts if each.is_listed] or counts:
        types[count.type] += count.pairs
    by_type = {column: str(types[name]) for name, column in _TYPE_COUNTS.items()}
    return by_type | {"Length_Letters": str(word_length(split_label(label)[0]))}


def _measure_cells(of_pair: PairMeasures | None, of_concept: ConceptMeasures | None) -> dict[str, Any]:
    if of_pair is None or of_concept is None:
        return dict.fromkeys(_MEASURES)
    cells = dict(zip(_MEASURES, map(rounded, (*of_pair, *of_concept)), strict=True))
    return cells | {"Disting": "D" if of_pair.is_distinguishing else "ND"}


def cslb_table(project: Project, options: ExportOptions) -> Table:
    pairs = Pairs(project, options, imported=True)
    own = ["concept", "feature", "feature type", "pf"]
    rows = ((concept.id, pair, _cells(pair, concept, own)) for concept, its_pairs in pairs for pair in its_pairs)
    return _table(pairs, _CSLB, {"pf"}, rows)


def _cells(pair: Pair, concept: Any, names: list[str]) -> dict[str, Any]:
    own = (concept.label, pair.feature.label, pair.type, plain_number(pair.best_frequency))
    return pair.imported | dict(zip(names, own, strict=True))


def layout_notes(project: Project, options: ExportOptions) -> list[str]:
    listers = Pairs(project, options).listers
    if listers.has_estimates:
        return ["Where a frequency is estimated, the layout’s own column holds the estimate, and listed_by the count."]
    return ["The frequencies are counts of different numbers of listers."] if listers.sizes_differ else []


def _sample_columns(pairs: Pairs) -> list[AddedColumn]:
    """Scripts read the layout's own column as out of 30 people, so that has the estimate, and these the count."""
    count = AddedColumn(_LISTED_BY, lambda _, pair: plain_number(pair.frequency))
    added = [count if each.column == ESTIMATE else each for each in sample_columns(pairs)]
    return added if pairs.listers.has_estimates or pairs.listers.sizes_differ else []


def _table(pairs: Pairs, names: list[str], computed: set[str], rows: Iterator[_LaidOut]) -> Table:
    """Neither layout knows of verified pairs, so `origin` follows whenever the project has some."""
    columns = [Column(name, "any" if name in computed else "string") for name in names]
    if Entry.objects.filter(concept__project=pairs.project, judgement__isnull=False).exists():
        columns.append(ORIGIN)
    if pairs.options.include_false:
        columns.append(VERDICT)
    added = _sample_columns(pairs)

    def row(concept_id: int, pair: Pair, cells: dict[str, Any]) -> Row:
        cells |= {ORIGIN.name: pair.origin, VERDICT.name: truth(pair.verdict)}
        return [*(cells.get(column.name) for column in columns), *(each.cell(concept_id, pair) for each in added)]

    return Table(columns + [each.column for each in added], (row(*each) for each in rows))
