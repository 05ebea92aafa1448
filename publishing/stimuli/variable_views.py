from django import forms
from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from modelling.project_spaces.word_language import english_name
from norms.access import Request, requires
from norms.consistency import by_code_point
from norms.formats.writers.delimited import write_delimited
from norms.formats.writers.table import Column, Table
from norms.forms import EditForm, valid
from norms.labels import label_key
from norms.models import Project, Role
from norms.pages import page_of
from norms.stimuli.lexical import WORDFREQ_CITATION, WORDFREQ_TERMS, frequency_languages
from norms.stimuli.variables import Join
from norms.variables.attaching import set_frequency_language
from norms.variables.stored import joined, table_rows, variable_tables
from publishing.exports import Export
from publishing.exports.measures import all_variables, language_of_words
from publishing.exports.views import attachment

_PER_PAGE = 20


@requires(Role.RESEARCHER, to_change=Role.ADMIN)
def variables(request: Request, project: Project) -> HttpResponse:
    stored = {"language": project.frequency_language}
    if request.method == "POST":
        set_frequency_language(project=project, by=request.user, **valid(LanguageForm(request.POST, initial=stored)))
        messages.success(request, "Saved the language of the word frequencies.")
        return redirect("variables", project.slug)
    concepts = list(project.concepts.active().order_by(by_code_point("key")))
    found, query = all_variables(project, concepts), request.GET.get("q", "").strip()
    wanted = label_key(query)
    page = page_of(request, [concept for concept in concepts if wanted in concept.key], _PER_PAGE)
    context = {
        "variables": found,
        "concepts": len(concepts),
        "page": page,
        "query": query,
        "rows": [(concept, [each.values.get(concept.label) for each in found]) for concept in page],
        "tables": variable_tables(project),
        "has_frequencies": language_of_words(project) is not None,
        "language_form": LanguageForm(initial=stored),
        "wordfreq": f"{WORDFREQ_CITATION} {WORDFREQ_TERMS}",
    }
    return render(request, "variables/variables.html", context)


@require_safe
@requires(Role.RESEARCHER)
def unmatched(request: Request, project: Project, pk: int) -> StreamingHttpResponse:
    """Send the words that only the table or only the project has, as they now stand."""
    source = get_object_or_404(variable_tables(project), pk=pk)
    concepts = project.concepts.active().order_by(by_code_point("key"))
    join = Join([concept.info for concept in concepts], table_rows(source))
    sides = {"the table": join.missing, "the project": join.unmatched}
    given_twice = joined(source, list(concepts)).contradicted
    rows = [[word, f"not in {side}"] for side, words in sides.items() for word in words]
    rows += [[word, "in the table twice, with different values"] for word in given_twice]
    table = Table([Column("word", "string"), Column("problem", "string")], rows)
    return attachment(Export(f"{project.slug}-unmatched.csv", "text/csv; charset=utf-8", write_delimited(table)))


def _languages() -> list[tuple[str, str]]:
    names = {code: english_name(code) for code in frequency_languages()}
    return [("", "As the study design or the words show"), *sorted(names.items(), key=lambda choice: choice[1])]


class LanguageForm(EditForm, forms.Form):
    language = forms.ChoiceField(label="Language of the words", choices=_languages, required=False)
