"""From one word's texts to its groups: each gets a feature, a probability, and the groups that may mean the same."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

import numpy as np
from scipy.special import expit

from modelling.coder.clustering import NEVER, clusters_at, lister_evidence, merge_order
from modelling.coder.codebook import Codebook, Labels
from modelling.coder.fit import WITHIN, WordTexts
from modelling.coder.naming import FeatureNamer
from modelling.coder.recognition import MATCH, Recognised, Recogniser
from modelling.coder.records import MAY_MEAN_THE_SAME, Group, Part, Rival
from modelling.coder.similarity import ENGLISH_ENCODER
from modelling.coder.text import plain_text, read_phrase
from norms.matrix import FeatureInfo

ENGLISH_CUT, MULTILINGUAL_CUT = 0.51, 0.56  # the similarity down to which texts are merged into a new feature
#: The word itself is set aside as an answer, unless so many gave it that it must be a feature: an orange is orange.
SHARE_THAT_MEANS_THE_WORD = 0.15
#: So many listers who say more than the nearest feature does, in the same words, get a feature for that too.
LISTERS_OF_A_NARROWER_FEATURE = 3
LONGEST_NEW_FEATURE = 3  # in content words, for a text that names a feature of the codebook as well
MOST_FEATURES_A_TEXT = 4
HABIT = 0.3  # the least share of words that have a broad feature beside a narrow one
ALTERNATIVES = 5
LIKELY_FEATURES = 40

# The log-odds that a text means the same as its cluster's commonest, and that two groups mean the same.
MEMBER_SIMILARITY, MEMBER_INTERCEPT = 8, 0.3
RIVAL_SIMILARITY, RIVAL_LISTERS, RIVAL_SIZE, RIVAL_APART, RIVAL_INTERCEPT = 14, 2, 0.7, -1, -1
BOTH_KNOWN = 0.3  # the codebook has told two groups apart already
COMMONEST_PROBABILITY, WITHIN_PROBABILITY = 0.99, 0.8


def cut_for(encoder: str) -> float:
    return ENGLISH_CUT if encoder == ENGLISH_ENCODER else MULTILINGUAL_CUT


@dataclass
class _Draft:
    feature: FeatureInfo
    #: By the row of each text, the probability that it belongs here if the group itself is right.
    members: dict[int, float] = field(default_factory=dict)

    @property
    def rows(self) -> list[int]:
        return sorted(self.members)


class WordGrouper:
    def __init__(
        self, word: WordTexts, codebook: Codebook, expected: Mapping[str, float], decided: Mapping[str, Labels]
    ) -> None:
        """`decided` holds the labels that a person gave to some of the texts."""
        self._word, self._codebook, self._expected = word, codebook, expected
        self._decided = {row: decided[text] for row, text in enumerate(word.texts) if text in decided}
        self._cut = cut_for(codebook.model)
        recogniser = Recogniser(word, codebook, expected)
        self._recognised = recogniser.recognise(self._decided)
        self._likeliest = recogniser.likeliest[:LIKELY_FEATURES]
        self._drafts: dict[str, _Draft] = {}
        self._labels: list[list[str]] = [[] for _ in word.texts]  # the main one first

    def group(self, namer: FeatureNamer) -> tuple[list[Group], dict[str, list[Part]]]:
        """Return the groups, largest first, and for each text a part in each of its groups."""
        unnamed = self._take_known_features()
        self._make_new_features(unnamed, namer)
        self._add_broader_features()
        drafts = sorted(self._drafts.values(), key=lambda draft: (-self._listers(draft.rows).sum(), draft.rows[0]))
        described = dict(zip([draft.feature.label for draft in drafts], self._described(drafts), strict=True))
        parts = {
            text: [Part(text, described[label][0], row in self._decided, described[label][1][row]) for label in labels]
            or [Part(text, None, row in self._decided)]
            for row, (text, labels) in enumerate(zip(self._word.texts, self._labels, strict=True))
        }
        return [group for group, _ in described.values()], parts

    def _listers(self, rows: list[int]) -> np.ndarray:
        return self._word.incidence[rows].max(axis=0)

    def _join(self, row: int, feature: FeatureInfo, probability: float, *, is_main: bool = False) -> None:
        if feature.label not in self._labels[row]:
            self._labels[row].insert(0 if is_main else len(self._labels[row]), feature.label)
            self._drafts.setdefault(feature.label, _Draft(feature)).members[row] = probability

    def _take_known_features(self) -> list[int]:
        """Give each text its features of the codebook, the clearest first. Return the rows that need a new one."""
        features, unnamed = self._codebook.features, []
        for row, labels in self._decided.items():
            for label in labels:
                self._join(row, features.get(label) or FeatureInfo.from_label(label), 1.0)
        same_stems: Counter[frozenset[str]] = Counter()
        for phrase, listers in zip(self._word.encoded.phrases, self._word.counts, strict=True):
            same_stems[phrase.stems] += int(listers)
        scores = [found.best.score if found.best else 0 for found in self._recognised]
        for row in np.argsort(np.negative(scores), kind="stable").tolist():
            found, phrase = self._recognised[row], self._word.encoded.phrases[row]
            if row in self._decided or (self._is_the_word(row) and not found.has_precedent):
                continue
            best = found.best if found.best and not self._contradicts(row, found) else None
            if best:
                for label in best.labels:
                    self._join(row, features[label], best.probability)
                if found.has_precedent:
                    continue
            self._take_features_within(row, found)
            if len(self._labels[row]) > 1 and phrase.stems <= self._covered(row):
                continue  # "a large animal" is no more than its two features
            if best and best.labels:
                says_more = self._stems(best.labels[0]) < phrase.stems
                is_new = says_more and same_stems[phrase.stems] >= LISTERS_OF_A_NARROWER_FEATURE
            else:
                is_new = not best and (not self._labels[row] or len(phrase.stems) <= LONGEST_NEW_FEATURE)
            if is_new:
                unnamed.append(row)
        return sorted(unnamed)

    def _stems(self, label: str) -> frozenset[str]:
        return read_phrase(self._codebook.features[label].wording, self._codebook.feature_language).stems

    def _covered(self, row: int) -> frozenset[str]:
        """Return the stems that a text's features have between them."""
        return frozenset().union(*map(self._stems, self._labels[row]))

    def _is_the_word(self, row: int) -> bool:
        text, word = self._word.texts[row], plain_text(self._word.concept.word)
        names = {word, f"{word}s", *(f"{article} {word}" for article in self._codebook.language.articles)}
        enough = max(2, SHARE_THAT_MEANS_THE_WORD * self._word.incidence.shape[1])
        return text in names and self._word.counts[row] < enough

    def _contradicts(self, row: int, found: Recognised) -> bool:
        """Say whether a feature in another language has already gone to a text that means the opposite of this one."""
        if not self._codebook.is_translated or found.has_precedent or not found.best:
            return False
        phrases = self._word.encoded.phrases
        clearest = [next(iter(self._drafts[label].members)) for label in found.best.labels if label in self._drafts]
        return any(self._word.meanings.conflict(phrases[row], phrases[other]) for other in clearest)

    def _take_features_within(self, row: int, found: Recognised) -> None:
        """Add the features that name other words of the text than those it has. They are entailed, not guessed."""
        for label in sorted(found.within, key=lambda label: -len(self._stems(label))):
            if self._covered(row).isdisjoint(self._stems(label)) and len(self._labels[row]) < MOST_FEATURES_A_TEXT:
                self._join(row, self._codebook.features[label], WITHIN_PROBABILITY)

    def _make_new_features(self, rows: list[int], namer: FeatureNamer) -> None:
        if not rows:
            return
        word, features = self._word, self._codebook.features
        merges = merge_order(word.similarity[np.ix_(rows, rows)], word.incidence[rows])
        clusters = [sorted(rows[at] for at in cluster) for cluster in clusters_at(merges, len(rows), self._cut)]
        expected = [label for label in self._likeliest if self._expected[label] >= WITHIN / 2]
        likely = [features[label] for label in expected if label in features]
        likely += [draft.feature for draft in self._drafts.values() if self._listers(draft.rows).sum() > 1]
        options = namer.for_word(word.concept.word, likely, self._expected, word.meanings)
        for cluster in sorted(clusters, key=lambda cluster: -word.counts[cluster].sum()):
            self._name(cluster, options)
        new = [draft for label, draft in self._drafts.items() if label not in features]
        for draft, typed in zip(new, self._codebook.style.typed([draft.feature for draft in new]), strict=True):
            draft.feature = typed

    def _name(self, rows: list[int], options: Callable[[Mapping[str, int]], Iterator[FeatureInfo]]) -> None:
        word = self._word
        members = {word.texts[row]: int(word.counts[row]) for row in rows}
        # A last resort for texts that must stay apart, though the project's style gives them one label.
        numbered = (FeatureInfo(f"{word.texts[rows[0]]} ({number})", word.texts[rows[0]]) for number in count(2))
        feature = next(option for option in chain(options(members), numbered) if self._may_take(rows, option))
        for row, probability in zip(rows, self._cohesion(rows), strict=True):
            known = sum(one.probability for one in self._recognised[row].candidates if one.labels != (feature.label,))
            self._join(row, feature, probability * (1 if self._labels[row] else max(1 - known, 0)), is_main=True)

    def _may_take(self, rows: list[int], feature: FeatureInfo) -> bool:
        if feature.label not in self._drafts:
            return True
        return self._word.similarity[np.ix_(rows, self._drafts[feature.label].rows[:1])].min() > NEVER

    def _add_broader_features(self) -> None:
        """Follow the norms' habit of counting "has a wooden handle" for `has_a_handle` too."""
        codebook = self._codebook
        for draft in list(self._drafts.values()):
            if (label := self._broader_label(draft.feature)) is None:
                continue
            for row, probability in list(draft.members.items()):
                is_said = codebook.is_translated or self._stems(label) <= self._word.encoded.phrases[row].stems
                if is_said and row not in self._decided and not self._recognised[row].has_precedent:
                    self._join(row, codebook.features[label], probability)

    def _broader_label(self, feature: FeatureInfo) -> str | None:
        """Return the broad feature within a narrow one, if the norms count both: one that the word has, if any."""
        codebook, expected = self._codebook, self._expected
        relation = read_phrase(feature.wording, codebook.feature_language).relation
        is_foreign = codebook.is_translated and feature.label not in codebook.features
        if is_foreign or codebook.habits.get(relation, 0) < HABIT:
            return None
        broader = codebook.broader(feature.wording)
        label = max(broader, key=lambda label: (label in self._drafts, expected.get(label, 0)), default=None)
        return label if label and (relation == "has" or expected.get(label, WITHIN) >= WITHIN) else None

    def _cohesion(self, rows: list[int]) -> np.ndarray:
        """Return the probability that each text of a cluster means the same as the commonest."""
        others = expit(MEMBER_SIMILARITY * (self._word.similarity[rows[0], rows] - self._cut) + MEMBER_INTERCEPT)
        return np.where(np.arange(len(rows)) == 0, COMMONEST_PROBABILITY, others)

    def _same_meaning(self, drafts: list[_Draft], listers: np.ndarray) -> np.ndarray:
        """Return for each two groups the probability that a careful coder would merge them."""
        word = self._word
        shares = np.zeros((len(drafts), len(word.texts)), dtype=np.float32)
        for number, draft in enumerate(drafts):
            weights = np.sqrt(word.counts[draft.rows])
            shares[number, draft.rows] = weights / weights.sum()
        sizes = listers.sum(axis=1)
        result = expit(
            RIVAL_SIMILARITY * (shares @ word.likeness @ shares.T - self._cut)
            + RIVAL_LISTERS * lister_evidence(listers, listers)
            + RIVAL_SIZE * np.log(np.maximum.outer(sizes, sizes))
            + RIVAL_APART * (shares @ (word.similarity == NEVER) @ shares.T)
            + RIVAL_INTERCEPT
        )
        # Two groups with a text in common are a narrow feature and a broad one, or two that the text names.
        result[shares @ shares.T > 0] = 0
        known = np.array([draft.feature.label in self._codebook.features for draft in drafts])
        result[np.outer(known, known)] *= BOTH_KNOWN
        return result

    def _described(self, drafts: list[_Draft]) -> Iterator[tuple[Group, dict[int, float]]]:
        """Return each group, with the probability that each of its texts is rightly there. The largest come first."""
        if not drafts:
            return
        word, codebook = self._word, self._codebook
        listers = np.stack([self._listers(draft.rows) for draft in drafts])
        sizes = listers.sum(axis=1)
        same = self._same_meaning(drafts, listers)
        # A lab that seldom makes a new feature would have found an old one for most of those proposed here.
        new_share = sizes[[draft.feature.label not in codebook.features for draft in drafts]].sum() / sizes.sum()
        is_needed = min(codebook.novelty / new_share, 1) if new_share else 1
        for number, draft in enumerate(drafts):
            rows, is_new = draft.rows, draft.feature.label not in codebook.features
            nearest = np.argsort(-same[number], kind="stable")[: min(ALTERNATIVES, len(drafts) - 1)].tolist()
            rivals = tuple(
                Rival(
                    drafts[other].feature.label,
                    float(same[number, other]),
                    int(sizes[other]),
                    int(np.maximum(listers[number], listers[other]).sum()),
                )
                for other in nearest
            )
            # Of two groups that mean the same, the smaller is the one that is wrong.
            stands = float(is_needed * np.prod(1 - same[number, :number])) if is_new else 1.0
            probabilities = {row: 1.0 if row in self._decided else stands * float(draft.members[row]) for row in rows}
            near = [other for other in nearest if same[number, other] >= MAY_MEAN_THE_SAME]
            group = Group(
                concept=word.concept.label,
                feature=draft.feature,
                is_new=is_new,
                texts=tuple(word.texts[row] for row in rows),
                listers=int(sizes[number]),
                possible_listers=int(listers[[number, *near]].max(axis=0).sum()),
                probability=float(np.average(list(probabilities.values()), weights=word.counts[rows])),
                confirmed=all(row in self._decided for row in rows),
                alternatives=self._alternatives(draft, rivals),
                rivals=rivals,
                strays=float(sum(word.counts[row] * (1 - draft.members[row]) for row in rows)),
            )
            yield group, probabilities

    def _alternatives(self, draft: _Draft, rivals: Sequence[Rival]) -> tuple[FeatureInfo, ...]:
        chances = {self._drafts[rival.label].feature: rival.probability for rival in rivals}
        for candidate in self._recognised[draft.rows[0]].candidates:
            if len(candidate.labels) == 1 and candidate.score >= MATCH / 2:
                feature = self._codebook.features[candidate.labels[0]]
                chances[feature] = max(chances.get(feature, 0), candidate.probability)
        chances.pop(draft.feature, None)
        return tuple(sorted(chances, key=lambda feature: -chances[feature])[:ALTERNATIVES])
