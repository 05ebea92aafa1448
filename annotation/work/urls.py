from django.urls import URLPattern, include, path

from annotation.task_table import all_tasks
from annotation.work import views

_PAGES = {"answer": views.answer, "next": views.next_screen, "unknown": views.unknown_word}


def answering(prefix: str) -> list[URLPattern]:
    """Return every task's pages. The same ones serve a project's members and a study's participants."""
    routes = []
    for task in all_tasks():
        name, given = f"{prefix}{task.name}", {"task": task}
        routes += [path(f"{task.name}/{page}/", view, given, name=f"{name}-{page}") for page, view in _PAGES.items()]
        routes += [path(f"{task.name}/", views.page, given, name=name), *task.routes(prefix)]
    return routes


urlpatterns = [path("s/<slug:token>/", include(answering("study-"))), path("p/<slug:slug>/", include(answering("")))]
