"""The spaces that any project may add. Naming anything else on the server is for a site admin."""

from typing import NamedTuple

from modelling.spaces.opening import DEFAULT_SPACE

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
#: Of the languages that can be detected, those that it was not trained on.
NOT_IN_MULTILINGUAL = ("bn", "fil", "is", "ta")


class Offer(NamedTuple):
    title: str
    description: str


CATALOGUE = {
    DEFAULT_SPACE: Offer("English GloVe", "The vectors of the Feature2Vec paper, from spaCy. 310 MB."),
    MULTILINGUAL: Offer(
        "Multilingual MiniLM", "Dutch, German and some fifty other languages in one space. Reads definitions. 480 MB."
    ),
    "sentence-transformers/all-mpnet-base-v2": Offer(
        "English MPNet", "A sentence model. Reads senses and definitions. 440 MB."
    ),
    "google-bert/bert-base-uncased": Offer("English BERT", "The mean of BERT’s last layer. Reads definitions. 440 MB."),
    "de_core_news_lg": Offer("German spaCy", "Word vectors for German, from spaCy. 440 MB."),
}
