from functools import cache

from modelling.evaluation.embedding import embed_norms
from modelling.evaluation.splits import named_split
from modelling.spaces import open_space
from norms.formats import read_norms
from tests.reference import MCRAE, PAPER_TEST_CONCEPTS


@cache
def paper_split():
    """McRae's norms, their GloVe vectors, and the rows that the paper trained and tested on."""
    norms, vectors, _ = embed_norms(read_norms(MCRAE).to_matrix(), open_space())
    return norms, vectors, named_split(norms, PAPER_TEST_CONCEPTS.read_text().split())
