"""The works that a methods text cites, in APA style."""

import re
from typing import NamedTuple

from norms import mcrae


class Reference(NamedTuple):
    in_text: str  # such as "Gwet, 2008"
    entry: str


class Bibliography:
    """Collects what is cited while the text is written, so that the list and the text cannot differ."""

    def __init__(self) -> None:
        self._entries: set[str] = set()

    def cite(self, *references: Reference) -> str:
        """Return the brackets for the text, with the space before them, or nothing if there is nothing to cite."""
        self._entries.update(reference.entry for reference in references)
        names = sorted({reference.in_text for reference in references})
        return f" ({'; '.join(names)})" if names else ""

    def add(self, entry: str) -> None:
        self._entries.add(entry)

    @property
    def entries(self) -> list[str]:
        return sorted(self._entries, key=str.casefold)


_APA_START = re.compile(r"(?P<authors>[^()]+) \((?P<year>\d{4}[a-z]?)\)\.")
_APA_SURNAME = re.compile(r"(?:^|, (?:& )?| & )([^,&]+), \w\.")


def typed_reference(citation: str) -> Reference:
    """Read a citation as a user typed it. One in APA style is shortened for the text; any other stands there whole."""
    citation = " ".join(citation.split())
    start = _APA_START.match(citation)
    surnames = _APA_SURNAME.findall(start["authors"]) if start else []
    if not (start and surnames):
        return Reference(citation.rstrip("."), citation)
    authors = f"{surnames[0]} et al." if len(surnames) > 2 else " & ".join(surnames)
    return Reference(f"{authors}, {start['year']}", citation)


_EMNLP_2019 = (
    "In Proceedings of the 2019 Conference on Empirical Methods in Natural Language Processing and the 9th "
    "International Joint Conference on Natural Language Processing (EMNLP-IJCNLP)"
)

MCRAE = typed_reference(mcrae.CITATION)
FEATURE2VEC = typed_reference(
    "Derby, S., Miller, P., & Devereux, B. (2019). Feature2Vec: Distributional semantic modelling of human property "
    f"knowledge. {_EMNLP_2019} (pp. 5853–5859). https://doi.org/10.18653/v1/D19-1595"
)
GLOVE = typed_reference(
    "Pennington, J., Socher, R., & Manning, C. D. (2014). GloVe: Global vectors for word representation. In "
    "Proceedings of the 2014 Conference on Empirical Methods in Natural Language Processing (EMNLP) (pp. 1532–1543). "
    "https://doi.org/10.3115/v1/D14-1162"
)
SPACY = typed_reference(
    "Honnibal, M., Montani, I., Van Landeghem, S., & Boyd, A. (2020). spaCy: Industrial-strength natural language "
    "processing in Python [Computer software]. https://doi.org/10.5281/zenodo.1212303"
)
SENTENCE_BERT = typed_reference(
    "Reimers, N., & Gurevych, I. (2019). Sentence-BERT: Sentence embeddings using Siamese BERT-networks. "
    f"{_EMNLP_2019} (pp. 3982–3992). https://doi.org/10.18653/v1/D19-1410"
)
MULTILINGUAL_SENTENCE_BERT = typed_reference(
    "Reimers, N., & Gurevych, I. (2020). Making monolingual sentence embeddings multilingual using knowledge "
    "distillation. In Proceedings of the 2020 Conference on Empirical Methods in Natural Language Processing (EMNLP) "
    "(pp. 4512–4525). https://doi.org/10.18653/v1/2020.emnlp-main.365"
)
MPNET = typed_reference(
    "Song, K., Tan, X., Qin, T., Lu, J., & Liu, T.-Y. (2020). MPNet: Masked and permuted pre-training for language "
    "understanding. arXiv. https://doi.org/10.48550/arXiv.2004.09297"
)
BERT = typed_reference(
    "Devlin, J., Chang, M.-W., Lee, K., & Toutanova, K. (2019). BERT: Pre-training of deep bidirectional transformers "
    "for language understanding. In Proceedings of NAACL-HLT 2019 (pp. 4171–4186). https://doi.org/10.18653/v1/N19-1423"
)
KRIPPENDORFF_ALPHA = typed_reference(
    "Hayes, A. F., & Krippendorff, K. (2007). Answering the call for a standard reliability measure for coding data. "
    "Communication Methods and Measures, 1(1), 77–89. https://doi.org/10.1080/19312450709336664"
)
GWET_AC1 = typed_reference(
    "Gwet, K. L. (2008). Computing inter-rater reliability and its variance in the presence of high agreement. "
    "British Journal of Mathematical and Statistical Psychology, 61(1), 29–48. "
    "https://doi.org/10.1348/000711006X126600"
)

# By the name of a vector space or a text encoder.
_OF_VECTORS = {
    "en_core_web_lg": (GLOVE, SPACY),
    "de_core_news_lg": (SPACY,),
    "sentence-transformers/all-mpnet-base-v2": (SENTENCE_BERT, MPNET),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (SENTENCE_BERT, MULTILINGUAL_SENTENCE_BERT),
    "google-bert/bert-base-uncased": (BERT,),
}


def vector_references(name: str) -> tuple[Reference, ...]:
    return _OF_VECTORS.get(name, (SENTENCE_BERT,) if name.startswith("sentence-transformers/") else ())
