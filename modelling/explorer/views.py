"""The explorer's pages. All that a page shows follows from its address, so that it can be shared."""

from collections.abc import Callable

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django_htmx.http import HTMX_STOP_POLLING, trigger_client_event

from modelling.explorer import features, map_data, words, words_to_add
from modelling.explorer.calculations import Pending
from modelling.explorer.context import ExplorerContext, PageData
from modelling.explorer.lookup import NormsLookup, NotFound
from modelling.models import Setup
from modelling.models.explorer import Calculation
from norms.access import Request, requires
from norms.errors import UserError
from norms.labels import label_key
from norms.models import Project, Role

FEW_PREDICTIONS, MANY_PREDICTIONS = 20, 100
OPTIONS = 12


@requires(Role.RESEARCHER)
def look_up(request: Request, project: Project) -> HttpResponse:
    word, count = _typed(request, "word"), MANY_PREDICTIONS if "more" in request.GET else FEW_PREDICTIONS
    return _page(request, "word", lambda explorer: words.look_up(explorer, word, count) if word else {})


@requires(Role.RESEARCHER)
def neighbours(request: Request, project: Project) -> HttpResponse:
    """Show a word's neighbours. The look-up's features need not wait for this search of the whole vocabulary."""
    word = _typed(request, "word")
    return _page(request, "parts/neighbours", lambda explorer: words.neighbours(explorer, word) if word else {})


@requires(Role.RESEARCHER)
def feature(request: Request, project: Project) -> HttpResponse:
    text, filters = _typed(request, "feature"), {"only_new": "new" in request.GET, "any_class": "any" in request.GET}

    def page_data(explorer: ExplorerContext) -> PageData:
        if text:
            return features.likeliest_words(explorer, text, **filters)
        return {"categories": words_to_add.categories(explorer)}

    return _page(request, "feature", page_data)


@requires(Role.RESEARCHER)
def compose(request: Request, project: Project) -> HttpResponse:
    add, remove = ([text for text in request.GET.getlist(name) if text.strip()] for name in ("add", "remove"))
    word, strength = _typed(request, "word"), _typed(request, "strength")
    return _page(request, "compose", lambda explorer: features.compose(explorer, word, add, remove, strength))


@requires(Role.RESEARCHER)
def compare(request: Request, project: Project) -> HttpResponse:
    first, second = _typed(request, "a"), _typed(request, "b")
    return _page(
        request, "compare", lambda explorer: words.compare(explorer, first, second) if first and second else {}
    )


@requires(Role.RESEARCHER)
def analogy(request: Request, project: Project) -> HttpResponse:
    texts = [_typed(request, name) for name in "abc"]
    return _page(request, "analogy", lambda explorer: words.complete_analogy(explorer, texts) if all(texts) else {})


@requires(Role.RESEARCHER)
def suggest(request: Request, project: Project) -> HttpResponse:
    def page_data(explorer: ExplorerContext) -> PageData:
        near = _typed(request, "near")
        found = words_to_add.near_category(explorer, near) if near else words_to_add.largest_gaps(explorer)
        return found | {"categories": words_to_add.categories(explorer)}

    return _page(request, "suggest", page_data)


@requires(Role.RESEARCHER)
def show_map(request: Request, project: Project) -> HttpResponse:
    return _page(request, "map", map_data.map_page)


@requires(Role.RESEARCHER)
def map_links(request: Request, project: Project) -> HttpResponse:
    labels = map_data.linked(NormsLookup(project), word=_typed(request, "word"), feature=_typed(request, "feature"))
    return JsonResponse({"labels": labels})


@requires(Role.RESEARCHER)
def feature_options(request: Request, project: Project) -> HttpResponse:
    text = _typed(request, "feature") or _typed(request, "add")
    options = NormsLookup(project).features_like(text, OPTIONS) if text else []
    return render(request, "explorer/parts/options.html", {"features": options})


@requires(Role.RESEARCHER)
def progress(request: Request, project: Project, pk: int) -> HttpResponse:
    calculation = Calculation.objects.defer("inputs", "result").filter(project=project, pk=pk).first()
    if calculation and calculation.is_active:
        return render(request, "explorer/parts/progress.html", {"calculation": calculation})
    return trigger_client_event(HttpResponse(status=HTMX_STOP_POLLING), "calculated")


def _typed(request: Request, name: str) -> str:
    return request.GET.get(name, "").strip()


def _page(request: Request, template: str, page_data: Callable[[ExplorerContext], PageData]) -> HttpResponse:
    """Render one of the explorer's pages. A mistake or a wait shows within the page, beside what the user typed."""
    run = Setup.of(request.project).run
    context: PageData = {"run": run}
    try:
        if run:
            context["explorer"] = explorer = ExplorerContext(request.project, run)
            context |= page_data(explorer)
    except Pending as pending:
        context["pending"] = pending.calculation
    except UserError as error:
        context["problem"] = error
    context["instead"] = _corrected_addresses(request, context.get("problem"))
    return render(request, f"explorer/{template}.html", context)


def _corrected_addresses(request: Request, problem: UserError | None) -> list[tuple[str, str]]:
    """Return this page's address with each likely correction in place of what was mistyped, and its name."""
    if not isinstance(problem, NotFound):
        return []
    addresses = []
    for text, name in problem.instead:
        query = request.GET.copy()
        for field, values in request.GET.lists():
            query.setlist(field, [text if label_key(v) == label_key(problem.typed) else v for v in values])
        if query != request.GET:
            addresses.append((f"?{query.urlencode()}", name))
    return addresses
