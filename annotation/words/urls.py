from django.urls import include, path

from annotation.words import match_views, views

routes = [
    path("", views.words, name="words"),
    path("add/", views.add_words, name="add-words"),
    path("poorly-served/", views.notice, name="poorly-served"),
    path("poorly-served/list/", views.send_to_listing, name="list-poorly-served"),
    path("matches/", match_views.word_matches, name="word-matches"),
    path("matches/<int:pk>/take-back/", match_views.take_back_match, name="take-back-match"),
    path("<int:pk>/spelling/", views.resolve_spelling, name="word-spelling"),
    path("<int:pk>/", views.word, name="word"),
    path("<int:pk>/withdraw/", views.set_withdrawn, {"withdrawn": True}, name="withdraw-word"),
    path("<int:pk>/restore/", views.set_withdrawn, {"withdrawn": False}, name="restore-word"),
]
urlpatterns = [path("p/<slug:slug>/words/", include(routes))]
