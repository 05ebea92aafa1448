from django.urls import include, path

from modelling.suggestions import views

routes = [
    path("", views.suggestions, name="suggestions"),
    path("estimate/", views.estimate, name="suggestion-estimate"),
    path("ask-model/", views.ask_model, name="ask-language-model"),
    path("stop/", views.stop_asking, name="stop-language-model"),
    path("from-project/", views.from_project, name="suggestions-from-project"),
    path("share/", views.new_share, name="new-feature-share"),
    path("<int:pk>/", views.source, name="suggestion-source"),
]
urlpatterns = [path("p/<slug:slug>/model/suggestions/", include(routes))]
