import csv
import io
from dataclasses import asdict
from typing import Literal

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Path, Router, Schema, UploadedFile

from annotation.models import SpellingFlag
from annotation.words import actions
from annotation.words.kinds import set_kinds
from annotation.words.matches import decide_in_bulk, waiting_matches
from modelling.project_spaces.coverage import space_at_hand, without_vector
from norms.access import Request
from norms.formats import ReadOptions, WordList
from norms.formats.words import parse_word_file
from norms.labels import WordKind, label_key
from norms.models import Concept, Project
from norms.sources import Provenance
from norms_site.api.common import Body, Label, ShortText, Text, contents, paged, refuse_unknown_fields, researched

router = Router(tags=["Words"])

MOST_AT_ONCE = 10_000


class Spelling(Schema):
    id: int = Field(alias="concept.pk", description="The word’s id.")
    word: str = Field(alias="concept.word")
    kind: Literal[tuple(SpellingFlag.Kind.values)] = Field(  # type: ignore[valid-type]
        description="With plural, it differs only in number from one of the concepts."
    )
    suggestion: str


class Word(Schema):
    id: int
    label: str
    word: str
    sense: str
    definition: str
    stand_in: str = Field(description="The word whose vector the model uses instead.")
    kind: str = Field(description="Count noun, mass noun, abstract noun, verb or adjective. Empty if it is not known.")
    kind_is_chosen: bool = Field(description="False for a guess.")
    added: bool = Field(description="True for a new word, false for a concept that came with listed features.")
    withdrawn: bool


class NewWord(Body):
    word: Label
    sense: ShortText = ""
    definition: Text = ""


class NewWords(Body):
    words: list[NewWord] = Field(min_length=1, max_length=MOST_AT_ONCE)
    matches: Literal["ask", "same", "different"] = Field(
        "ask", description="The sense of the words that are spelt like one of the concepts."
    )


class WordFile(Schema):
    matches: Literal["ask", "same", "different"] = "ask"
    concept: ShortText | None = Field(None, description="The column of words: its name, or its number from 1.")
    sheet: ShortText | None = None
    encoding: ShortText | None = None
    header_row: int | None = Field(None, ge=0, description="The line of the header, from 1; or 0 if there is none.")
    skip_row: list[int] = Field([], description="Lines to leave out. May be repeated.")
    split: Literal["auto"] | None = Field(None, description="With auto, every cell is a word.")
    citation: Text = ""
    terms: Text = ""


class AddedWords(Schema):
    added: list[Word]
    already_there: list[Word]
    to_confirm: list[str] = Field(description="Spelt like one of the concepts: they wait on the New words page.")
    no_vector: list[str] | None = Field(description="Added, but in need of a stand-in. Null if it is not known yet.")
    check_spelling: list[Spelling] = Field(description="Added, but perhaps misspelt, or a concept’s plural.")
    warnings: list[str]


class WordChange(Body):
    word: Label | None = None
    sense: ShortText | None = None
    definition: Text | None = None
    stand_in: ShortText | None = None
    kind: WordKind | None = None
    withdrawn: bool | None = None
    spelling: Literal["correct", "right"] | None = Field(
        None, description="For a flagged word: take the suggestion (a repeat is withdrawn), or keep the word as it is."
    )


@router.get("/words", response=list[Word])
@paged
def list_words(request: Request, slug: Path[str], added: bool | None = None, label: str = "") -> QuerySet:
    """List the project's concepts and new words."""
    words = researched(request, slug).concepts.defer("extra").order_by("pk")
    words = words.filter(key=label_key(label)) if label else words
    return words if added is None else words.filter(added=added)


@router.post("/words", response=AddedWords)
def add_words(request: Request, slug: Path[str], body: NewWords) -> dict:
    """Add the words that are new. Sending a word again changes nothing."""
    return _add(request, researched(request, slug), word_list(body.words), body.matches)


@router.post("/words/file", response=AddedWords, url_name="api-word-file")
def add_word_file(request: Request, slug: Path[str], details: Form[WordFile], file: File[UploadedFile]) -> dict:
    """Add the new words of a list or a table of words, sent as multipart form data.

    Its other columns become word variables.
    """
    project = researched(request, slug)
    refuse_unknown_fields(request, [*WordFile.model_fields, "file"])
    data, options = contents(file), ReadOptions(**details.model_dump(exclude={"matches", "citation", "terms"}))
    provenance = Provenance.of(str(file.name), data, details.citation, details.terms, options)
    return _add(request, project, parse_word_file(data, options), details.matches, provenance)


def _add(
    request: Request, project: Project, words: WordList, matches: str, provenance: Provenance | None = None
) -> dict:
    result = actions.add_words(project=project, words=words, by=request.user, provenance=provenance)
    labels = [word.label for word in words.words]
    result.added += decide_in_bulk(project=project, answer=matches, by=request.user, labels=labels)
    waiting = set(waiting_matches(project).values_list("pk", flat=True))
    space = space_at_hand(project)
    missing = [concept.label for concept in without_vector(result.added, space)] if space else None
    to_confirm = [match.label for match in result.to_confirm if match.pk in waiting]
    return {**vars(result), "to_confirm": to_confirm, "no_vector": missing, "check_spelling": result.spelling_flags}


@router.get("/words/{int:id}", response=Word)
def get_word(request: Request, slug: Path[str], id: int) -> Concept:
    return get_object_or_404(researched(request, slug).concepts, pk=id)


@router.patch("/words/{int:id}", response=Word)
@transaction.atomic
def change_word(request: Request, slug: Path[str], id: int, body: WordChange) -> Concept:
    """Correct, withdraw or restore a word. Fields that you leave out stay as they are."""
    concept = get_word(request, slug, id)
    fields = {**asdict(concept.info), **body.model_dump(exclude_none=True, exclude={"withdrawn", "spelling", "kind"})}
    del fields["label"]
    actions.correct_word(concept=concept, by=request.user, **fields)
    if body.kind and set_kinds(project=concept.project, kinds={concept.pk: body.kind}, by=request.user):
        concept.refresh_from_db()
    if body.spelling:
        actions.resolve_spelling(concept=concept, is_right=body.spelling == "right", by=request.user)
    if body.withdrawn not in (None, concept.withdrawn):
        actions.set_withdrawn(concept=concept, withdrawn=bool(body.withdrawn), by=request.user)
    return concept


def word_list(words: list[NewWord]) -> WordList:
    """Read the words as a file, so that senses, repeats and homonyms get the same care as on the page."""
    table = io.StringIO()
    writer = csv.DictWriter(table, list(NewWord.model_fields), delimiter="\t", quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(word.model_dump() for word in words)
    return parse_word_file(table.getvalue().encode(), ReadOptions(encoding="utf-8"))
