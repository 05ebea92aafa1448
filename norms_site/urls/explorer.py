from django.urls import include, path

from modelling.views import explorer

pages = [
    path("", explorer.look_up, name="explore"),
    path("neighbours/", explorer.neighbours, name="explore-neighbours"),
    path("feature/", explorer.feature, name="explore-feature"),
    path("feature/options/", explorer.feature_options, name="explore-feature-options"),
    path("compose/", explorer.compose, name="explore-compose"),
    path("compare/", explorer.compare, name="explore-compare"),
    path("analogy/", explorer.analogy, name="explore-analogy"),
    path("map/", explorer.show_map, name="explore-map"),
    path("map/links/", explorer.map_links, name="explore-map-links"),
    path("suggest/", explorer.suggest, name="explore-suggest"),
    path("progress/<int:pk>/", explorer.progress, name="explore-progress"),
]

urlpatterns = [path("p/<slug:slug>/explore/", include(pages))]
