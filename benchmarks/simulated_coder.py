"""A simulated person who corrects one word's proposed coding toward the right features, and counts the actions.

It decides the groups that the queue brings it, and leaves the rest as proposed. Each accept, move, split, merge,
renaming or second feature is one action. As on the coding screen, it acts on a text for all who gave it, so it cannot
follow a gold that codes one text in two ways.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

from benchmarks.coded_answers import CodedAnswer
from modelling.coder import Group, Part


class SimulatedCoder:
    def __init__(self, answers: Sequence[CodedAnswer], groups: Sequence[Group]) -> None:
        self.actions: Counter[str] = Counter()
        self._texts = {group: list(group.texts) for group in groups}
        self._split_off: list[list[str]] = []
        self._listers: defaultdict[str, set[Hashable]] = defaultdict(set)
        votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for answer in answers:
            for position, part in enumerate(answer.parts):
                self._listers[part.text].add(answer.lister)
                votes[part.text].update(
                    answer.gold if len(answer.parts) == 1 else answer.gold[position:][:1] or answer.gold[-1:]
                )
        self._gold = {
            text: [feature for feature, count in counts.most_common() if 2 * count > len(self._listers[text])]
            or [counts.most_common(1)[0][0]]
            for text, counts in votes.items()
        }
        self._meaning = {id(texts): self._commonest_gold(texts) for texts in self._texts.values()}

    def is_right(self, part: Part) -> bool:
        """Say whether the coder would leave a text in its group, and that group unmerged."""
        assert part.group
        texts = self._texts[part.group]
        meaning = self._meaning[id(texts)]
        return meaning in self._gold[part.text] and self._home(meaning, but=[]) is texts

    def frequencies(self) -> dict[str, int]:
        """Return, for each right feature, the listers of the largest group that means it."""
        result: dict[str, int] = {}
        for texts in self._groups():
            meaning = self._meaning[id(texts)]
            result[meaning] = max(result.get(meaning, 0), self._size(texts))
        return result

    def _groups(self) -> list[list[str]]:
        return [texts for texts in (*self._texts.values(), *self._split_off) if texts]

    def _size(self, texts: list[str]) -> int:
        return len(set().union(*(self._listers[text] for text in texts)))

    def _commonest_gold(self, texts: list[str]) -> str:
        counts: Counter[str] = Counter()
        for text in texts:
            counts.update(dict.fromkeys(self._gold[text], len(self._listers[text])))
        return counts.most_common(1)[0][0]

    def _home(self, meaning: str, but: list[str]) -> list[str] | None:
        homes = [texts for texts in self._groups() if texts is not but and self._meaning[id(texts)] == meaning]
        return max(homes, key=self._size, default=None)

    def review(self, group: Group) -> None:
        texts = self._texts[group]
        if not texts:
            return
        meaning = self._meaning[id(texts)]
        strays = defaultdict(list)
        for text in [text for text in texts if meaning not in self._gold[text]]:
            texts.remove(text)
            strays[self._gold[text][0]].append(text)
        for their_meaning, theirs in strays.items():
            if (home := self._home(their_meaning, texts)) is not None:
                home += theirs
                self.actions["move"] += len(theirs)
            else:
                self._split_off.append(theirs)
                self._meaning[id(theirs)] = their_meaning
                self.actions["split"] += 1
        for text in texts:
            for second in self._gold[text]:
                home = self._home(second, texts) if second != meaning else None
                if home is not None and text not in home:
                    home.append(text)
                    self.actions["add a second feature"] += 1
        if (home := self._home(meaning, texts)) is not None:
            home += texts
            texts.clear()
            self.actions["merge"] += 1
        else:
            # A new feature is named after the group's usual text, so the name is wrong if that text has left.
            named_wrongly = group.texts[0] not in texts if group.is_new else group.feature.label != meaning
            self.actions["map or rename" if named_wrongly else "accept"] += 1


def follow_queue(coders: Mapping[str, SimulatedCoder], queue: Iterable[Group], actions: float) -> None:
    """Decide the groups of all words in the order given, until so many actions are spent in all."""
    for group in queue:
        if sum(coder.actions.total() for coder in coders.values()) >= actions:
            return
        coders[group.concept].review(group)
