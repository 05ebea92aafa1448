"""A tiny made-up world whose answers are known: three classes of words, each with its own contexts and features."""

from pathlib import Path

import numpy as np

from norms.formats import NormTable, Pair

CLASSES = {
    "animal": ["cat", "dog", "wolf", "horse", "sheep", "goat", "lion", "tiger"],
    "tool": ["hammer", "saw", "drill", "axe", "chisel", "spade", "rake", "wrench"],
    "fruit": ["apple", "pear", "plum", "peach", "lemon", "mango", "cherry", "grape"],
}
BEFORE = {"animal": ["furry", "wild", "tame"], "tool": ["rusty", "sharp", "blunt"], "fruit": ["ripe", "sour", "juicy"]}
AFTER = {"animal": ["barks", "runs", "sleeps"], "tool": ["cuts", "digs", "breaks"], "fruit": ["rots", "falls", "grows"]}
FEATURES = {
    "animal": ["has_fur", "has_legs"],
    "tool": ["made_of_metal", "has_a_handle"],
    "fruit": ["is_sweet", "has_seeds"],
}
CLASS_OF = {word: kind for kind, words in CLASSES.items() for word in words}
WORDS = list(CLASS_OF)
NEW_WORDS = [words[-1] for words in CLASSES.values()]


def vectors(dimensions=12):
    random = np.random.default_rng(0)
    centres = dict(zip(CLASSES, np.eye(dimensions) * 3, strict=False))
    return {word: (centres[CLASS_OF[word]] + random.normal(0, 0.3, dimensions)).astype("f4") for word in WORDS}


def vector_text(table=None, header=True):
    table = table or vectors()
    lines = [f"{word} {' '.join(repr(float(value)) for value in vector)}" for word, vector in table.items()]
    return "".join(f"{line}\n" for line in [f"{len(table)} {len(next(iter(table.values())))}"] * header + lines)


def vector_bytes():
    table = vectors()
    return b"%d 12\n" % len(table) + b"".join(
        b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in table.items()
    )


def corpus_text(documents=300):
    """One document a line, each about one class."""
    random = np.random.default_rng(0)
    lines = []
    for kind in list(CLASSES) * (documents // 3):
        parts = [random.choice(words[kind], 12) for words in (BEFORE, CLASSES, AFTER)]
        lines.append(" ".join(f"The {a} {b} {c}." for a, b, c in zip(*parts, strict=True)))
    return "\n".join(lines) + "\n"


def norms(words=WORDS):
    return NormTable([Pair(word, feature, 10) for word in words for feature in FEATURES[CLASS_OF[word]]]).to_matrix()


def norms_text(words=WORDS):
    rows = [f"{word},{feature},10\n" for word in words for feature in FEATURES[CLASS_OF[word]]]
    return "concept,feature,frequency\n" + "".join(rows)


def saved(path: Path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return path
