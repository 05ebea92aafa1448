"""Which of a file's lists a project lacks, and whose they are. A preview shows this, and an import stores it."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator

from annotation.models import FeatureList, Rater
from annotation.tasks.listing.lists import fingerprint
from annotation.words.lookalikes import doubts_about
from norms.formats.answers import AnswerList, AnswerTable
from norms.formats.report import Report, counted, quoted
from norms.labels import label_key, split_label
from norms.models import Concept, Project

# An earlier file is an export of the same survey if this share of the shorter one's lists is in the other.
_SAME_SURVEY = 0.9


def _known_concepts(project: Project, concepts: list[Concept], labels: list[str]) -> dict[str, Concept]:
    """Return the concept that each label is, or that someone has said it is."""
    by_key = {concept.key: concept for concept in concepts}
    confirmed = project.word_matches.exclude(concept=None).select_related("concept").order_by("pk")
    for match in confirmed:
        own = by_key.get(key := label_key(match.label))
        if match.concept and (own is None or (own.withdrawn and own.pk == match.provisional_id)):
            by_key[key] = match.concept
    return {label: by_key[label_key(label)] for label in labels if label_key(label) in by_key}


def _new_word(project: Project, label: str) -> Concept:
    word, sense = split_label(label)
    return Concept(project=project, added=True, label=label, key=label_key(label), word=word or label, sense=sense)


def list_digest(project: Project, given: AnswerList) -> str:
    """Hash a person's list so that a later file's can be recognised, without giving away their ID or their answers."""
    parts = (str(project.pk), label_key(given.participant), label_key(given.concept), fingerprint(given.answers))
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:24]


class NewLists:
    def __init__(self, project: Project, table: AnswerTable) -> None:
        self.project, self.table, self._notes = project, table, Report()
        known = list(project.concepts.defer("extra").order_by("pk"))
        self.concepts = _known_concepts(project, known, table.concepts)
        withdrawn = (quoted(label) for label, concept in self.concepts.items() if concept.withdrawn)
        self._notes.note_any("Withdrawn words, whose lists count once they are restored", withdrawn)
        # The participants who came with an earlier file, by their ID in this one.
        self.rater_ids: dict[str, int] = {}
        # The lists that the project has already, each with the id of its rater if it has one.
        self._repeats: list[tuple[AnswerList, int | None]] = []
        by_person = defaultdict(list)
        for each in table.lists:
            by_person[each.participant].append(each)
        new = [*self._new_anonymous_lists(by_person.pop("", [])), *self._new_lists_of_people(by_person)]
        self.lists = sorted(new, key=lambda each: each.line)
        labels = dict.fromkeys(each.concept for each in self.lists)
        self.new_words = [_new_word(project, label) for label in labels if label not in self.concepts]
        self.doubts = doubts_about(self.new_words, known)
        self.doubts.note_in(self._notes)

    @property
    def report(self) -> dict:
        table = self.table
        people = {each.participant for each in table.lists} - {""}
        return {
            **table.counts,
            "participants": len(people),
            "new_concepts": len(self.new_words),
            "words_to_check": len(self.doubts.matches) + len(self.doubts.flags),
            "new_lists": len(self.lists),
            "new_answers": sum(len(each.answers) for each in self.lists),
            "layout": table.outline.layout,
            "sheet": table.outline.sheet,
            "warnings": table.warnings + self._notes.warnings,
        }

    def repeated_lines(self) -> dict[int, int]:
        """Return this file's line for each stored list that it repeats, by the list's id."""
        stored = defaultdict(list)
        lists = FeatureList.objects.filter(concept__project=self.project, source__isnull=False).order_by("-pk")
        for pk, *key in lists.values_list("pk", "rater", "concept", "fingerprint") if self._repeats else ():
            stored[tuple(key)].append(pk)
        found = (
            (stored[rater, self._concept_of(each), fingerprint(each.answers)], each) for each, rater in self._repeats
        )
        return {ids.pop(): each.line for ids, each in found if ids}

    def _concept_of(self, given: AnswerList) -> int | str:
        """Return the concept's id, or its label if it is new."""
        concept = self.concepts.get(given.concept)
        return concept.pk if concept else given.concept

    def _new_anonymous_lists(self, lists: list[AnswerList]) -> Iterator[AnswerList]:
        """Yield the new ones. Two people may give one short list, so only a file that largely agrees is a repeat."""
        keys = [(self._concept_of(each), fingerprint(each.answers)) for each in lists]
        remaining = Counter(keys)
        earlier: dict[int, Counter] = defaultdict(Counter)
        stored = FeatureList.objects.filter(concept__project=self.project, rater=None).order_by("source")
        for source, concept, digest in stored.values_list("source", "concept", "fingerprint") if lists else ():
            earlier[source][concept, digest] += 1
        repeats = (sum(earlier.values(), Counter()) & remaining).total()
        # An earlier file may itself have repeated another, so its length is more than what was stored from it.
        lengths = dict(self.project.sources.filter(pk__in=earlier).values_list("pk", "report__lists"))
        for source, theirs in earlier.items():
            is_shared = (theirs & remaining).total() >= min(theirs.total(), remaining.total()) * _SAME_SURVEY
            if is_shared and repeats >= min(lengths[source] or 0, len(lists)) * _SAME_SURVEY:
                remaining -= theirs
        self._note_repeats(len(lists) - remaining.total())
        for each, key in zip(reversed(lists), reversed(keys), strict=True):
            if remaining[key]:
                remaining[key] -= 1
                yield each
            else:
                self._repeats.append((each, None))

    def _new_lists_of_people(self, by_person: dict[str, list[AnswerList]]) -> Iterator[AnswerList]:
        erased, namesakes = self._erased_digests(), self._earlier_participants()
        repeats = erased_people = 0
        for person, lists in by_person.items():
            if erased and any(list_digest(self.project, each) in erased for each in lists):
                erased_people += 1
                continue
            stored = self._recognise(person, lists, namesakes[label_key(person)])
            for each in lists:
                concept, answers = self._concept_of(each), fingerprint(each.answers)
                if concept not in stored:
                    stored[concept] = answers
                    yield each
                elif stored[concept] == answers:
                    repeats += 1
                    self._repeats.append((each, self.rater_ids.get(person)))
                else:
                    self._notes.note("This person's earlier list for the word stands", f"line {each.line}")
        self._note_repeats(repeats)
        if erased_people:
            self._notes.note(f"Left out {counted(erased_people, 'participant')} whose data have been erased")

    def _note_repeats(self, count: int) -> None:
        if count:
            self._notes.note(f"The project already has {counted(count, 'list')} of these")

    def _erased_digests(self) -> set[str]:
        erased = Rater.objects.filter(project=self.project, withdrawn=True, source__isnull=False)
        ids = set(erased.values_list("pk", flat=True))
        reports = self.project.sources.filter(pk__in=erased.values("source")).values_list("report", flat=True)
        return {digest for report in reports for digest, pk in report.get("first_lists", {}).items() if pk in ids}

    def _earlier_participants(self) -> dict[str, dict[int, dict[int | str, str]]]:
        """Return the fingerprint of each stored list: by the ID in its file, then by rater, then by concept."""
        found: dict[str, dict[int, dict[int | str, str]]] = defaultdict(lambda: defaultdict(dict))
        lists = FeatureList.objects.filter(rater__project=self.project, rater__source__isnull=False)
        for name, rater, concept, answers in lists.values_list("rater__imported_id", "rater", "concept", "fingerprint"):
            found[label_key(name)][rater][concept] = answers
        return found

    def _recognise(
        self, person: str, lists: list[AnswerList], namesakes: dict[int, dict[int | str, str]]
    ) -> dict[int | str, str]:
        """Find the person's stored lists. Any study has a participant 1, so an ID needs the same answers too."""
        given = {self._concept_of(each): fingerprint(each.answers) for each in lists}
        for rater_id, stored in namesakes.items():
            agreements = [stored[concept] == given[concept] for concept in stored.keys() & given.keys()]
            if sum(agreements) * 2 >= len(agreements) > 0:
                self.rater_ids[person] = rater_id
                return stored
        if namesakes:
            heading = "An earlier file has these IDs with other lists, so they were read as other people"
            self._notes.note(heading, quoted(person))
        return {}
